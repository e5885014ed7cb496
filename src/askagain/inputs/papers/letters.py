"""The letters that typesetting has merged or taken apart."""

import re
import unicodedata

from askagain.inputs.text import one_line

_MERGED = ["ff", "fi", "fl", "ffi", "ffl"]
ACCENTS = {"^": "\u0302", "~": "\u0303"} | dict(
    zip(
        "`´ˆ˜¯˘˙¨˚˝ˇ¸˛",
        "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327\u0328",
        strict=True,
    )
)
# TeX's bitmap fonts do not say which letters they draw. These are the codes of its T1 encoding.
T1_SIGNS = {16: "“", 17: "”", 21: "–", 22: "—", 25: "ı"} | dict(enumerate(_MERGED, 27))
_SIGNS = T1_SIGNS | dict(enumerate(_MERGED, 0xFB00))
# A backtick is an accent only within a word.
_DETACHED = re.compile(r"([^\W\d_ˆˇ]?)([´ˆ˜¯˘˙¨˚˝ˇ¸˛]|(?<=\w)`(?=[aeiouı]))([^\W\d_ˆˇ]?)")


def mended(text: str) -> str:
    """One line, with "ﬁ" as two letters and "¨u" as one."""
    text = re.sub("ı(?=[\u0300-\u030c])", "i", re.sub(r"\xad\s*$", "-", text))
    text = text.translate(_SIGNS)
    while (attached := _DETACHED.sub(_attached, text)) != text:
        text = attached
    return one_line(text)


def accented(letter: str, accent: str) -> str:
    return unicodedata.normalize("NFC", letter.replace("ı", "i") + ACCENTS[accent])


def _attached(found: re.Match[str]) -> str:
    """TeX writes an accent before its letter, and some programs copy it after."""
    before, accent, after = found.groups()
    if after and before != "ı" and len(letter := accented(after, accent)) == 1:
        return before + letter
    return accented(before, accent) + after if before else after
