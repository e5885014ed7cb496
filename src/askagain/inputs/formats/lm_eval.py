"""The samples that lm-evaluation-harness logs. It writes a document once for each filter."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from askagain.errors import UserError
from askagain.identity import fingerprint
from askagain.inputs.cells import as_list, as_object, as_objects, numeric, parsed
from askagain.inputs.formats.entries import Entry, Rows
from askagain.inputs.headers import Wanted
from askagain.inputs.log_columns import accepted_headers

ROW = "a sample of lm-evaluation-harness"

_FIRST_REPLY = "none"  # the name of the filter that a task has by default
_CUE = re.compile(r"\n\s*\w+:\s*$")  # as "Answer:"
_QUESTION = Wanted("", {}, {"question": accepted_headers({})["question"]})


def fits(row: Mapping[str, Any]) -> bool:
    return {"doc_id", "arguments", "resps"} <= row.keys()


def entries(name: str, rows: Rows) -> Iterator[Entry]:
    for place, row in rows:
        prompt, settings, *_ = [*_values(next(iter(_values(row["arguments"])), None)), None, None]
        replies = _values(next(iter(_values(row["resps"])), None))
        if isinstance(settings, str) or not all(isinstance(reply, str) for reply in replies):
            raise UserError(
                f"{name}, {place}: holds the likelihoods of given texts, and no answer that the "
                "model wrote. Run a task whose `output_type` is `generate_until`."
            )
        doc, filter = as_object(row.get("doc")), str(row.get("filter", _FIRST_REPLY))
        columns = {"doc_id": row["doc_id"], "doc": doc, **_asked(prompt, doc)}
        # Another filter may take a vote among the repeats, which says nothing of the first.
        is_of_first = filter == _FIRST_REPLY or len(set(replies)) == 1
        metrics = map(str, _values(row.get("metrics")) or ["exact_match"] * ("exact_match" in row))
        yield Entry(
            place,
            fingerprint(str(row["doc_id"]), str(prompt)),  # each task counts from 0
            filter,
            columns | {"target": row.get("target")},
            {(0, number): reply for number, reply in enumerate(replies)},
            {f"{metric},{filter}": numeric(row.get(metric)) for metric in metrics if is_of_first},
            _is_greedy(as_object(settings)),
        )


def _values(cell: Any) -> list[Any]:
    """Its versions write these as lists, or as objects with numbered keys."""
    return as_list(cell) or [value for _, value in sorted(as_object(cell).items())]


def _asked(prompt: Any, doc: Mapping[str, Any]) -> dict[str, Any]:
    """Worked examples and passages stand before the question, and are no part of it."""
    [prompt] = prompt if isinstance(prompt, list) and len(prompt) == 1 else [prompt]
    if turns := as_objects(parsed(prompt)):  # for a chat API
        return {"messages": turns}
    at = _QUESTION.find(list(doc)).get("question")
    own = "" if at is None else str(list(doc.values())[at]).strip()
    if not (own and isinstance(prompt, str) and own in prompt):
        return {"question": prompt}
    before, _, after = prompt.rpartition(own)
    shown = before.rpartition("\n")[0].strip() or None
    return {"question": own + _CUE.sub("", after), "system_prompt": shown}


def _is_greedy(settings: Mapping[str, Any]) -> bool | None:
    sampled, temperature = settings.get("do_sample"), numeric(settings.get("temperature"))
    if sampled is False or temperature == 0:
        return True
    return False if sampled or temperature else None
