import os

import pytest

from crucible_tui.core.messages import CrucibleError
from crucible_tui.storage import parsed
from crucible_tui.storage.locales import Locales
from crucible_tui.storage.parsed import read_toml_through


@pytest.fixture
def file(tmp_path):
    path = tmp_path / "words.toml"
    path.write_text('word = "old"')
    return path


def test_a_second_start_has_the_same_strings_without_parsing(tmp_path, monkeypatch):
    def tables(*cache):
        locales = Locales(tmp_path / "none", *cache)
        return [list(locales[code].table.items()) for code in locales.codes]

    first = tables(tmp_path / "cache")
    monkeypatch.delattr(parsed, "parse_toml")
    assert tables(tmp_path / "cache") == first == tables()


def test_own_strings_go_when_their_file_does(tmp_path):
    (tmp_path / "en.toml").write_text('[seat]\nuser = "Me"')
    assert Locales(tmp_path, tmp_path / "cache")["en"]("seat.user") == "Me"
    (tmp_path / "en.toml").unlink()
    assert Locales(tmp_path, tmp_path / "cache")["en"]("seat.user") == "You"


def test_a_change_of_the_same_size_and_time_is_seen(tmp_path, file):
    assert read_toml_through(tmp_path / "kept", file) == {"word": "old"}
    before = file.stat()
    file.write_text('word = "new"')
    os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert read_toml_through(tmp_path / "kept", file) == {"word": "new"}


def test_a_cache_cut_short_anywhere_is_rebuilt(tmp_path, file):
    kept = tmp_path / "kept"
    read_toml_through(kept, file)
    whole = kept.read_bytes()
    for length in range(len(whole)):
        kept.write_bytes(whole[:length] + b"\xff" * (length % 2))
        assert read_toml_through(kept, file) == {"word": "old"}
        assert kept.read_bytes() == whole


def test_a_cache_that_cannot_be_written_is_no_error(file):
    assert read_toml_through(file / "kept", file) == {"word": "old"}


def test_a_broken_file_is_named(tmp_path, file):
    file.write_text("word = ")
    with pytest.raises(CrucibleError) as caught:
        read_toml_through(tmp_path / "kept", file)
    assert caught.value.message.values["file"] == str(file)


def test_the_cache_begins_after_the_first_session(bench):
    assert bench.run("debate", "Ship?", "--dry-run").status == 0
    assert not (bench.home / "cache").exists()
    assert bench.run("debate", "Ship?").status == 0
    assert bench.run("debate", "Ship?", "--dry-run").status == 0
    assert (bench.home / "cache/locales/en.msgpack").exists()
