"""The way of every batch outside a study: completed, scored by one formula, and filtered."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from statistics import fmean
from typing import TYPE_CHECKING, NamedTuple

from askagain.case import Case, Origin
from askagain.checking.cores import on_every_core
from askagain.comparing.judges import Judge
from askagain.errors import UserError
from askagain.inputs.logs import LogRow
from askagain.notes import counted
from askagain.progress import Progress
from askagain.scoring.assessment import Assessment
from askagain.scoring.cases import assess_case, by_formula
from askagain.scoring.default import (
    LOGPROB,
    P_TRUE,
    SIGNALS,
    SUPPORT,
    least_share,
    left_out,
    shared_formula,
)
from askagain.storage.spool import Spool

# What asks or filters is slow to import, and a log with samples may need neither.
if TYPE_CHECKING:
    from askagain.checking.asker import Asker
    from askagain.filtering.fitted import Fitted

Rows = Sequence[LogRow] | Spool[LogRow]

_ASKED_AT_A_TIME = 500


class Checked(NamedTuple):
    row: LogRow
    case: Case  # as it was completed
    found: Assessment


@dataclass(frozen=True)
class Scorer:
    samples: int | None = None  # only the first so many are used
    judge: Judge | None = None
    support_only: bool = False
    filter: "Fitted | None" = None
    asker: "Asker | None" = None
    long: bool = False

    def __post_init__(self) -> None:
        if (count := self.samples) is not None and (type(count) is not int or count < 0):
            raise UserError(f"`samples` must be a whole number from 0, such as 5, not {count!r}.")
        if self.filter:
            self.filter.require(Origin())
        if self.filter and count not in (None, fitted := self.filter.basis.method.n_samples):
            raise UserError(
                f"The filter was fitted on answers with {counted(fitted, 'sample')} each, not "
                f"{count}. Leave `samples` out, or fit a filter for {count}."
            )

    def check(self, rows: Rows, name: str = "") -> Iterator[Checked]:
        """In the rows' order. What cannot work is refused before anything is asked."""
        verdicts, signals = None, []
        if self.filter:
            from askagain.checking.verdicts import Verdicts

            verdicts = Verdicts(self.filter, self.judge)
        assess = partial(assess_case, judge=self.judge, by_sentence=self._by_sentence)
        cases = (case for _, case in self._completed(rows, name))
        # A judge holds a connection or a model, and stays in this process.
        assessed = on_every_core(assess, cases, 0 if self.judge else len(rows))
        with Spool[tuple[Case, Assessment]]() as scored:
            for row, (case, found) in zip(rows, assessed, strict=True):
                scored.append((case, found))
                signals.append(found.signals)
                if verdicts:
                    verdicts.add(row, case, found)
            formula = shared_formula(signals)
            unused = tuple(filter(None, [left_out(signals, formula)]))
            for row, (case, found) in zip(rows, scored, strict=True):
                if verdicts:
                    yield Checked(row, case, verdicts.next(case, found))
                else:
                    found = by_formula(found, formula, found.signals.score(formula))
                    yield Checked(row, case, replace(found, notes=(*found.notes, *unused)))

    def draws_samples(self, rows: Rows) -> bool:
        count = self._samples_to_use(rows, "") if self.asker else None
        return any(len(row.case.samples) < (count or 0) for row in rows)

    @property
    def _by_sentence(self) -> bool:
        return bool(self.filter and self.filter.basis.method.unit == "sentence")

    def _completed(self, rows: Rows, name: str) -> Iterator[tuple[LogRow, Case]]:
        count, signals = self._samples_to_use(rows, name), self._signals_to_ask_for(rows)
        long = self.long or self._by_sentence

        def prepared(case: Case) -> tuple[Case, bool]:
            lacks = case.answer is None or len(case.samples) < (count or 0)
            lacks |= count == 0 and P_TRUE in signals and case.lacks_verdict
            if count is not None and case.n_samples > count:
                case = replace(case, samples=case.samples[:count])
            if self.asker and lacks and (case.question or case.chat):
                return self.asker.to_be_asked(case, long), True
            return case, False

        def expected(case: Case, asked: bool) -> Case:
            from askagain.pipeline import chat_to_put

            if asked and case.answer is None:
                known = None if count and chat_to_put(case, long) else 0.0
                case = replace(case, logprob=known, p_true=known)
            elif asked and not count:
                case = replace(case, p_true=0.0)
            return replace(case, samples=("",) * (count or 0)) if asked else case

        prompts, unlike = 0, Counter[str | None]()
        for case, asked in (prepared(row.case) for row in rows):
            prompts += asked * (1 + (case.answer is None) * (1 + (P_TRUE in signals)))
            if self.filter:
                from askagain.checking.verdicts import why_unlike

                unlike[why_unlike(self.filter, expected(case, asked), self.judge)] += 1
        if unlike and None not in unlike:
            raise UserError(f"{name}{unlike.most_common(1)[0][0]}")
        asking, scoring = Progress(prompts, "prompts"), Progress(len(rows), "answers")
        waiting = iter(rows)
        # Only a reply tells that an endpoint serves another model, so one row goes ahead.
        size = 1 if self.filter and self.filter.basis.origin.served else _ASKED_AT_A_TIME
        while chunk := list(islice(waiting, size)):
            cases, asked_for = map(list, zip(*(prepared(row.case) for row in chunk), strict=True))
            if self.asker and (places := [at for at, asked in enumerate(asked_for) if asked]):
                given, size = [cases[at] for at in places], _ASKED_AT_A_TIME
                done = self.asker.complete(given, count or 0, P_TRUE in signals, long, asking)
                for at, case in zip(places, done, strict=True):
                    if self.filter:
                        self.filter.require(case.origin._replace(answered_by=()), name)
                    cases[at] = case
            for row, case in zip(chunk, cases, strict=True):
                yield row, case if LOGPROB in signals else replace(case, logprob=None, p_true=None)
                scoring.advance(cached=bool(prompts))

    def _signals_to_ask_for(self, rows: Rows) -> tuple[str, ...]:
        if self.filter or self.support_only:
            return self.filter.basis.method.signals if self.filter else (SUPPORT,)
        will_have = (row.case.answer is None or row.case.p_true is not None for row in rows)
        asks = self.asker and self.samples == 0
        is_shared = fmean(will_have) >= least_share(P_TRUE, len(rows))
        return SIGNALS if asks or is_shared else (SUPPORT, LOGPROB)

    def _samples_to_use(self, rows: Rows, name: str) -> int | None:
        offered = usual_samples(rows)
        if self.filter:
            fitted = self.filter.basis.method.n_samples
            if offered > fitted > 0 and not self.samples:
                raise UserError(
                    f"{name}The filter was fitted on answers with {counted(fitted, 'sample')} "
                    f"each, and these have {offered}. Add --samples {fitted}, or fit a filter for "
                    f"{offered}."
                )
            return fitted
        if self.samples == 0:
            likely = (row.case.answer is None or row.case.logprob is not None for row in rows)
            if (self.support_only or not any(likely)) and not any(r.case.context for r in rows):
                raise UserError(
                    f"{name}With 0 samples, an answer is scored by its token probabilities or by "
                    "its context, and here is neither. Give one (a chat completion has the former "
                    "with logprobs=True), let the model answer, or use samples."
                )
        elif self.asker:
            return self.samples or offered or self.asker.usual_samples
        if offered < (self.samples or 0):
            raise UserError(
                f"{name}Its answers have {counted(offered, 'sample')} each, not {self.samples}. "
                "Draw more with `askagain check --model`, or lower --samples."
            )
        return self.samples


def usual_samples(rows: Rows) -> int:
    """The commonest number of samples among the rows that have any."""
    counts = Counter(row.case.n_samples for row in rows if row.case.n_samples)
    return max(sorted(counts), key=counts.__getitem__, default=0)


def refuse_if_unscorable(rows: Rows, name: str) -> None:
    """For a log that no model will complete."""
    answered = [row.case for row in rows if row.case.answer is not None]
    if not any(case.samples or case.context or case.logprob is not None for case in answered):
        lacking, role = ("samples", "samples") if answered else ("answers", "answer")
        documents = " For answers from documents, add a `context` column." * bool(answered)
        raise UserError(
            f"{name}: holds no {lacking}. Have a model give them with `askagain check --model`, "
            f"or name their column with --column {role}=HEADER.{documents}"
        )
