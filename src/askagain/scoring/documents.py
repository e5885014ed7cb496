"""A context as sentences, indexed by their words. It may be as long as a model's window."""

import html
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from functools import lru_cache, reduce
from itertools import pairwise
from operator import getitem
from textwrap import wrap
from typing import Any

from askagain.comparing.mentions import word_keys
from askagain.comparing.number_words import with_digits
from askagain.comparing.sources import Parts
from askagain.reading.fields import Path, leaf_text, leaves
from askagain.reading.json_replies import split_data
from askagain.reading.sentences import split_sentences

ROOT = 5  # letters, which words of one family mostly share

_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z][a-z])|_")
_TAG = re.compile(r"<(?:(/(?:tr|p|li|div|h\d)|br ?/?)|/?[a-z][^<>]{0,300})>")
_CSV = re.compile(r"[A-Za-z],\w+,")
_IN_WORDS_TOO = re.compile(r"\b([a-z-]{1,30}+) \((\d+)\)")
_FLAGS = {"true": True, "yes": True, "false": False, "no": False, "null": None, "": None}
_LONGEST_NAME = 60
_LONGEST_SENTENCE = 600  # characters. A table or a transcript may have no full stop.


class Documents:
    """Each leaf of JSON is a sentence, after the names that lead to it."""

    def __init__(self, context: str) -> None:
        data, prose = split_data(context) if context.lstrip()[:1] in "{[" else (None, context)
        self.is_data, self.text = data is not None, context.lower()
        sentences, names = list(_pieces(prose)), set[str]()
        flags = defaultdict[str, set[bool | None]](set)
        for path, value in leaves(data) if self.is_data else ():
            steps, text = [step for step in path if isinstance(step, str)], leaf_text(value)
            names.update(steps)
            label, owner = _HUMP.sub(" ", " ".join(steps[-2:])), _owner(data, path)
            if steps and text.lower() in _FLAGS:
                flags[steps[-1]].add(flag := _FLAGS[text.lower()])
                sentences.append(
                    f"{owner}{'not ' * (flag is False)}{label}{': null' * (flag is None)}"
                )
            else:
                sentences += (f"{owner}{label}{': ' * bool(steps)}{one}" for one in _pieces(text))
        found = list(map(word_keys, sentences))
        self.flags = _by_word({name: said.pop() for name, said in flags.items() if len(said) == 1})
        self.words = {*self.flags, *word_keys(" ".join(names)), "00"}.union(*found)
        self.roots = {word[:ROOT] for word in self.words if word.isalpha()}
        self.pairs = {pair for words in found for pair in pairwise(words)}
        self.sentences = Parts(sentences, list(map(set, found)))


@lru_cache(maxsize=4)
def documents_of(context: str) -> Documents:
    return Documents(context)


def _owner(data: Any, path: Path) -> str:
    """In a list of records, a record's first text tells whose its other values are."""
    places = [at for at, step in enumerate(path) if isinstance(step, int)]
    record = reduce(getitem, path[: places[-1] + 1], data) if places else None
    first = next(iter(record.values()), None) if isinstance(record, dict) else None
    if not isinstance(first, str) or reduce(getitem, path, data) is first:
        return ""
    is_prose = first[_LONGEST_NAME:] or (first.endswith(tuple(".!?")) and first.count(" ") > 2)
    return "" if is_prose else f"{first} "


def _by_word(flags: Mapping[str, bool | None]) -> dict[str, bool | None]:
    """The fields that say yes, no or nothing, by each word that only one of their names has."""
    spelt = {name: _HUMP.sub(" ", name).split() for name in flags}
    keys = {name: {*word_keys(" ".join([*w, "".join(w[-2:])]))} for name, w in spelt.items()}
    counts = Counter(word for words in keys.values() for word in words)
    return {word: flags[name] for name in flags for word in keys[name] if counts[word] == 1}


def _once(number: re.Match[str]) -> str:
    """A contract's "sixty (60) days", whose brackets would part the number from its unit."""
    return number[2] if with_digits(number[1]) == number[2] else number[0]


def _pieces(text: str) -> Iterator[str]:
    if "</" in text:
        text = html.unescape(_TAG.sub(lambda tag: "\n" if tag[1] else " ", text))
    for sentence in split_sentences(_IN_WORDS_TOO.sub(_once, text) if ")" in text else text):
        sentence = sentence.replace(",", " | ") if _CSV.search(sentence) else sentence
        yield from wrap(sentence, _LONGEST_SENTENCE) if sentence[_LONGEST_SENTENCE:] else [sentence]
