"""Words and links that the end of a line has broken."""

import re

from askagain.comparing.same_title import is_english

_LINK_AT_END = re.compile(r"(?:\bhttps?:|\bwww\.|(?:\b(?i:doi):? ?|(?<!\S)(?=10\.\d{4}))10\.)\S*$")
_REST_OF_LINK = (
    r"(?!\(?\d{4}[a-z]?\)?[.,]?(?: |$)|\w+:|(?i:accessed|visited|url|isbn|pp|vol)\b)"
    r"(?=[a-z\d]|\S*[/_\d])"
)
_SPREAD_LINK = re.compile(
    rf"(?:\bhttps? ?: ?/ ?/|\b10 ?\. ?\d{{4,9}} ?/)"
    rf"(?:\S| (?=[./:_-])|(?<=[./:_-]) {_REST_OF_LINK})*"
)


def joined(text: str, line: str) -> str:
    last, following = text.rpartition(" ")[2], line.partition(" ")[0]
    if _LINK_AT_END.search(text[-len(last) - 5 :]):  # a link is broken without a hyphen
        goes_on = last[-1] in "-_:=" or (
            last[-1] not in ",;)" and re.match(_REST_OF_LINK, following)
        )
        return text + line if goes_on else f"{text} {line}"
    broken, rest = re.search(r"([^\W\d_]+)[-‐]$", last), re.match(r"[^\W\d_]+", line)
    if broken and rest and rest[0].islower() and not _is_compound(broken[1], rest[0]):
        return text[:-1] + line
    return text + line if re.search(r"\w[-‐–]$", last) else f"{text} {line}"


def with_whole_links(text: str) -> str:
    """To fill a line, TeX may put space around each mark in a link."""
    return _SPREAD_LINK.sub(lambda link: link[0].replace(" ", ""), text)


def _is_compound(first: str, second: str) -> bool:
    """A dictionary lacks names and new terms, so a hyphen stays only between two words."""
    halves = len(second) > 1 and is_english(second) and is_english(first.lower())
    return (halves or first.isupper()) and not is_english((first + second).lower())
