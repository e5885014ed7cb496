import re
from typing import Any

from askagain.errors import UserError
from askagain.identity import checksum, fingerprint
from askagain.storage.files import PathLike

FILTER_FORMAT = 4

# A version of the scoring that is known to score as 0.2.0 did, by that release's names for it.
_AS_RELEASED = dict.fromkeys((1, 1001, "1d0b1e222620de20"), "SCORING")


def current_filter(stored: dict[str, Any], path: PathLike) -> dict[str, Any]:
    """The values of a filter's file, if they are those that were fitted."""
    version, fitted = stored["askagain_filter"], stored["fitted"]
    if version > FILTER_FORMAT:
        raise UserError(f"{path}: written by a newer askagain. Upgrade to use it.")
    protocol, covered = stored.get("protocol", {}), fitted
    if version == 3 and protocol:
        covered = [fitted, stored["items_have_subjects"]]
    of_protocol = (fingerprint if version == 1 else checksum)(protocol)
    edited = of_protocol != stored.get("protocol_checksum", of_protocol)
    if edited or (version > 1 and checksum(covered) != stored["fitted_checksum"]):
        raise UserError(
            f"{path}: its values were changed, so its guarantee is void. Restore the file, or fit "
            "it again with the settings that you want."
        )
    if version == FILTER_FORMAT:
        return fitted
    if version == 1:
        return _studys_filter(fitted, _first_protocol(protocol), protocol["items_have_subjects"])
    if version != 3:
        raise ValueError("never released")
    if protocol:
        return _studys_filter(fitted, protocol, stored["items_have_subjects"])
    return _logs_filter(fitted)


def _logs_filter(old: dict[str, Any]) -> dict[str, Any]:
    method, kept = dict(old["method"]), ("confidence", "n_labels", "n_correct", "curve", "targets")
    name, version = method.pop("name"), method.pop("version")
    signals = ["support"] * bool(method["n_samples"]) + re.findall(r"\+(logprob|p_true)", name)
    graded = any(code == "graded" for code, _ in old["notes"])
    basis = {
        "method": method | {"base": name.partition("+logprob")[0], "signals": signals},
        "scoring": {"askagain": _AS_RELEASED.get(version, "")},
        "labels": "our grader's labels" if graded else "your labels",
        "refit": f"`askagain fit LOG --fdr {old['fdr']} --confidence {old['confidence']}`",
    }
    # It kept only how many reach each threshold, and any promise took 40 subjects or more.
    reached = [(one["threshold"], one["kept"]) for one in old["targets"] if one["kept"]]
    return {name: old[name] for name in (*kept, "notes")} | {
        "basis": basis,
        "rule": next(target for target in old["targets"] if target["fdr"] == old["fdr"]),
        "reference": {"reached": reached, "n": min(old["n_labels"], 40)},
    }


def _studys_filter(old: Any, protocol: dict[str, Any], have_subjects: bool) -> dict[str, Any]:
    protocol = dict(protocol)
    digests, versions = protocol.pop("digests"), protocol.pop("versions", {})
    signals = ["support"] * any(query.get("support") for query in protocol["queries"])
    if old and old.get("with_logprob"):
        asked = not old["detector"] and any(q["form"] == "direct" for q in old["queries"])
        signals += ["logprob"] + ["p_true"] * asked
    basis = {
        "method": {"base": "its study's", "n_samples": 0, "signals": signals or ["support"]},
        "scoring": {name: _AS_RELEASED.get(version, version) for name, version in versions.items()},
        "labels": "its study's labels",
        "refit": "`snakemake` in its study",
        "origin": {"weights": list(digests.values())},
        "protocol": protocol,
        "items_have_subjects": have_subjects,
    }
    if not old:
        notes = [("few_labels", "It keeps nothing. See the note in verdicts.csv beside it.")]
        return {
            "basis": basis,
            "rule": {"fdr": 0},
            "confidence": None,
            "n_labels": 0,
            "notes": notes,
        }
    rule = {name.removeprefix("calibration_"): value for name, value in old["rule"].items()}
    return {name: old[name] for name in ("detector", "confidence", "seed", "n_labels")} | {
        "basis": basis,
        "rule": rule | {"fdr": old["fdr"]},
        "notes": [("no_promise", old["no_promise"])] if "no_promise" in old else [],
    }


def _first_protocol(old: dict[str, Any]) -> dict[str, Any]:
    roles = [role for role in ("model", "judge") if role in old]
    return {
        **{r: {"name": r, **old[r]["source"], "sampling": old[r]["sampling"]} for r in roles},
        "digests": {role: old[role]["digest"] for role in roles},
        "generate": old["generate"],
        "queries": [
            query["ask"] | query["score"] | {"judge_prompt": (query["judge"] or {}).get("prompt")}
            for query in old["queries"].values()
        ],
    }
