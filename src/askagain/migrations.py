"""Turning what earlier releases stored into today's formats. No other module knows of them."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from askagain.config.models import Model
from askagain.config.prompts import Messages, render
from askagain.config.study import Study
from askagain.config.task_file import Generate
from askagain.errors import UserError
from askagain.identity import checksum, fingerprint, reading_key
from askagain.storage.files import PathLike, read_json, write_json
from askagain.storage.journal import Journal, Record, read_journal
from askagain.storage.tables import read_parquet
from askagain.workspace import RESULTS

Readings = Iterator[tuple[str, Record]]

FILTER_FORMAT = 4
ANSWER_FORMAT = 3  # of a catalogue's cached answer


def cached_answers(
    stored: Record, service: str, key_of: Callable[[str], str], folder: PathLike
) -> Record:
    """0.1 asked for titles alone, and left out some 40% of OpenAlex. 0.2 got 50 works at most."""
    if any(answer.get("format", 1) > ANSWER_FORMAT for answer in stored.values()):
        raise UserError(
            f"{folder}: written by a newer askagain. Upgrade to read it, or move the folder away "
            "to search afresh."
        )
    is_openalex = service == "openalex"
    lacks = {"lacks": ["authors", "works"] if is_openalex else ["authors"]}
    answers = {key_of(a["query"]): a | lacks for a in stored.values() if "format" not in a} | stored
    return {
        key: {"overflows": is_openalex and len(answer["records"]) >= 50} | answer
        for key, answer in answers.items()
    }


def journal_readings(study: Study, read: Callable[..., Record]) -> None:
    """Up to 0.2 only the tables held what was read, and Snakemake is about to delete those."""
    for model, task in study.cells:
        if task.generate and not model.items_from:
            table = Path(RESULTS.cell(model.folder, task.name, "items.parquet"))
            _keep(_items(table, task.generate, read), table, model, "generate")
        if task.wrong_answers:
            table, writer = Path(RESULTS.task(task.name, "wrong.parquet")), study.wrong_answers_by
            _keep(_wrong(table, task.wrong_answers.prompt, writer), table, writer, "wrong_answers")


def _keep(readings: Readings, table: Path, model: Model, step: str) -> None:
    """Once, as the table's stamp tells. What is missing or damaged is left to today's reader."""
    path, found = Path(RESULTS.made_from(table.as_posix())), Record()
    with suppress(FileNotFoundError, UserError, AttributeError):
        stamp = read_json(path) if path.exists() else {}
        if stamp.get("format", 1) < 2:
            folder, found = _journal_of(model, table)[1], dict(reversed(list(readings)))
    if found:
        with Journal(folder, f"{step}.migrated") as journal:
            for key, reading in found.items():
                journal.add(key, reading)
        write_json(stamp | {"format": 2}, path)


def _items(table: Path, settings: Generate, read: Callable[..., Record]) -> Readings:
    """The table lacks duplicates and what came after `count`, so today's reader fills those in."""
    with suppress(FileNotFoundError, KeyError, TypeError):
        made_with = read_json(RESULTS.file("provenance.json"))["tasks"][table.parent.name]
        if made_with["generate"]["read"] != settings.read:
            return
    items, rounds = read_parquet(table), read_parquet(table.with_name("generation.parquet"))
    subjects, taken = list(rounds["subject"].repeat(rounds["n_items"])), set[str]()
    if subjects != list(items["subject"][: len(subjects)]):
        return  # someone has replaced one of the two
    in_order, unanswered = items.itertuples(), items[len(subjects) :].set_index("subject")["text"]
    for row in rounds.itertuples():
        taken = taken if row.round or settings.distinct == "task" else set()
        kept = [next(in_order) for _ in range(row.n_items)]
        full, names = kept and kept[-1].position == settings.count, [item.text for item in kept]
        reply = settings.read, row.subject, row.text, row.finish
        today, texts = read(*reply), []
        for text in today["texts"] if row.outcome == "answered" else []:
            if text.casefold() in taken or (full and not names):
                texts.append(text)
            elif names:
                taken.add(names[0].casefold())
                texts.append(names.pop(0))
        texts += names
        taken.update(map(str.casefold, names))
        gist = None if texts else unanswered.get(row.subject, today["gist"])
        yield reading_key(*reply), {"texts": texts, "outcome": row.outcome, "gist": gist}


def _wrong(table: Path, prompt: Messages, model: Model) -> Readings:
    """Of a clue's attempts, the last gave the table's answer and the others were rejected."""
    usage, (digest, folder) = read_json(table.with_name("usage.json")), _journal_of(model, table)
    replies = read_journal(folder) if usage["model"] == model.name else {}
    options = [{k: v for k, v in each.items() if k != "num_ctx"} for each in usage["options"]]
    for clue in read_parquet(table).fillna({"wrong": ""}).itertuples():
        asked = render(prompt, {"subject": clue.subject, "key": clue.answers[0]})
        keys = [fingerprint(digest, asked, o, None, None, n) for n in range(5) for o in options]
        attempts = [(replies[k]["text"], replies[k]["finish"]) for k in keys if k in replies]
        for attempt in attempts:
            key = reading_key(["wrong", *clue.answers], clue.subject, *attempt)
            yield key, {"wrong": clue.wrong if attempt == attempts[-1] else None}


def _journal_of(model: Model, table: Path) -> tuple[str, Path]:
    digest = read_json(RESULTS.weights(model.folder))["digest"]
    return digest, Path(RESULTS.journals, digest[:16], table.parent.name)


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
        "scoring": {"askagain": str(version)},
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
        "scoring": versions,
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
