"""A PDF's words with their positions, in the order in which they were set."""

from collections.abc import Iterator
from ctypes import c_double
from itertools import groupby, product
from typing import Any

from askagain.errors import UserError
from askagain.inputs.limits import check_paper
from askagain.inputs.papers.letters import ACCENTS, T1_SIGNS, accented
from askagain.inputs.papers.pages import Word, page_lines
from askagain.inputs.text import first_bytes
from askagain.inputs.wrapping import Line
from askagain.storage.files import PathLike

_HYPHENS = {2: "-", 0xFFFE: "-"}  # as PDFium marks them at a line's end
_T1 = {
    **T1_SIGNS,
    **{215: "Œ", 247: "œ", 255: "ß"},
    **dict(enumerate("ĂĄĆČĎĚĘĞĹĽŁŃŇŊŐŔŘŚŠŞŤŢŰŮŸŹŽŻĲİđ§ăąćčďěęğĺľłńňŋőŕřśšşťţűůÿźžż", 128)),
}


def is_pdf(path: PathLike) -> bool:
    return first_bytes(path).lstrip().startswith(b"%PDF-") or str(path).lower().endswith(".pdf")


def pdf_lines(path: PathLike) -> list[Line]:
    import pypdfium2

    try:
        with pypdfium2.PdfDocument(str(path)) as document:
            pages = list(_pages(path, document))
    except pypdfium2.PdfiumError as error:
        locked = pypdfium2.raw.FPDF_ERR_PASSWORD, pypdfium2.raw.FPDF_ERR_SECURITY
        if error.err_code in locked:
            raise UserError(f"{path}: is encrypted. Save a copy without its password.") from error
        raise UserError(f"{path}: is damaged, or no PDF. Download or export it again.") from error
    if len(lines := page_lines(pages)) <= len(pages):  # a scan may be stamped
        raise UserError(
            f"{path}: holds no text, so it may be a scan. Run OCR on it first, as with "
            "`ocrmypdf`, or give the paper's .bib or .bbl file."
        )
    return lines


def _pages(path: PathLike, document: Any) -> Iterator[list[Word]]:
    characters = 0
    for page in document:
        page.set_rotation(0)  # or PDFium sorts the letters as a viewer would show them
        text = page.get_textpage()
        characters += text.count_chars()
        check_paper(path, characters, len(document))
        yield list(_words(_with_underscores(_with_accents(list(_letters(text))), page)))
        page.close()


def _letters(text: Any) -> Iterator[Word]:
    from pypdfium2 import raw

    x, y, matrix = c_double(), c_double(), raw.FS_MATRIX()
    for index in range(text.count_chars()):
        code = raw.FPDFText_GetUnicode(text, index)
        letter = _HYPHENS.get(code) or chr(min(code, 0x10FFFF))
        if code in _T1 and raw.FPDFText_HasUnicodeMapError(text, index):
            letter = _T1[code]
        raw.FPDFText_GetMatrix(text, index, matrix)
        if letter.isspace():
            yield Word(" ", 0, 0, 0, 0)
        elif abs(matrix.b) < abs(matrix.a) / 10:  # not a watermark, or a stamp along the edge
            raw.FPDFText_GetCharOrigin(text, index, x, y)
            _, bottom, right, top = text.get_charbox(index, loose=True)
            size = raw.FPDFText_GetFontSize(text, index) * abs(matrix.d)
            # A bitmap font gives no true size.
            yield Word(letter, x.value, right, y.value, size if size > 2 else top - bottom)


def _with_accents(marks: list[Word]) -> list[Word]:
    """TeX draws an accent apart from its letter, and PDFium may move it along the line."""
    kept = list(marks)
    for at, accent in enumerate(marks):
        if accent.text in ACCENTS:
            middle = (accent.left + accent.right) / 2
            for near in range(max(at - 150, 0), min(at + 150, len(marks))):
                one = marks[near]
                beneath = one.left < middle < one.right and abs(one.y - accent.y) < one.size / 2
                if beneath and one.text.isalpha() and one.text not in ACCENTS:
                    kept[near] = one._replace(text=accented(kept[near].text, accent.text))
                    kept[at] = accent._replace(text="")
                    break
    return [one for one in kept if one.text]


def _with_underscores(letters: list[Word], page: Any) -> list[Word]:
    """In most of TeX's fonts, the underscore of a DOI is a drawn line and no letter."""
    from pypdfium2.raw import FPDF_PAGEOBJ_PATH

    ends = {(round(one.right), round(one.y)): at for at, one in enumerate(letters) if one.size}
    for drawn in page.get_objects([FPDF_PAGEOBJ_PATH], max_depth=1):
        left, bottom, right, top = drawn.get_bounds()
        if top - bottom < 1.5 and 2 < right - left < 8:
            near = product(
                range(round(left) - 1, round(left) + 2), range(round(bottom), round(top) + 3)
            )
            for at in [ends[point] for point in near if point in ends][:1]:
                letters[at] = letters[at]._replace(text=letters[at].text + "_", right=right)
    return letters


def _goes_on(word: Word, letter: Word, spaced: bool) -> bool:
    raised_label = word.text.isdigit() and letter.size > 1.2 * word.size
    if raised_label or letter.left < word.left - 1 or not word.is_level_with(letter):
        return False
    # A space without width is left by an accent or the stroke of an ł. An f overhangs a true one.
    gap = (letter.left - word.right) / max(letter.size, 1)
    return gap < 0.08 and not word.text.endswith("f") if spaced else gap < 0.4


def _words(letters: list[Word]) -> Iterator[Word]:
    word, spaced = None, False
    margin: list[Word] = []  # PDFium may put a line's number into the middle of the line
    for one in letters:
        if one.text == " ":
            spaced = True
            continue
        if word and one.text.isdigit() and one.right < word.left and word.is_level_with(one):
            margin.append(one)
            continue
        if word and _goes_on(word, one, spaced):
            small_capital = one.size < 0.9 * word.size and abs(one.y - word.y) < 0.1
            letter = one.text.lower() if small_capital else one.text
            word = word._replace(text=word.text + letter, right=one.right)
        else:
            if word:
                yield word
            word = one
        spaced = False
    if word:
        yield word
    for _, digits in groupby(margin, key=lambda one: one.y):
        number = list(digits)
        yield number[0]._replace(text="".join(one.text for one in number), right=number[-1].right)
