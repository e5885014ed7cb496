"""Writing a file so that a reader sees all of it or none."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from askagain.errors import UserError

PathLike = str | os.PathLike[str]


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
