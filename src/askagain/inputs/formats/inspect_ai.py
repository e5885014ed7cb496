"""Inspect's logs, as `.json` or `.eval`. The epochs of an id are its answer and its samples."""

import json
import re
import sys
import zlib
from collections.abc import Iterator, Mapping
from decimal import Decimal
from typing import Any

from askagain.chat import said
from askagain.errors import UserError, in_short
from askagain.inputs import limits
from askagain.inputs.cells import as_object, as_objects
from askagain.inputs.formats.entries import Entry, Rows
from askagain.inputs.replies import tool_call
from askagain.inputs.text import first_bytes
from askagain.storage.files import PathLike

ROW, SUFFIX = "a sample of Inspect's", ".eval"

_MEMBER = re.compile(r"samples/(.+)_epoch_(\d+)\.json", re.DOTALL)
_GRADES = {"C": True, "I": False, "P": False, "N": False}  # partly right, and no answer


def fits(row: Mapping[str, Any]) -> bool:
    has_ids = type(row.get("epoch")) is int and isinstance(row.get("id"), int | str)
    return has_ids and "input" in row and isinstance(row.get("output"), Mapping)


def entries(name: str, rows: Rows) -> Iterator[Entry]:
    for place, row in rows:
        output, error = row["output"], as_object(row.get("error")).get("message")
        choices = as_objects(output.get("choices"))
        texts = [said(_turn(as_object(choice.get("message")))) for choice in choices]
        # An agent's answer is what it submitted, which its last message may not hold.
        texts[:1] = [output.get("completion") or text for text in texts[:1]]
        turns = list(map(_turn, as_objects(row.get("messages")) or as_objects(row["input"])))
        last = max((at for at, t in enumerate(turns) if t["role"] != "tool"), default=0)
        turns = turns[:last] if turns and turns[last]["role"] == "assistant" else turns
        asked = [said(turn) for turn in turns if turn["role"] == "user"] or [row["input"]]
        columns = {"id": row["id"], "epoch": row["epoch"], "question": asked[-1], "messages": turns}
        columns |= {key: row[key] for key in ("target", "metadata") if row.get(key)}
        columns |= {"model": output.get("model")} | ({"error": error} if error else {})
        if choices and (tokens := as_objects(as_object(choices[0].get("logprobs")).get("content"))):
            columns["token_logprobs"] = [token.get("logprob") for token in tokens]
        scores = {k: as_object(v).get("value") for k, v in as_object(row.get("scores")).items()}
        calls = [event for event in as_objects(row.get("events")) if event.get("event") == "model"]
        yield Entry(
            place,
            row["id"],
            row["epoch"],
            columns,
            {(row["epoch"], n): text for n, text in enumerate(texts) if not error},
            {key: _GRADES.get(str(value), value) for key, value in scores.items() if not error},
            # Later calls may be a grader's.
            greedy=bool(calls) and as_object(calls[0].get("config")).get("temperature") == 0,
        )


def archived_rows(path: PathLike) -> Rows:
    """The samples of an `.eval` file, in the order that they have in `.json`."""
    if sys.version_info >= (3, 14):
        import zipfile

        from compression.zstd import ZstdError
    else:
        from backports.zstd import ZstdError, zipfile

    first_bytes(path)
    try:
        with zipfile.ZipFile(path) as archive:
            size = sum(member.file_size for member in archive.infolist())
            limits.check_unpacked(path, size, limits.MAX_TEXT_CHARACTERS)
            # A sample that was tried again stands twice, and the name opens the later one.
            members = filter(None, map(_MEMBER.fullmatch, set(archive.namelist())))
            for member in sorted(members, key=lambda found: (int(found[2]), found[1].zfill(20))):
                place = f"sample {member[1]}, epoch {member[2]}"
                if archive.getinfo(member[0]).file_size > limits.MAX_UNPACKED_BYTES:
                    raise UserError(f"{path}, {place}: {limits.LONG_ROW}.")
                yield place, as_object(json.loads(archive.read(member[0]), parse_float=Decimal))
    except (zipfile.BadZipFile, ZstdError, zlib.error, EOFError, ValueError, RuntimeError) as error:
        raise UserError(
            f"{path}: a damaged log, or none of Inspect's ({in_short(error)}). Copy it again, once "
            "its run has ended."
        ) from error


def _turn(message: Mapping[str, Any]) -> dict[str, Any]:
    """In OpenAI's form, without Inspect's records and the model's reasoning."""
    turn = {"role": message.get("role"), "content": message.get("content")}
    if parts := as_objects(turn["content"]):
        parts = [part for part in parts if part.get("type") != "reasoning"]
        is_text = all(part.get("type") == "text" for part in parts)
        turn["content"] = said({"content": parts}) if is_text else parts
    if calls := list(map(tool_call, as_objects(message.get("tool_calls")))):
        turn["tool_calls"] = calls
    return turn | {key: message[key] for key in ("tool_call_id",) if message.get(key)}
