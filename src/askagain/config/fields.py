"""The base of all settings, the kinds of value that they hold, and the errors that they give."""

import json
from collections.abc import Callable, Iterable, Mapping
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    WrapValidator,
    model_validator,
)
from pydantic_core import ErrorDetails, PydanticCustomError

from askagain.errors import UserError
from askagain.identity import whole_as_int

_PLAIN_HINTS = {
    "dict_type": "a mapping",
    "model_type": "a mapping",
    "tuple_type": "a list",
    "string_type": "text",
}


class Settings(BaseModel):
    # A job gets its settings ready made, and should not pay for building their validators.
    model_config = ConfigDict(
        frozen=True, extra="forbid", allow_inf_nan=False, serialize_by_alias=True, defer_build=True
    )

    @classmethod
    def checked(cls, document: object, origin: str) -> Self:
        """Raise a UserError with one line for each fault. Values are left out: one may be a key."""
        try:
            return cls.model_validate(document)
        except ValidationError as failure:
            lines = dict.fromkeys(f"{origin}: {_explain(e, document)}" for e in failure.errors())
            raise UserError("\n".join(lines)) from None

    def but(self, **changes: object) -> Self:
        return self.model_copy(update=changes)

    def overlaid(self, other: Self) -> Self:
        """These settings, with those that were written in `other` in their place."""
        return self.but(**{name: getattr(other, name) for name in other.model_fields_set})

    @model_validator(mode="before")
    @classmethod
    def _only_known_keys(cls, given: Any) -> Any:
        # Checked first, since a misspelt key is also a missing one, and the former says all.
        known = [field.alias or name for name, field in cls.model_fields.items()]
        for key in given if isinstance(given, Mapping) else ():
            if key not in known:
                context = {"key": str(key), "advice": suggestion(key, known)}
                raise PydanticCustomError("unknown_key", "unknown key", context)
        return given


def suggestion(word: object, choices: Iterable[str]) -> str:
    names = sorted(choices)
    close = get_close_matches(str(word), names, n=1)
    return f"Did you mean `{close[0]}`?" if close else f"Choose from: {', '.join(names)}."


def must_be(hint: str) -> WrapValidator:
    """What a user is told when the value itself, rather than a part of it, does not fit."""

    def check(value: object, validate: Callable[[object], object]) -> object:
        try:
            return validate(value)
        except ValidationError as failure:
            if all(_path(e, value) or e["type"] == "unknown_key" for e in failure.errors()):
                raise
            raise PydanticCustomError("must_be", "{hint}", {"hint": hint}) from None

    return WrapValidator(check)


def only_if(test: Callable[[Any], object], when: Callable[..., object] = AfterValidator) -> object:
    """Refuse a value that fails `test`. The `must_be` that follows says what is wanted."""

    def check(value: object) -> object:
        if not test(value):
            raise ValueError("refused")
        return value

    return when(check)


def _path(error: ErrorDetails, given: Any) -> list[str | int]:
    """Where the fault is, without the steps that are pydantic's names for the kinds of a union."""
    path = []
    for step in error["loc"]:
        parts = dict(enumerate(given)) if isinstance(given, list | tuple) else given
        if isinstance(parts, Mapping) and step in parts:
            path.append(step)
            given = parts[step]
    return [*path, error["loc"][-1]] if error["type"] == "missing" else path


def _explain(error: ErrorDetails, document: object) -> str:
    path, context = _path(error, document), error.get("ctx", {})
    if error["type"] == "unknown_key":
        return f"unknown key `{_place([*path, context['key']])}`. {context['advice']}"
    if error["type"] == "missing":
        return f"`{_place(path)}` is missing. Add it."
    if error["type"] == "literal_error":
        return f"`{_place(path)}` must be one of {context['expected']}.".replace("'", "")
    hint = context.get("hint") or _PLAIN_HINTS.get(error["type"])
    return f"`{_place(path)}` must be {hint}." if hint else f"`{_place(path)}`: {error['msg']}."


def _place(path: list[str | int]) -> str:
    steps = (f"[{step}]" if isinstance(step, int) else f".{step}" for step in path)
    return repr("".join(steps).removeprefix("."))[1:-1]


def _as_json(value: dict[Any, Any]) -> dict[Any, Any]:
    try:
        json.dumps(value, allow_nan=False, sort_keys=True)
    except (TypeError, ValueError, RecursionError):
        raise ValueError("not JSON") from None
    return value


def _expanded(path: str) -> str:
    try:
        return str(Path(path).expanduser())
    except RuntimeError:  # a name that merely begins with ~
        return path


Flag = Annotated[bool, Field(strict=True), must_be("true or false")]
Text = Annotated[
    str,
    Field(strict=True, min_length=1),
    BeforeValidator(lambda given: getattr(given, "spelt", given)),
    must_be("text (put a number or yes/no in quotes)"),
]
File = Annotated[Text, AfterValidator(_expanded)]
_Whole = Annotated[int, Field(strict=True)]
_OR_AS_FLOAT = BeforeValidator(whole_as_int)  # 200.0 stands for 200
Count = Annotated[_Whole, Field(ge=1), must_be("a whole number, 1 or more"), _OR_AS_FLOAT]
Natural = Annotated[_Whole, Field(ge=0), must_be("a whole number, 0 or more"), _OR_AS_FLOAT]
Seed = Annotated[
    _Whole, Field(ge=0, lt=2**31), must_be("a whole number from 0 to 2147483647"), _OR_AS_FLOAT
]
Positive = Annotated[float, Field(strict=True, gt=0), must_be("a number above 0")]
Share = Annotated[float, Field(strict=True, gt=0, lt=1), must_be("a number between 0 and 1")]
Json = Annotated[
    dict[Any, Any],
    AfterValidator(_as_json),
    must_be("a mapping that JSON can hold (put a date in quotes, and use no .nan or .inf)"),
]
ADDRESS = r"(\[[0-9a-fA-F:]+\]|[\w.-]+)(:\d{1,5})?(/[^@?\s]*)?$"
Url = Annotated[
    str,
    Field(strict=True, pattern=f"^(https?://)?{ADDRESS}"),
    must_be("an address such as http://127.0.0.1:11434, with no password or key in it"),
]
Variable = Annotated[
    str,
    Field(strict=True, pattern="^[A-Z_][A-Z0-9_]*$"),
    must_be("the upper-case name of an environment variable, not the key itself"),
]
