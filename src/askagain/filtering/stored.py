"""The shape of a fitted filter's JSON. A damaged filter is refused, since it would still run."""

import json
from typing import Any, NoReturn

from askagain.errors import UserError

FORMAT = 1
_OPTIONAL = ("no_promise", "with_logprob")


def _object(**properties: Any) -> dict[str, Any]:
    return {
        "type": "object",
        "properties": properties,
        "required": [name for name in properties if name not in _OPTIONAL],
        "additionalProperties": False,
    }


_NUMBER = {"type": "number"}
_COUNT = {"type": "integer", "minimum": 0}
_SHARE = {"type": "number", "exclusiveMinimum": 0, "exclusiveMaximum": 1}
_SCORE = {"type": ["number", "null"], "minimum": 0, "maximum": 1 + 1e-9}
_QUERY = _object(name={"type": "string"}, form={"enum": ["direct", "indirect"]})
_QUERY["properties"] |= {flag: {"type": "boolean"} for flag in ("support", "stated", "for_default")}
_TERM = _object(
    feature={"type": "string"},
    is_null={"type": "boolean"},
    mean=_NUMBER,
    scale={"type": "number", "exclusiveMinimum": 0},
    weight=_NUMBER,
)
_DETECTOR = _object(intercept=_NUMBER, terms={"type": "array", "items": _TERM})
_CONFORMAL_RULE = _object(
    calibration_scores={"type": "array", "items": _SCORE},
    calibration_grounded={"type": "array", "items": {"type": "boolean"}},
)
_SCHEMA = _object(
    version={"const": FORMAT},
    fdr=_SHARE,
    confidence=_SHARE | {"type": ["number", "null"]},
    seed=_COUNT,
    n_labels=_COUNT,
    queries={"type": "array", "items": _QUERY, "minItems": 1},
    detector=_DETECTOR | {"type": ["object", "null"]},
    rule={"type": "object"},
    no_promise={"type": "string"},
    with_logprob={"type": "boolean"},
) | {
    "if": {"properties": {"confidence": {"type": "null"}}},
    "then": {"properties": {"rule": _CONFORMAL_RULE}},
    "else": {"properties": {"rule": _object(threshold=_SCORE)}},
}


def check_stored(stored: Any) -> None:
    # The workflow's jobs only write filters, and must not pay for this import.
    from jsonschema import Draft202012Validator

    version = stored.get("version") if isinstance(stored, dict) else None
    if isinstance(version, int | float) and version > FORMAT:
        raise UserError("The filter was saved by a newer askagain. Upgrade askagain to use it.")
    try:
        json.dumps(stored, allow_nan=False)
    except (TypeError, ValueError):
        _refuse("it holds NaN, infinity or something that is not JSON")
    for error in Draft202012Validator(_SCHEMA).iter_errors(stored):
        place = ".".join(map(str, error.absolute_path)) or "the top level"
        _refuse(f"at {place}, {error.message[-120:]}")
    rule = stored["rule"]
    if len(rule.get("calibration_scores", ())) != len(rule.get("calibration_grounded", ())):
        _refuse("at rule, the calibration scores and labels differ in number")


def _refuse(problem: str) -> NoReturn:
    raise UserError(f"The filter is damaged ({problem}). Run the workflow again to write it anew.")
