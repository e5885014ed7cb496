"""A citation reduced to one letter for each word or mark, so that patterns need know no style.

Lorn, I., & Vask, P. (2019). Tides of the north. Coasts, 4.      W,i,&W,i(y).Wlll.W,n.
"""

import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

from askagain.comparing.authorship import is_particle
from askagain.inputs.names import OTHERS

MARKER = re.compile(
    r"\s*(?:\[[^\[\]]{1,30}\][.:]?\s*|\(?\d{1,4}[.)](?:\s+|(?=\D))|\d{1,3}\s+(?=\D)|[-*•]\s+)"
)
_MARKERS = re.compile(rf"^(?:{MARKER.pattern}){{1,2}}")  # as in "- [3] Lorn, I."
UNDATED = r"n\. ?d\.|no date|[Ii]n press|[Ff]orthcoming"
_LONGEST = 20_000
_LINK = re.compile(
    r"(?:(?:URL:? )?https?://|www\.|\b(?i:doi):? ?10\.|\b10\.\d{4,}/|(?<=arXiv): ?|\babs/)\S*"
    r"|[(\[]?\b(?:[Aa]ccessed|Retrieved|[Cc]ited)\b:?(?: on)? [\w ,.]{0,16}?\d{4}(?: \w+ \d+)?"
)
_EMPHASIS = re.compile(r"\*+|(?<!\w)_(?=[^\W_])|(?<=[^\W_])_\b|</?(?:i|em|b|italic)>")
_MARKS = {"，": ", ", "．": ". ", "。": ". ", "``": "“", "''": "”"}
_UNUSUAL = re.compile("[*_<¨´˜ˆˇ˘，．。`']|- ")  # most citations need none of that mending
_LETTER = r"[^\W\d_]"
_KINDS = {
    # "et al.", and what else may follow a name
    "e": rf"{OTHERS.pattern}|\((?:[EeÉé]ds?|[Ee]ditors?|dir|Hrsg|[\w -]+ Collaboration)\.?\)"
    r"|(?:[Ee]ds?\.|editors?\b|[JS]r\b\.?)"
    r"|(?:(?<=; )|(?:for|on behalf of) the )(?:[\w-]+ ){1,9}"
    r"(?:Group|Investigators|Consortium)(?=\.)",
    # a year, perhaps with that of the first edition
    "y": rf"(?:(?:1[4-9]|20)\d\d[a-z]?\b(?![–-]\d)(?: ?\[\d{{4}}\])?|{UNDATED})",
    "D": r"(?:[—–_-]{2,}|—)(?<![^\W_].)(?<![^\W_]..)",  # a rule for the authors above
    ":": r"(?<=\D )–(?= )",
    "&": r"(?:&|/(?= )|(?:and|And|AND|et|und)\b)",
    "a": r"(?:[Vv]s|Dr|Mrs?|St|Inc|Ltd|Co|[Vv]ol|[Nn]o|etc|cf|tr|trans|spp?|pp?|e\.g|i\.e)\.",
    "i": rf"{_LETTER}(?: ?\.(?:-\w\w?\b\.?)?|-{_LETTER}\.)(?<![a-z] \.)",  # an initial
    "n": r"\d+(?:[.,]\d{3}\b(?= [a-z])|\.\d+)?",
    # A word: then `W` with a capital, `I` if it could be initials, `p` if a particle, and else `l`.
    # A PDF may give a symbol for a ligature.
    "W": rf"{_LETTER}\w*(?:['’‐↵\ufffd-]\w+|\.[a-z]{{2,}}|(?<=[a-z])\.[A-Z]{{3,}}\b)*",
    "q": r"[\"“”„«»‘’'`]",
    ".": r"\.(?!\d)|//",
    "x": r"\S",  # any other mark stands for itself
}
_TOKEN = re.compile("(?! )(?:{})".format("|".join(f"({one})" for one in _KINDS.values())))
_NAMES = ["", *_KINDS]
_SMALL_WORDS = ("The", "On", "Of", "For", "With", "From")


class Shape(NamedTuple):
    plain: str  # without its number, links and markup
    kinds: str
    starts: list[int]  # of each word or mark in `plain`

    def text(self, start: int, end: int | None = None) -> str:
        return self.plain[self.starts[start] : None if end is None else self.starts[end]].strip()


@lru_cache(maxsize=16)  # a line is parsed several times while its list is split
def shape_of(text: str) -> Shape:
    text = _LINK.sub("", _MARKERS.sub("", text[:_LONGEST]))
    if _UNUSUAL.search(text):
        # A PDF detaches accents from their letters, and breaks words at the end of a line.
        text = re.sub(r"([¨´˜ˆˇ˘])(\w)", _attached, _EMPHASIS.sub("", text))
        text = re.sub(rf"(?<=[\w.]-) (?!and |or )(?={_LETTER})", "", text)
        text = re.sub("|".join(_MARKS), lambda mark: _MARKS[mark[0]], text)
    plain = " ".join(unicodedata.normalize("NFC", text).split())
    tokens = list(_TOKEN.finditer(plain))
    kinds = "".join([_kind(_NAMES[one.lastindex or 0], one[0]) for one in tokens])
    return Shape(plain, kinds, [*(one.start() for one in tokens), len(plain)])


def _attached(accented: re.Match[str]) -> str:
    return accented[2] + unicodedata.normalize("NFKD", accented[1])[-1]


@lru_cache(maxsize=50_000)
def _kind(kind: str, word: str) -> str:
    if kind != "W":
        return word if kind == "x" else "a" if kind == "i" and word.islower() else kind
    if word.isupper() and len(word.replace("-", "")) <= 3:
        return "I"
    if word.islower() or word in _SMALL_WORDS:
        return "p" if is_particle(word) else "l"
    return "W"
