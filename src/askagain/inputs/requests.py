"""What a log's row says that the model was asked, and of which model."""

import math
import re
from collections.abc import Mapping
from dataclasses import replace
from numbers import Number
from typing import Any

from askagain.case import Case, Origin
from askagain.chat import CHAT_FIELDS, Chat, said
from askagain.identity import fingerprint
from askagain.inputs.cells import BadCell, as_list, as_object, as_text, numeric, parsed
from askagain.inputs.replies import as_turns
from askagain.inputs.text import clean, one_line
from askagain.notes import Note
from askagain.plain_data import as_sent, context_text

# With `CHAT_FIELDS`, they shape a reply, and so its samples too. A column of another type is the
# user's own.
SETTINGS: dict[str, Any] = {
    "parallel_tool_calls": bool,
    "stop": str | list,
    "verbosity": str,
    **dict.fromkeys(("frequency_penalty", "presence_penalty"), Number),
    **dict.fromkeys(("logit_bias", "web_search_options"), dict),
}
_LIMITS = ("max_tokens", "max_completion_tokens", "max_output_tokens")

_SENTENCE = re.compile(r"^\s*(\S+\s+){3}\S|\w[.!。]\s*$")
_NO_CHAT = Note(
    "request_guessed", "Its messages are left out, since not each has a `role` and a `content`."
)


def read_request(cells: Mapping[str, Any], row: Mapping[str, Any], answer: str | None) -> Case:
    """`cells` is by role. The case has the answer, which may be the messages' last turn."""
    context = clean(context_text(parsed(cells.get("context"))) or "") or None
    question = cells.get("question")
    chat, request = _chat_in(question, row)
    question = None if chat else as_text(question) or None
    if not chat:
        chat, request = _chat_in(cells.get("messages"), row)
    if not chat and "question" not in cells and as_list(cells.get("messages")) is None:
        question = as_text(cells.get("messages")) or None
    turns = list(chat.messages) if chat else []
    ends_with = clean(said(turns[-1])) if turns and turns[-1]["role"] == "assistant" else None
    if question and question not in clean((chat and chat.question) or ""):
        if not turns or (turns[-1]["role"] != "user" and (not answer or answer != ends_with)):
            turns, ends_with = turns + Chat.asking(context, question).messages, None
    elif ends_with and answer and answer != ends_with and not question:
        raise BadCell(
            "its messages end with one answer, and its answer column holds another. If that is "
            "the right answer, add --column gold=NAME; else take one out"
        )
    if ends_with is not None:
        turns, answer = turns[:-1], answer or ends_with
    named = request.get("system")  # Beside a bare question, this may be the name of one.
    is_prompt = chat or (isinstance(named, str) and _SENTENCE.search(named))
    system = parsed(cells.get("system")) or (is_prompt and named)
    if system and turns and not Chat(turns).instructions:
        turns.insert(0, {"role": "system", "content": system})
    whole = Chat.of(turns, request)
    if whole and (chat or system or whole.fields):
        question = clean(whole.question or "") or None if chat else question
        whole = _with_settings(whole, {**row, **request})
        return Case(question, answer, chat=whole, context=context, origin=_origin(cells, request))
    notes = (_NO_CHAT,) if as_list(parsed(cells.get("messages"))) and not chat else ()
    return Case(question, answer, context=context, origin=_origin(cells, request), notes=notes)


def asked_cell(case: Case) -> dict[str, Any]:
    """What a checked log keeps of how we completed a case."""
    own = {"own_answer": _answer_id(case.answer)} if case.own else {}
    origin = {name: list(part) for name, part in case.origin._asdict().items() if part}
    return origin | own | {"draws": case.next_draw}


def as_we_asked(case: Case, cell: Any) -> Case:
    """The case with what `asked_cell` kept of it."""
    if not (asked := as_object(cell)):
        return case
    origin = Origin(*(tuple(map(str, as_list(asked.get(name)) or ())) for name in Origin._fields))
    draws, own = asked.get("draws"), asked.get("own_answer") == _answer_id(case.answer)
    if asked.get("own_answer") and not own:  # they are those of the answer before its edit
        case = replace(case, logprob=None, p_true=None)
    return replace(case, origin=origin, own=own, n_drawn=draws if type(draws) is int else 0)


def _chat_in(cell: Any, row: Mapping[str, Any]) -> tuple[Chat | None, dict[str, Any]]:
    """The messages that a cell holds, and the rest of the request, in the cell or beside it."""
    request = {name: parsed(row.get(name)) for name in (*CHAT_FIELDS, "system")}
    request |= as_object(cell)
    messages = request.get("messages", parsed(cell))
    # OpenAI's other APIs have their own names for these.
    if "model" in request and "messages" not in request:
        messages = request.get("input") or request.get("prompt")
        messages = Chat.asking(messages).messages if isinstance(messages, str) else messages
        request["system"] = request.get("instructions") or request["system"]
    is_text = messages is None or isinstance(messages, str)
    return None if is_text else Chat.of(as_turns(messages), request), request


def thinking(effort: object) -> dict[str, Any]:
    """What a request's `reasoning_effort` sets of a `Sampling`."""
    return {"think": effort != "none" and effort} if effort and isinstance(effort, str) else {}


def _with_settings(chat: Chat, request: Mapping[str, Any]) -> Chat:
    def setting(name: str, kind: Any) -> Any:
        value = request.get(name)
        if not (isinstance(value, str) and value.isspace()):  # which `stop` may well be
            value = numeric(parsed(value)) if kind is Number else as_list(value) or parsed(value)
        return value if isinstance(value, kind) and value != [] else None

    fields = {n: v for n, kind in SETTINGS.items() if (v := setting(n, kind)) is not None}
    limits = (setting(name, Number) or 0 for name in _LIMITS)
    sampling = next(({"max_tokens": int(limit)} for limit in limits if 1 <= limit < math.inf), {})
    effort = request.get("reasoning_effort") or as_object(request.get("reasoning")).get("effort")
    sampling |= thinking(effort)
    return Chat(chat.messages, chat.fields | as_sent(fields), sampling)


def _origin(cells: Mapping[str, Any], request: Mapping[str, Any]) -> Origin:
    reply = as_object(cells.get("answer"))
    names = (
        parsed(cells.get("model")) or request.get("model"),
        ("choices" in reply or "output" in reply) and reply.get("model"),
    )
    return Origin(
        *((name.strip(),) if isinstance(name, str) and name.strip() else () for name in names)
    )


def _answer_id(answer: str | None) -> str:
    return fingerprint(one_line(answer or ""))[:8]
