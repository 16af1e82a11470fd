"""A scripted debate in both languages, for snapshots and screenshots. No model wrote it."""

QUESTIONS = {"en": "Should we move billing in-house?", "ko": "결제 시스템을 직접 구축해야 할까?"}
ARGUMENTS = {
    "en": "We only sell in Korea, so tax is simple.",
    "ko": "우리는 한국에서만 팔아서 세금은 단순합니다.",
}

SPEECHES = {
    "en": {
        "opening/1/optimist": """Yes, and this year. Fees grow with every sale, and the cost of building does not.

- [FACT] Our fees were $41k last year.
- [ESTIMATE] At this growth they pass $90k within two years.
- [OPINION] Owning billing lets us ship usage pricing, which three customers have asked for.

Flat volume would change my mind.
[SUPPORT 85]""",
        "opening/1/critic": """No. You would trade a visible fee for an invisible payroll.

- [FACT] Billing means tax rules in 30 countries.
- [ESTIMATE] Building it takes two engineers for a year.
- [OPINION] Nobody ever chose us for our invoices.

Show me a fee line above two salaries and I will listen.
[SUPPORT 15]""",
        "opening/1/pragmatist": """It can be done, but only in slices, and not before the spring release.

- [ESTIMATE] Invoicing alone is one engineer for ten weeks.
- [FACT] Card storage has to stay with a processor either way.
- [UNCERTAIN] Nobody has forecast next year's volume.

One week with the sales pipeline would settle that.
[SUPPORT 55]""",
        "rebuttal/2/optimist": """[PARTIALLY_CONCEDED]
> Building it takes two engineers for a year.

Fair, for the whole system. So I give up the whole system: keep the processor, and take over **invoicing and plans** only.

- [FACT] Those two are $17k of the $41k.
- [ESTIMATE] That slice pays for itself in 14 months.
[SUPPORT 62]""",
        "rebuttal/2/critic": """[MAINTAINED]
> We only sell in Korea, so tax is simple.

That removes tax. It does not remove fraud, retries or refunds, and those arrive at night.

- [ESTIMATE] Chargebacks run near 0.6% without a vendor's filters.
- [OPINION] One wrong invoice costs more trust than a year of fees.
[SUPPORT 18]""",
        "rebuttal/2/pragmatist": """[SHIFTED]
> Nobody ever chose us for our invoices.

That decides the order. Ten weeks is our whole slack this half, and the fee can be cut with a phone call first.

- [ESTIMATE] Vendors give 15% off at our volume when asked.
- [UNCERTAIN] Whether usage pricing would close those three deals.
[SUPPORT 35]""",
    },
    "ko": {
        "opening/1/optimist": """올해 안에 해야 합니다. 수수료는 매출만큼 늘지만 구축 비용은 늘지 않습니다.

- [FACT] 작년 결제 수수료는 4,100만 원이었습니다.
- [ESTIMATE] 지금 속도면 2년 안에 9,000만 원을 넘습니다.
- [OPINION] 고객 세 곳이 원하는 종량제 요금도 낼 수 있습니다.

거래량이 제자리라면 생각을 바꾸겠습니다.
[SUPPORT 85]""",
        "opening/1/critic": """반대합니다. 눈에 보이는 수수료를 보이지 않는 인건비와 맞바꾸는 일입니다.

- [FACT] 결제를 맡으면 30개국의 세법도 맡아야 합니다.
- [ESTIMATE] 구축에는 엔지니어 두 명이 1년 걸립니다.
- [OPINION] 청구서가 좋아서 우리를 고른 고객은 없습니다.

수수료가 두 사람 연봉을 넘으면 다시 듣겠습니다.
[SUPPORT 15]""",
        "opening/1/pragmatist": """할 수는 있습니다. 다만 나눠서, 봄 출시 뒤에 해야 합니다.

- [ESTIMATE] 청구 기능만 만들면 한 명이 10주 걸립니다.
- [FACT] 카드 정보 보관은 어차피 대행사에 남습니다.
- [UNCERTAIN] 내년 거래량은 아무도 추산하지 않았습니다.

영업 현황을 일주일만 들여다보면 알 수 있습니다.
[SUPPORT 55]""",
        "rebuttal/2/optimist": """[PARTIALLY_CONCEDED]
> 구축에는 엔지니어 두 명이 1년 걸립니다.

전체를 만든다면 맞습니다. 전체 구축은 접고 **청구와 요금제**만 가져오겠습니다.

- [FACT] 그 둘이 수수료 가운데 1,700만 원입니다.
- [ESTIMATE] 그 부분은 14개월이면 본전을 찾습니다.
[SUPPORT 62]""",
        "rebuttal/2/critic": """[MAINTAINED]
> 우리는 한국에서만 팔아서 세금은 단순합니다.

세금은 빠집니다. 부정 결제와 재시도, 환불은 그대로이고 그런 일은 꼭 밤에 터집니다.

- [ESTIMATE] 대행사 필터가 없으면 지급 거절이 0.6%쯤 됩니다.
- [OPINION] 잘못된 청구서 한 장이 1년 치 수수료보다 비쌉니다.
[SUPPORT 18]""",
        "rebuttal/2/pragmatist": """[SHIFTED]
> 청구서가 좋아서 우리를 고른 고객은 없습니다.

그 말이 순서를 정합니다. 10주는 이번 반기의 여유 전부이고, 수수료는 전화 한 통으로 먼저 깎을 수 있습니다.

- [ESTIMATE] 이 규모면 요청만 해도 15%는 깎아 줍니다.
- [UNCERTAIN] 종량제로 그 세 건이 성사될지는 모릅니다.
[SUPPORT 35]""",
    },
}
_RULINGS = {
    "en": (
        "Not yet, and never all of it. Negotiate the fee first, and take over invoicing only if "
        "usage pricing wins a signed deal. The full build lost its only defender in round 2.",
        ["Our fees were $41k last year.", "Building it takes two engineers for a year.",
         "Vendors give 15% off at our volume when asked."],
        "Fees compound with growth, and a migration only gets harder with more customers.",
        ["One customer signs for usage pricing.", "The vendor refuses a discount of 15%."],
        ["The Optimist gave up the full build.", "Cards stay with a processor.",
         "Whether invoicing is worth ten weeks."],
        "One wrong invoice costs more trust than a year of fees.",
        "The vendor offers at least 10% off within 60 days.",
    ),
    "ko": (
        "아직은 아니고, 전부는 더더욱 아닙니다. 먼저 수수료를 협상하고, 종량제로 계약이 성사될 때만 "
        "청구 기능을 가져오세요. 전체 구축은 2라운드에서 유일한 지지자를 잃었습니다.",
        ["작년 결제 수수료는 4,100만 원이었습니다.", "구축에는 엔지니어 두 명이 1년 걸립니다.",
         "이 규모면 요청만 해도 15%는 깎아 줍니다."],
        "수수료는 성장과 함께 불어나고, 고객이 늘수록 이전은 더 어려워집니다.",
        ["고객 한 곳이 종량제로 계약한다.", "대행사가 15% 인하를 거절한다."],
        ["낙관론자가 전체 구축을 접었습니다.", "카드 정보는 대행사에 둡니다.",
         "청구 기능에 10주를 쓸 가치가 있는지."],
        "잘못된 청구서 한 장이 1년 치 수수료보다 비쌉니다.",
        "60일 안에 대행사가 10% 이상 인하를 제안한다.",
    ),
}  # fmt: skip


def ruling(language):
    reasoning, quotes, counter, conditions, moved, dissent, prediction = _RULINGS[language]
    labels = ("FACT", "ESTIMATE", "ESTIMATE")
    return {
        "verdict": "CONDITIONAL",
        "reasoning": reasoning,
        "evidence": [
            {"label": a, "seat": "", "quote": b} for a, b in zip(labels, quotes, strict=True)
        ],
        "counter_argument": counter,
        "preconditions": conditions,
        "evolution": dict(zip(("changed", "converged", "contested"), moved, strict=True)),
        "minority": {"seat": "critic", "quote": dissent},
        "prediction": prediction,
        "review_in_days": 60,
    }


def tell(bench, language):
    """Script the provider, and give each seat a lane of its own with a price."""
    for turn, text in SPEECHES[language].items():
        bench.script(f"^debate/{turn}$", text=text)
    bench.script("^debate/verdict", json=ruling(language))
    three_lanes(bench)


def three_lanes(bench):
    price = "input_usd_per_million = 3\noutput_usd_per_million = 15"
    lanes = "".join(
        bench.lane(f"demo-{n}", f"scripted-{n}", f'{price}\nfamily = "{n}"') for n in "abc"
    )
    bench.write("config.toml", f'{lanes}[seats]\ncritic = "demo-b"\npragmatist = "demo-c"\n')
