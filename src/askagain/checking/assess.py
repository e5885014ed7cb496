"""How far to trust one answer, from samples or documents that the caller already has."""

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from askagain.case import Case
from askagain.chat import Chat, as_text, is_null
from askagain.comparing.judges import Judge
from askagain.errors import UserError
from askagain.plain_data import context_text
from askagain.scoring.assessment import Assessment
from askagain.scoring.cases import assess_case, by_formula
from askagain.scoring.default import SUPPORT, shared_formula

if TYPE_CHECKING:
    from askagain.checking.filter import Filter


def assess(
    question: str | Sequence[Mapping[str, Any]] | None,
    answer: object,
    samples: Iterable[object] = (),
    *,
    context: object = None,
    sentences: Iterable[str] | None = None,
    filter: "Filter | None" = None,
    judge: str | Judge | None = None,
) -> Assessment:
    """Score `answer`, and each of its sentences, by how far `samples` and `context` support it.

    `samples` are further replies of the same model to the same prompt. `context` is what the answer
    should rest on: a text, a list of texts, or JSON data. A reply is a text, an
    assistant's message or a chat completion. `question` may be chat messages, or None for a
    passage. `sentences` replaces our own splitting. A `filter` adds
    probabilities and verdicts. `judge="nli"` also sees contradiction and paraphrase.
    """
    chat = None if isinstance(question, str) else Chat.of(question, {})
    parts = None if sentences is None else _as_texts(sentences, "sentences")
    given = _as_list(samples, "samples")
    case = Case(
        question=chat.question if chat else as_text(question, "question").strip() or None,
        answer=as_text(answer, "answer") or " ".join(parts or ()),
        samples=_as_texts(given, "samples"),
        n_failed=sum(map(is_null, given)),
        chat=chat,
        context=context_text(context),
        sentences=parts,
    )
    if filter is None:
        found = assess_case(case, named_judge(judge))
        formula = shared_formula([found.signals]) if case.context else (SUPPORT,)
        return by_formula(found, formula, found.signals.score(formula))
    from askagain.checking.filter import assess_with  # slow to import

    return assess_with(filter, case, named_judge(judge))


def named_judge(judge: Any) -> Judge | None:
    if isinstance(judge, str):
        from askagain.comparing.nli import nli_judge
        from askagain.config.access import bind_the_hub

        bind_the_hub()
        return nli_judge(judge)
    if judge is not None and not hasattr(judge, "weigh"):
        raise UserError('`judge` must be "nli", "nli:MODEL" or Checker(model).as_judge().')
    return judge


def _as_list(values: Any, name: str) -> list[Any]:
    if isinstance(values, str | bytes | Mapping) or not isinstance(values, Iterable):
        raise UserError(f"`{name}` must be a list of strings, not {type(values).__name__}.")
    return list(values)


def _as_texts(values: Any, name: str) -> tuple[str, ...]:
    return tuple(as_text(one, f"{name}[{n}]") for n, one in enumerate(_as_list(values, name)))
