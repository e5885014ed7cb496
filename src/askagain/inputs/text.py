"""Text files in the encodings that people's tools save, read a line at a time."""

import logging
import re
import unicodedata
from collections.abc import Iterator
from functools import partial
from itertools import islice
from pathlib import Path

import chardet

from askagain.errors import UserError
from askagain.inputs.limits import LONG_ROW, MAX_ROW_CHARACTERS, MAX_STREAMED_BYTES
from askagain.storage.files import PathLike

# What Windows, spreadsheets and editors save. With rarer ones, Western files are misread more.
_ENCODINGS = (
    "ascii utf-8 utf-8-sig utf-16 utf-16-le utf-16-be utf-32 utf-32-le utf-32-be "
    "cp1250 cp1251 cp1252 cp1253 cp1254 cp1255 cp1256 cp932 cp949 gb18030 big5"
)
_BLOCK_BYTES, _BLOCKS_THAT_TELL = 4096, 48
_DOCUMENTS = (b"%PDF-", b"{\\rtf")  # which may be all ASCII
_INVISIBLE = re.compile(r"\x1b\[[0-9;]*m|[\x00-\x08\x0e-\x1f\x7f\xad\u200b\ufeff]")
_PLAIN_PUNCTUATION = str.maketrans("‘’“”‐–—", "''\"\"---")
_REMARK = re.compile(r"\s*(# |#$|// |```)")

log = logging.getLogger(__name__)


def first_bytes(path: PathLike, max_bytes: int = MAX_STREAMED_BYTES) -> bytes:
    """The start of a file that exists, can be read and is not too large."""
    file = Path(path)
    if file.is_dir():
        raise UserError(f"{path}: is a folder. Name a file.")
    if not file.is_file():
        raise UserError(f"{path}: no such file (the working folder is {Path.cwd()}).")
    if (size := file.stat().st_size) > max_bytes:
        raise UserError(
            f"{path}: holds {size / 1e6:,.0f} MB, over the limit of {max_bytes / 1e6:,.0f} MB. "
            "Keep only the rows and columns that you need."
        )
    try:
        with file.open("rb") as stream:
            return stream.read(_BLOCK_BYTES)
    except OSError as error:
        raise UserError(f"{path}: cannot read ({error.strerror}).") from error


def detect_encoding(path: PathLike) -> str:
    start = first_bytes(path)
    with Path(path).open("rb") as stream:
        blocks = iter(partial(stream.read, _BLOCK_BYTES), b"")
        # Plain ASCII tells nothing, and a catalogue's first accent may come after gigabytes of it.
        telling = (one for one in blocks if not one.isascii() or b"\0" in one.strip(b"\0"))
        sample = b"".join(islice(telling, _BLOCKS_THAT_TELL))
    found = chardet.detect(sample, include_encodings=_ENCODINGS.split(), compat_names=False)
    if not (encoding := found["encoding"]) or start.startswith(_DOCUMENTS):
        raise UserError(f"{path}: is not plain text. Unpack it, or save it as .xlsx, CSV or text.")
    if not encoding.startswith(("utf", "ascii")):
        log.warning("%s: read as %s. If letters look wrong, save it as UTF-8", path, encoding)
    return encoding


def pieces(path: PathLike, encoding: str, most: int) -> Iterator[str]:
    """The lines, cut into pieces of at most `most` characters."""
    try:
        with Path(path).open(encoding=encoding) as stream:
            yield from iter(partial(stream.readline, most), "")
    except UnicodeError as error:
        raise UserError(f"{path}: damaged {encoding} text. Save it again as UTF-8.") from error


def raw_lines(path: PathLike, encoding: str | None = None) -> Iterator[str]:
    """Every line, with its line end, whichever system wrote it."""
    lines = pieces(path, encoding or detect_encoding(path), MAX_ROW_CHARACTERS + 1)
    for number, line in enumerate(lines, 1):
        if len(line) > MAX_ROW_CHARACTERS:
            raise UserError(f"{path}, line {number}: {LONG_ROW}.")
        yield line


def numbered_lines(path: PathLike) -> Iterator[tuple[int, str]]:
    """The lines that hold an entry: not blank lines, comments or code fences."""
    for number, line in enumerate(raw_lines(path), 1):
        if (text := clean(line)) and not is_remark(text):
            yield number, text


def is_remark(line: str) -> bool:
    return _REMARK.match(line) is not None


def clean(text: str) -> str:
    """Text without what the eye cannot see, so that it equals the same text typed afresh."""
    text = text.strip()
    if text.isascii() and text.isprintable():
        return text
    # JSON can spell half of a surrogate pair, which no UTF-8 file can store.
    whole = text.encode("utf-8", "replace").decode()
    return unicodedata.normalize("NFC", _INVISIBLE.sub("", whole)).replace("\xa0", " ").strip()


def one_line(text: str) -> str:
    return " ".join(clean(text).split())


def folded(text: str) -> str:
    """The form in which two spellings of one entry are equal: case, spacing and quote style."""
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text).translate(_PLAIN_PUNCTUATION)
    return " ".join(text.casefold().split())


def quoted(text: str) -> str:
    """A user's value, short enough for a one-line message."""
    return repr(text if len(text) <= 60 else text[:57] + "...")
