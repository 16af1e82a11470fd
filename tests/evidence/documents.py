"""Makes the documents that the tests attach."""

import zipfile
from pathlib import Path

import docx
import openpyxl
import pptx
from hwpx import HwpxDocument

FEE = "The setup fee is 41,000 dollars, due on signing."
RENEWAL = "The contract renews itself every March unless cancelled."
KOREAN = "위약금은 남은 계약 기간 요금의 절반으로 한다."


def pdf(path, *pages, trailer=""):
    """Each page is a string of ASCII lines."""
    kids = " ".join(f"{4 + 2 * n} 0 R" for n in range(len(pages)))
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}>>",
        "<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>",
    ]
    for n, page in enumerate(pages):
        shown = "".join(f"({line})'" for line in page.splitlines())
        stream = f"BT/F 9 Tf 12 TL 30 780 Td{shown} ET"
        objects += [
            "<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Resources<</Font<</F 3 0 R>>>>"
            f"/Contents {5 + 2 * n} 0 R>>",
            f"<</Length {len(stream)}>>stream\n{stream}\nendstream",
        ]
    text, table = "%PDF-1.4\n", "0000000000 65535 f \n"
    for number, body in enumerate(objects, 1):
        table += f"{len(text):010} 00000 n \n"
        text += f"{number} 0 obj\n{body}\nendobj\n"
    size = len(objects) + 1
    end = f"trailer<</Size {size}/Root 1 0 R{trailer}>>\nstartxref\n{len(text)}\n%%EOF"
    Path(path).write_text(f"{text}xref\n0 {size}\n{table}{end}", newline="")


def word(path):
    document = docx.Document()
    document.add_paragraph("Offer")
    document.add_paragraph("")
    document.add_paragraph(FEE)
    table = document.add_table(2, 2)
    for cell, text in zip(table._cells, ["Item", "Price", "Night support", "900"], strict=True):
        cell.text = text
    run = document.add_paragraph().add_run(RENEWAL)._r
    inserted = docx.oxml.OxmlElement("w:ins")
    run.addprevious(inserted)
    inserted.append(run)
    document.save(path)


def slides(path):
    deck = pptx.Presentation()
    for title in ("Offer", FEE):
        slide = deck.slides.add_slide(deck.slide_layouts[5])
        slide.shapes.title.text = title
    slide.notes_slide.notes_text_frame.text = RENEWAL
    deck.save(path)


def sheets(path, more_rows=0):
    book = openpyxl.Workbook()
    book.active.append(["Cover"])
    fees = book.create_sheet("Fees")
    fees.append(["Item", "Price", "Discount"])
    fees.append(["Setup of the billing system", 41000, 0.15])
    fees["B2"].number_format, fees["C2"].number_format = '"$"#,##0', "0%"
    fees.append(["Total", "=SUM(B2:B2)"])
    for number in range(more_rows):
        fees.append([f"Spare part number {number}", number, 0])
    book.save(path)


def hwpx(path):
    document = HwpxDocument.new()
    document.add_paragraph("계약 검토 메모")
    document.add_paragraph(KOREAN)
    table = document.add_table(2, 2)
    for index, text in enumerate(["항목", "금액", "초기 구축 비용", "4만 1천 달러"]):
        table.set_cell_text(index // 2, index % 2, text)
    document.save_to_path(path)


def page():
    prose = "".join(
        f"<p>Clause {n} says nothing that matters to anyone here.</p>" for n in range(9)
    )
    return (
        f"<html><script>steal()</script><body><article><p>{FEE}</p>{prose}</article></body></html>"
    )


def long_text(path, last_line=RENEWAL):
    """Too long to send whole. `last_line` is line 3001."""
    days = "".join(f"Nothing of note happened on day {n}.\n" for n in range(3000))
    Path(path).write_text(f"{days}{last_line}\n", "utf-8")


def archive_of_zeros(path, megabytes):
    with (
        zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        archive.open("zeros", "w") as member,
    ):
        for _ in range(megabytes):
            member.write(bytes(2**20))
