"""Reading lists of short entries: airport codes, or whatever a user's own task asks for."""

import re

from askagain.reading.json_replies import entries_of, find_json
from askagain.reading.list_layout import (
    MAX_ENTRY,
    MAX_LINES,
    SET_OFF,
    is_chatter,
    marked_entries,
    table_column,
    unmarked_entries,
)
from askagain.reading.refusals import declines
from askagain.reading.text import LIST_WINDOW, visible, word_set, words

_CODE = re.compile(r"(?<![^\W_])[A-Z]{3}(?![^\W_])")
_SHOUTED = re.compile(r"\b[A-Z]{4,} [A-Z]{3}\b|\b[A-Z]{3} [A-Z]{4,}\b")
# Between a list's entries, or between an entry and what describes it.
_COMMA = re.compile(r"[,;] ?(?:and |or )?(?![^()]{0,80}\))")
_DESCRIPTION = re.compile(r": | [-–—] | \(")
# Among words these are not meant as codes, though some are airports' too.
_ABBREVIATIONS = word_set("USA UAE DRC PRC PNG FAA CSV THE AND NOT FOR ARE ALL NYC")
_MARKS = "->*•`.)\"' 0123456789"
_CODE_KEYS = ("iata", "iata_code", "iatacode", "code", "airport_code")
_LIST_KEYS = ("name", "title", "item", "entry", "text", "code")


def read_codes(reply: str) -> list[str]:
    """Three-letter upper-case codes, in order, repeats kept."""
    text = visible(reply, LIST_WINDOW)
    data = find_json(text, keep_cut_string=False)
    in_json = entries_of(data, _CODE_KEYS)
    lines = in_json or table_column(text, "iata", "code") or text.split("\n")
    codes = [code for line in lines for code in _codes_in(line)]
    # Else the codes may be the keys of an object.
    return codes or (_CODE.findall(" ".join(data)) if isinstance(data, dict) else [])


def _codes_in(line: str) -> list[str]:
    codes = _CODE.findall(line)
    if not codes or all(w in ("and", "or") or w.isdigit() for w in words(_CODE.sub("", line))):
        return codes
    # Among words, a code is an entry by itself or its entry's label, or stands in brackets.
    labels = [_DESCRIPTION.split(entry)[0].strip(_MARKS) for entry in _COMMA.split(line)]
    if _CODE.fullmatch(labels[0]):
        return labels[:1] + _meant_as_codes(" ".join(one for one in labels[1:] if len(one) == 3))
    bracketed = " ".join(aside.partition(")")[0] for aside in line.split("(")[1:])
    if len(codes) < 3 and declines(line[:MAX_ENTRY]):
        return []
    return _meant_as_codes(bracketed) or _meant_as_codes(_SHOUTED.sub("", line))


def _meant_as_codes(text: str) -> list[str]:
    return [code for code in _CODE.findall(text) if code not in _ABBREVIATIONS]


def read_list(reply: str) -> list[str]:
    """The short entries of a list in any layout, without their descriptions."""
    text = visible(reply, LIST_WINDOW)
    data = find_json(text, keep_cut_string=False)
    if data is not None:
        entries = [entry.strip() for entry in entries_of(data, _LIST_KEYS)]
        if len(entries) != 1:
            return [entry for entry in entries if entry]
        text = entries[0]
    return [entry for entry in map(_bare, _entries(text)) if any(map(str.isalnum, entry))]


def _entries(text: str) -> list[str]:
    laid_out = table_column(text, "name") or marked_entries(text)
    if laid_out is not None:
        return laid_out
    lines = unmarked_entries(text)
    if len(lines) > 1:
        return lines
    # One line of entries between commas, perhaps after a few words of introduction.
    for line in text.split("\n", MAX_LINES)[:MAX_LINES]:
        listing = line.partition(": ")[2] or line
        if listing.strip() and not listing.endswith(":") and not is_chatter(listing[:MAX_ENTRY]):
            *entries, last = _COMMA.split(listing.strip("[] "), MAX_LINES)
            joins_two = entries and ", and " not in line
            return entries + (last.split(" and ", 1) if joins_two else [last])
    return []


def _bare(entry: str) -> str:
    entry = entry[:MAX_ENTRY].strip()
    if (span := SET_OFF.match(entry)) and entry[0] != "_":  # __future__ is not in bold type.
        return span[span.lastindex or 0].strip('`*" ').rstrip(":,")
    return _DESCRIPTION.split(entry, maxsplit=1)[0].rstrip(".,;: ")
