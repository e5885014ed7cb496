"""Writing a file so that a reader sees all of it or none."""

import filecmp
import json
import logging
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from typing import Any

from askagain.errors import UserError

PathLike = str | os.PathLike[str]

_FORMULA_STARTS = ("=", "+", "-", "@")

log = logging.getLogger(__name__)


def cannot_write(path: PathLike, error: OSError) -> UserError:
    return UserError(
        f"{path}: cannot write ({error.strerror or error}). Free some space or mend the "
        "permissions, then run the same command again; finished work is kept."
    )


def damaged(path: PathLike) -> UserError:
    return UserError(f"{path}: the file is damaged. Delete it and run again.")


@contextmanager
def replacing(path: PathLike) -> Iterator[Path]:
    """Yield a draft to write, which takes the place of `path` once it is whole."""
    final = Path(path)
    draft = final.with_name(f".{final.name}.{os.getpid()}.draft")
    try:
        final.parent.mkdir(parents=True, exist_ok=True)
        yield draft
        draft.replace(final)
    except OSError as error:
        raise cannot_write(final, error) from error
    finally:
        if draft.exists():
            draft.unlink()


@contextmanager
def keeping_the_earlier(path: Path) -> Iterator[Path]:
    """As `replacing`, but a file that differs from the new one is kept, under a numbered name."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".askagain-", dir=path.parent) as folder:
            try:
                yield (draft := Path(folder, path.name))
            except UserError as error:
                raise UserError(str(error).replace(str(draft), str(path))) from None
            if path.exists() and not filecmp.cmp(path, draft, shallow=False):
                names = (path.with_stem(f"{path.stem}.{number}") for number in count(1))
                earlier = path.rename(next(name for name in names if not name.exists()))
                log.warning("The earlier %s is kept as %s", path, earlier)
            draft.replace(path)
    except OSError as error:
        raise cannot_write(path, error) from error


def write_text(text: str, path: PathLike) -> None:
    with replacing(path) as draft:
        draft.write_text(text, encoding="utf-8")


def write_json(value: Any, path: PathLike) -> None:
    write_text(json.dumps(value, indent=2, ensure_ascii=False, allow_nan=False) + "\n", path)


def read_json(path: PathLike) -> Any:
    try:
        return json.loads(Path(path).read_bytes())
    except ValueError as error:
        raise damaged(path) from error


def spreadsheet_text(cell: object) -> object:
    if isinstance(cell, str) and (
        cell.lstrip().startswith(_FORMULA_STARTS) or cell.startswith(("\t", "\r"))
    ):
        return "'" + cell
    return cell
