"""Taking apart a list of authors, as citations and catalogue files write it."""

import html
import re
from functools import lru_cache

from askagain.reading.people import people_in

OTHERS = re.compile(r"\bet\.? ?al\b\.?|\band others\b|\bu\. ?a\.|и др\.|\. ?\. ?\.|…|\b等")
_NO_NAME = re.compile(
    rf"{OTHERS.pattern}|\([^()]*\)|, (?:[Ee]ds?\b|[Ee]ditors?\b)\.?"
    r"| \d{4}\b|,? (?:Jr|Sr)\b\.?|[—–_-]{2,}|—"
)


@lru_cache(maxsize=16)  # each reading of a citation asks again
def split_names(text: str) -> tuple[str, ...]:
    """Each person as written: "Byron, A., & Turing, A. M." gives two."""
    text = _NO_NAME.sub("", html.unescape(text)).replace("|", ";").replace("/ ", "; ")
    text = " ".join(re.sub(r" (?:And|AND|et|und) ", " and ", text).split())
    people = [name for name in people_in(text) if re.search(r"[^\W\d_]{2}", name)]
    # Many styles turn round the first name alone, and no list has every given name.
    first = ", ".join(people[:2])
    if text.startswith(first) and first.count(",") == 1 and any(" " not in n for n in people[:2]):
        people[:2] = [first]
    return tuple(people)
