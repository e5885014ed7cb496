import pytest
from hypothesis import given
from hypothesis import strategies as st

from askagain.errors import UserError
from askagain.inputs.text import raw_lines

PLAIN = "A study of method number 7,A. Byron\n" * 20_000


def read(folder, content):
    (folder / "t.csv").write_bytes(content)
    return "".join(raw_lines(folder / "t.csv"))


@pytest.mark.parametrize(
    ("row", "encoding"),
    [
        ("Who wrote Rusalka?,Dvořák", "cp1250"),
        ("Małopolska?,Książ", "cp1250"),
        ("Столица,Москва", "cp1251"),
        ("日本の首都,東京", "shift_jis"),
        ("A café?,Gödel’s", "cp1252"),
        ("Largest city of Brazil?,São Paulo", "latin-1"),
    ],
)
def test_a_code_page_is_recognised_and_named(tmp_path, caplog, row, encoding):
    text = f"question,answer\n{row}\n"
    assert read(tmp_path, text.encode(encoding)) == text
    assert "t.csv: read as" in caplog.text


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("row", ["Who?,Ada", "Столица,Москва", "日本の首都,東京"])
def test_utf_16_with_and_without_a_mark(tmp_path, row, encoding):
    text = f"question,answer\n{row}\n"
    assert read(tmp_path, text.encode(encoding)) == text


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_the_first_accent_may_come_late(tmp_path, encoding):
    text = PLAIN + "Über Sätze,Kurt Gödel\n"
    assert read(tmp_path, text.encode(encoding)) == text


@given(
    st.sampled_from(["", "# coding: cp1252\n", '<meta charset="cp1251">', "x" * 4095]),
    st.text(st.characters(codec="utf-8", exclude_characters="\0\r\ufeff")),
    st.sampled_from(["", "\0" * 9000]),
)
def test_valid_utf_8_is_read_as_utf_8(tmp_path_factory, start, text, padding):
    whole = start + text + padding
    assert read(tmp_path_factory.getbasetemp(), whole.encode()) == whole


def test_a_stray_byte_far_into_utf_8_gets_a_message(tmp_path):
    with pytest.raises(UserError, match="damaged utf-8"):
        read(tmp_path, "Gödel\n".encode() * 50_000 + b"G\xf6del")
