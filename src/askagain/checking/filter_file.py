"""filter.json. The workflow's has the protocol that it is valid for, and a log's its method."""

from dataclasses import dataclass
from typing import Any, Self

import pandas as pd
from pydantic import ValidationError

from askagain.config.protocol import Protocol
from askagain.errors import UserError
from askagain.filtering.fitted import FittedFilter
from askagain.filtering.score_filter import ScoreFilter
from askagain.identity import checksum, fingerprint
from askagain.storage.files import PathLike, read_json, write_json

FORMAT = 3
_OF_A_LOG = "log"


@dataclass(frozen=True)
class FilterFile:
    protocol: Protocol
    items_have_subjects: bool
    fitted: FittedFilter | None  # None: it would keep nothing of any batch

    def write(self, path: PathLike) -> None:
        fitted = self.fitted.to_dict() if self.fitted else None
        stored = {
            "askagain_filter": FORMAT,
            "protocol": self.protocol.model_dump(mode="json"),
            "protocol_checksum": self.protocol.fingerprint,
            "items_have_subjects": self.items_have_subjects,
            "fitted": fitted,
            "fitted_checksum": checksum([fitted, self.items_have_subjects]),
        }
        write_json(stored, path)

    @classmethod
    def of(cls, stored: dict[str, Any], path: PathLike) -> Self:
        try:
            if stored["askagain_filter"] == 1:
                stored = _from_format_1(stored, path)
            if checksum(stored["protocol"]) != stored["protocol_checksum"]:
                raise _changed(path)
            fitted, have_subjects = stored["fitted"], stored["items_have_subjects"]
            if checksum([fitted, have_subjects]) != stored["fitted_checksum"]:
                raise UserError(
                    f"{path}: its fitted part was changed, so its guarantee is void. Restore the "
                    "file, or set `fdr` and `confidence` in the config and run it again."
                )
        except (AttributeError, KeyError, TypeError) as error:
            raise _not_a_filter(path) from error
        protocol = Protocol.checked(stored["protocol"], str(path))
        try:
            return cls(protocol, have_subjects, FittedFilter.from_dict(fitted) if fitted else None)
        except UserError as error:
            raise UserError(f"{path}: {error}") from error


def write_score_filter(fitted: ScoreFilter, path: PathLike) -> None:
    values = fitted.model_dump(mode="json")
    stored = {"askagain_filter": FORMAT, "kind": _OF_A_LOG, "fitted": values}
    write_json(stored | {"fitted_checksum": checksum(values)}, path)


def read_filter(path: PathLike) -> FilterFile | ScoreFilter:
    stored = _read_stored(path)
    if stored.get("kind") != _OF_A_LOG:
        return FilterFile.of(stored, path)
    if checksum(stored.get("fitted")) != stored.get("fitted_checksum"):
        raise UserError(
            f"{path}: its values were changed, so its guarantee is void. Restore the file, or fit "
            "it again with the target that you want."
        )
    try:
        return ScoreFilter.model_validate(stored.get("fitted"))
    except ValidationError as error:
        raise _not_a_filter(path) from error


def have_subjects(items: pd.DataFrame) -> bool:
    """An item that was supplied without a subject is its own."""
    return bool((items["subject"] != items["text"]).any())


def _read_stored(path: PathLike) -> dict[str, Any]:
    try:
        stored: dict[str, Any] = read_json(path)
        newer = stored["askagain_filter"] > FORMAT
    except OSError as error:
        raise UserError(f"{path}: cannot be read ({error.strerror}). Check the path.") from error
    except (UserError, KeyError, TypeError) as error:
        raise _not_a_filter(path) from error
    if newer:
        raise UserError(f"{path}: written by a newer askagain. Upgrade to use it.")
    return stored


def _from_format_1(stored: dict[str, Any], path: PathLike) -> dict[str, Any]:
    """That format checked only the protocol, and did not say which code read the replies."""
    old = stored["protocol"]
    if fingerprint(old) != stored["protocol_checksum"]:
        raise _changed(path)
    roles = [role for role in ("model", "judge") if role in old]
    protocol = {
        **{r: {"name": r, **old[r]["source"], "sampling": old[r]["sampling"]} for r in roles},
        "digests": {role: old[role]["digest"] for role in roles},
        "generate": old["generate"],
        "queries": [
            query["ask"] | query["score"] | {"judge_prompt": (query["judge"] or {}).get("prompt")}
            for query in old["queries"].values()
        ],
    }
    return {
        "protocol": protocol,
        "protocol_checksum": checksum(protocol),
        "items_have_subjects": old["items_have_subjects"],
        "fitted": stored["fitted"],
        "fitted_checksum": checksum([stored["fitted"], old["items_have_subjects"]]),
    }


def _changed(path: PathLike) -> UserError:
    return UserError(
        f"{path}: its prompts or its model were changed, and the guarantee holds only for "
        "those that it was fitted with. Make the change in the config and run it again."
    )


def _not_a_filter(path: PathLike) -> UserError:
    return UserError(
        f"{path}: not a saved filter. Use one from `askagain fit`, or from a run with `fdr` set."
    )
