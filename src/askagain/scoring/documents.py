"""A context as sentences, indexed by their words. It may be as long as a model's window."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from functools import lru_cache
from itertools import pairwise
from textwrap import wrap

from askagain.comparing.mentions import word_keys
from askagain.comparing.sources import Parts
from askagain.reading.fields import leaf_text, leaves, split_data
from askagain.reading.sentences import split_sentences

ROOT = 5  # letters, which words of one family mostly share

_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z][a-z])|_")
_HOUR = re.compile(r"\b(1[3-9]|2[0-4]):\d")
_FLAGS = {"true": True, "yes": True, "false": False, "no": False, "null": None, "": None}
_LONGEST_SENTENCE = 600  # characters. A table or a transcript may have no full stop.


class Documents:
    """Each leaf of JSON is a sentence, after the names that lead to it."""

    def __init__(self, context: str) -> None:
        data, prose = split_data(context) if context.lstrip()[:1] in "{[" else (None, context)
        self.is_data, self.text = data is not None, context.lower()
        sentences, flags, names = list(_pieces(prose)), {}, set[str]()
        for path, value in leaves(data) if self.is_data else ():
            steps, text = [step for step in path if isinstance(step, str)], leaf_text(value)
            if steps and text.lower() in _FLAGS:
                flags[steps[-1]] = _FLAGS[text.lower()]
            names.update(steps)
            label = _HUMP.sub(" ", " ".join(steps[-2:])) + ": " * bool(steps)
            sentences += (label + piece for piece in _pieces(text))
        found = list(map(word_keys, sentences))
        self.flags = _by_word(flags)
        self.words = {*self.flags, *word_keys(" ".join(names)), "00"}.union(*found)
        self.words.update(str(int(hour) - 12) for hour in _HOUR.findall(context))
        self.roots = {word[:ROOT] for word in self.words if word.isalpha()}
        self.pairs = {pair for words in found for pair in pairwise(words)}
        self.sentences = Parts(sentences, list(map(set, found)))


@lru_cache(maxsize=4)
def documents_of(context: str) -> Documents:
    return Documents(context)


def _by_word(flags: Mapping[str, bool | None]) -> dict[str, bool | None]:
    """The fields that say yes, no or nothing, by each word that only one of their names has."""
    spelt = {name: _HUMP.sub(" ", name).split() for name in flags}
    keys = {name: {*word_keys(" ".join([*w, "".join(w[-2:])]))} for name, w in spelt.items()}
    counts = Counter(word for words in keys.values() for word in words)
    return {word: flags[name] for name in flags for word in keys[name] if counts[word] == 1}


def _pieces(text: str) -> Iterator[str]:
    for sentence in split_sentences(text):
        yield from wrap(sentence, _LONGEST_SENTENCE) if sentence[_LONGEST_SENTENCE:] else [sentence]
