"""What there is to say of a checked log as a whole, in the terminal and on its page."""

import heapq
from collections import Counter
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from askagain.checking.gate import UNSCORED, Tally, fault_of
from askagain.notes import CAVEATS, UNLIKE_FILTER, Note, counted
from askagain.scoring.assessment import Assessment

if TYPE_CHECKING:
    from askagain.filtering.fitted import Fitted

IN_THE_REASON = ("no_score", "ungrounded", "unsure")

_OF_THE_BATCH = (*CAVEATS, "partial_signal", "request_guessed", "no_logprobs")
_MOST_TO_SHOW = 1000


@dataclass
class Outcome:
    """It stays small, however long the log is."""

    filter: "Fitted | None" = None
    tally: Tally = field(default_factory=lambda: Tally("answers"))
    _sentences_kept: Counter[bool] = field(default_factory=Counter)
    _unscored: Counter[str] = field(default_factory=Counter)  # by reason
    _methods: Counter[str] = field(default_factory=Counter)
    _notes: Counter[Note] = field(default_factory=Counter)
    _notes_of_scored: Counter[Note] = field(default_factory=Counter)
    _worst: list[tuple[float, int, Assessment]] = field(default_factory=list)

    def add(self, found: Assessment) -> None:
        self.tally.add(fault_of(found))
        self._methods[found.method.name] += 1
        self._sentences_kept.update(bool(sentence.keep) for sentence in found.sentences)
        notes = [note for note in dict.fromkeys(found.notes) if _is_news(note, found)]
        self._notes.update(notes)
        if found.score is None:
            self._unscored[str(found.evidence)] += 1
        else:
            self._notes_of_scored.update(notes)
            push = heapq.heappush if len(self._worst) < _MOST_TO_SHOW else heapq.heappushpop
            push(self._worst, (-found.score, -self.n_answers, found))

    @property
    def n_answers(self) -> int:
        return self.tally.total

    @property
    def worst(self) -> list[Assessment]:
        """The lowest scores, from the lowest."""
        return [found for _, _, found in sorted(self._worst, reverse=True)]

    @property
    def finding(self) -> str:
        unscored = self.tally.failing[UNSCORED]
        failing = self.tally.failing.total() - unscored
        verdict = "rejected by the filter" if self.filter else "doubtful"
        share = f"{failing:,} of {counted(self.n_answers, 'answer')}"
        rest = f"; {unscored:,} {'has' if unscored == 1 else 'have'} no score" * bool(unscored)
        return f"{share} {'is' if 1 in (failing, self.n_answers) else 'are'} {verdict}{rest}."

    @property
    def remarks(self) -> list[str]:
        scores = " and ".join(f"`{name}`" for name, _ in self._methods.most_common())
        lines = [f"Checked {counted(self.n_answers, 'answer')}, by the score {scores}."]
        lines += [f"No score for {n:,}: {reason}" for reason, n in self._unscored.most_common()]
        if self.filter:
            kept, sentences = self.n_answers - self.tally.failing.total(), self._sentences_kept
            what = f"{kept:,}"
            if self.filter.basis.method.unit == "sentence":
                what = f"{sentences[True]:,} of {counted(sentences.total(), 'sentence')}"
            lines.append(f"The filter keeps {what}, {self.filter.promise([*self._notes])}.")
        if unlike := sum(n for note, n in self._notes.items() if note.code == UNLIKE_FILTER):
            lines.append(
                f"No verdict for {unlike:,}, which are unlike those that the filter was fitted "
                "on, and so are not kept. Their notes say how."
            )
        for note, count in self._notes.items():
            if self._is_on_all(note):
                lines.append(note.text)
            elif note.code in _OF_THE_BATCH:
                lines.append(f"For {counted(count, 'answer')}: {note.text}")
        return lines

    def own_notes(self, found: Assessment) -> list[Note]:
        """Those that neither the remarks nor its reason have said."""
        return [n for n in found.notes if _is_news(n, found) and not self._is_on_all(n)]

    def _is_on_all(self, note: Note) -> bool:
        n_scored = self.n_answers - self.tally.failing[UNSCORED]
        return self._notes[note] == self.n_answers or 0 < n_scored == self._notes_of_scored[note]


def _is_news(note: Note, found: Assessment) -> bool:
    return note.code not in IN_THE_REASON and note.text != found.evidence.unscored
