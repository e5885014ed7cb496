"""What the `openai` client sent and got, as a row to check."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from askagain.chat import CHAT_FIELDS, Chat, reply_text
from askagain.config.fields import suggestion
from askagain.config.sampling import Sampling
from askagain.errors import UserError
from askagain.inputs.logs import LogRow, read_log
from askagain.inputs.requests import SETTINGS, thinking
from askagain.plain_data import as_sent, context_text

_SENT_AGAIN = (*CHAT_FIELDS, *SETTINGS)
_SAMPLING = {
    "temperature": "temperature",
    "top_p": "top_p",
    "max_tokens": "max_tokens",
    "max_completion_tokens": "max_tokens",
}
# They say how a reply is delivered, filed or billed, and not what it is likely to say.
_LEFT_OUT = (
    "stream", "stream_options", "n", "seed", "logprobs", "top_logprobs", "prediction", "user",
    "safety_identifier", "moderation", "metadata", "store", "service_tier", "prompt_cache_key",
    "prompt_cache_options", "prompt_cache_retention", "extra_headers", "extra_query", "timeout",
)  # fmt: skip
_REFUSED = {
    **dict.fromkeys(("functions", "function_call"), "Use `tools` and `tool_choice`."),
    **dict.fromkeys(("audio", "modalities"), "Only text is checked, so leave it out."),
}
_KNOWN = (
    *("messages", "model", "context", "reasoning_effort", "extra_body"),
    *(*_SENT_AGAIN, *_SAMPLING, *_LEFT_OUT),
)


def read_call(question: Any, answer: Any, context: Any, keywords: Mapping[str, Any]) -> LogRow:
    request = _request(keywords)
    question, reply = _as_sent(question, "question"), _as_sent(answer, "answer")
    if not isinstance(question, str | None) and not Chat.of(question, {}):
        raise UserError("`question` must be a text, or messages with a `role` and a `content`.")
    if request.pop("messages", question) != question:
        raise UserError("`messages` differs from the first argument. Give the same, or only that.")
    if type(answer).__module__.startswith("openai.") and reply_text(reply) is None:
        raise UserError("`answer` must be a whole chat completion, its message or its text.")
    cells = {"question": question, "answer": reply}
    [row] = read_log([cells | {n: request.get(n) for n in ("model", "temperature")}], labels=False)

    given = {ours: request[theirs] for theirs, ours in _SAMPLING.items() if theirs in request}
    sampling = Sampling.checked(given, "The request").model_dump(exclude_unset=True)
    sampling |= thinking(request.get("reasoning_effort"))
    fields = {name: request[name] for name in _SENT_AGAIN if request.get(name, []) != []}
    fields |= request.get("extra_body", {})
    case = replace(row.case, context=context_text(context))
    if (case.question or case.chat) and (fields or sampling):
        messages = (case.to_ask or Chat.asking(case.question)).messages
        case = replace(case, chat=Chat(messages, fields, sampling))
    return replace(row, case=case)


def _request(keywords: Mapping[str, Any]) -> dict[str, Any]:
    request = {}
    for name, value in keywords.items():
        is_unset = value is None or type(value).__name__ in ("NotGiven", "Omit")
        if name in _LEFT_OUT or (is_unset and name in (*_KNOWN, *_REFUSED)):
            continue
        if name not in _KNOWN:
            advice = _REFUSED.get(name) or suggestion(name, _KNOWN)
            raise UserError(f"`{name}` is no part of a request that can be asked again. {advice}")
        request[name] = _as_sent(value, name)
    for name in ("response_format", "extra_body"):
        if not isinstance(request.get(name, {}), dict):
            raise UserError(f"`{name}` must be a dict, as the client takes it.")
    return request


def _as_sent(value: Any, name: str) -> Any:
    try:
        return as_sent(value)
    except TypeError as error:
        raise UserError(
            f"`{name}` {error}, which is not what a chat request or its reply is made of. Give "
            "texts, lists, dicts or the client's objects; of a stream, the joined text."
        ) from None
