"""Reading lists of short entries: airport codes, or whatever a user's own task asks for."""

import re

from askagain.reading.json_replies import entries_of, find_json
from askagain.reading.list_layout import (
    MAX_ENTRY,
    MAX_LINES,
    is_chatter,
    marked_entries,
    table_column,
    unmarked_entries,
)
from askagain.reading.refusals import declines
from askagain.reading.text import LIST_WINDOW, visible, word_set

_CODE = re.compile(r"(?<![^\W_])[A-Z]{3}(?![^\W_])")
_BRACKETED_CODE = re.compile(r"[(\[](?:IATA(?: code)?:? )?\**([A-Z]{3})\**(?:[)\]]|[/,] ?[A-Z]{4})")
_ENTRY_CODE = re.compile(r"(?:^[\W\d_]{0,12}|[,;] )([A-Z]{3})[*\"']{0,2}(?: ?[:(–—]| - )")
_AFTER_BRACKET = re.compile(r"\), (?:and )?([A-Z]{3})\.?$")
_BETWEEN_CODES = re.compile(r"[\W\d_]|\band\b|\bor\b")
_SHOUTED_WORD = re.compile(r"\b[A-Z]{4,} [A-Z]{3}\b|\b[A-Z]{3} [A-Z]{4,}\b")
# Among words these are not meant as codes, though some are airports' too.
_ABBREVIATIONS = word_set("USA UAE DRC PRC PNG FAA CSV THE AND NOT FOR ARE ALL NYC")
_CODE_KEYS = ("iata", "iata_code", "iatacode", "code", "airport_code")
_LIST_KEYS = ("name", "title", "item", "entry", "text", "code")
_SET_OFF = re.compile(r'\*\*(.+?)\*\*|`([^`]+)`|"([^"]+)"|“([^”]+)”|\*([^*]+)\*|\'([^\']+)\'$')
_DESCRIPTION = re.compile(r": | [-–—] | \(")
_COMMA = re.compile(r"[,;] ?(?:and |or )?(?![^()]{0,80}\))")


def read_codes(reply: str) -> list[str]:
    """Three-letter upper-case codes, in order, repeats kept."""
    text = visible(reply, LIST_WINDOW)
    in_json = entries_of(find_json(text, keep_cut_string=False), _CODE_KEYS)
    lines = in_json or table_column(text, "iata|code") or text.split("\n")
    codes = [code for line in lines for code in _codes_in(line)]
    if in_json and not codes:  # The codes are the keys of an object.
        return re.findall(r'"([A-Z]{3})" ?:', text)
    return codes


def _codes_in(line: str) -> list[str]:
    codes = _CODE.findall(line)
    if not codes or not _BETWEEN_CODES.sub("", _CODE.sub("", line)):
        return codes
    leading = _ENTRY_CODE.findall(line)
    if leading and _ENTRY_CODE.match(line):
        return leading[:1] + _meant_as_codes(leading[1:] + _AFTER_BRACKET.findall(line))
    if bracketed := _meant_as_codes(_BRACKETED_CODE.findall(line)):
        return bracketed
    if len(codes) < 3 and declines(line[:MAX_ENTRY]):
        return []
    return _meant_as_codes(_CODE.findall(_SHOUTED_WORD.sub("", line)))


def _meant_as_codes(found: list[str]) -> list[str]:
    return [code for code in found if code not in _ABBREVIATIONS]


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
    if span := _SET_OFF.match(entry):
        return span[span.lastindex or 0].strip('`*" ').rstrip(":,")
    return _DESCRIPTION.split(entry, maxsplit=1)[0].rstrip(".,;: ")
