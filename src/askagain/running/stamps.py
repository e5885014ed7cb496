"""What each output was made from, so that none is taken for current when it is not.

Snakemake goes by dates and by its own folder, and both mislead once files are copied. A stamp
holds a hash of each of a job's settings, and of the content of each file that it read and wrote.
"""

import hashlib
import os
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from pydantic_core import to_jsonable_python

from askagain.bundle import PACKAGE, ROOT
from askagain.config.models import WITH_SECRETS
from askagain.errors import UserError
from askagain.identity import checksum
from askagain.source_code import code_hash, imported_files, with_data
from askagain.storage.files import read_json, write_json
from askagain.workspace import RESULTS

FORMAT = 2

Content = dict[str, Any]  # a file's `sha256`, and the `stat` that it had then


@dataclass(frozen=True)
class Recipe:
    """One job. The param `files` names those of the user's files that it reads."""

    inputs: Sequence[str]
    outputs: Sequence[str]
    params: Mapping[str, Any]

    def is_stale(self) -> bool:
        stamp = self._stamp()
        if stamp.get("format") != FORMAT or stamp.get("settings") != self._settings():
            return True
        if stamp["due"] and stamp["due"] <= time.time():
            return True
        read = stamp["read"]
        # A file that is gone has not changed. If another job needs it, Snakemake makes it again.
        return set(read) != set(self._read()) or any(_differs(f, read[f]) for f in read)

    def edited_outputs(self) -> list[str]:
        """Those that someone has changed since the job wrote them."""
        if "wrote" not in (stamp := self._stamp()):
            # Nothing shows that these are unedited, and a spreadsheet invites it.
            return [file for file in self.outputs if file.endswith(".csv") and Path(file).exists()]
        return [file for file, content in stamp["wrote"].items() if _differs(file, content)]

    def begin(self) -> dict[str, Content]:
        """Void the stamp, and note the inputs as they are before the job reads them."""
        self._path.unlink(missing_ok=True)
        return {file: _content(file) for file in self._read()}

    def finish(self, read: Mapping[str, Content], due: float | None) -> None:
        """`due` is the time from which running the job again could give more."""
        wrote = {file: _content(file) for file in self.outputs}
        stamp = {"settings": self._settings(), "read": read, "wrote": wrote, "due": due}
        write_json({"format": FORMAT, **stamp}, self._path)

    @property
    def _path(self) -> Path:
        return Path(RESULTS.made_from(self.outputs[0]))

    def _stamp(self) -> dict[str, Any]:
        try:
            stamp = read_json(self._path)
        except (OSError, UserError):
            return {}
        return stamp if isinstance(stamp, dict) else {}

    def _read(self) -> list[str]:
        return [*self.inputs, *self.params.get("files", ())]

    def _settings(self) -> dict[str, str]:
        # Hashes alone, since a setting may hold a key.
        settings = to_jsonable_python(self.params, context=WITH_SECRETS)
        return {name: checksum(value) for name, value in settings.items()}


@cache
def code_of(script: str) -> str:
    """A hash of a rule's script and all that it imports, but for the frame around every job."""
    frame = [PACKAGE / "running" / "job.py", PACKAGE / "__init__.py"]
    file = ROOT / "scripts" / f"{script}.py"
    modules = [each for each in imported_files(file, PACKAGE.parent, frame) if each != file]
    return code_hash([file, *with_data(modules)])


def _content(file: str) -> Content:
    stat = _stat(file)
    return {"sha256": _sha256(file, stat), "stat": list(stat)}


def _differs(file: str, content: Content) -> bool:
    stat = _stat(file)
    return bool(stat) and list(stat) != content["stat"] and _sha256(file, stat) != content["sha256"]


def _stat(file: str) -> tuple[int, ...]:
    """Spares reading a large catalogue on every run. No copy can keep the change time."""
    try:
        stat = Path(file).stat()
    except OSError:
        return ()
    return stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns


@cache
def _sha256(file: str, _stat: tuple[int, ...]) -> str | None:
    if not os.access(file, os.R_OK) or not Path(file).is_file():
        return None  # whoever reads it will say why it cannot be read
    with Path(file).open("rb") as content:
        return hashlib.file_digest(content, "sha256").hexdigest()
