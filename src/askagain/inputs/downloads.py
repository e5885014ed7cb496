"""Outside data, taken from a mirror folder or a pinned URL and checked against its SHA-256."""

import hashlib
import logging
import os
import shutil
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple

import yaml

from askagain.bundle import ROOT
from askagain.errors import UserError
from askagain.storage.files import PathLike, replacing

PINS = ROOT / "data" / "downloads.yaml"
_TIMEOUT_S = 60
_RETRIES = 2

log = logging.getLogger(__name__)


class Pin(NamedTuple):
    url: str
    sha256: str
    size: int
    licence: str


@cache
def pins() -> dict[str, Pin]:
    listed = yaml.safe_load(PINS.read_text(encoding="utf-8"))["files"]
    return {name: Pin(**entry) for name, entry in listed.items()}


def download_problem(name: str, *, mirror: str | None, online: bool) -> str | None:
    """Why `fetch` would fail, as far as can be told without the network."""
    if name not in pins():
        return f"{name}: not a pinned download. Choose one of: {', '.join(pins())}."
    if online or _in_mirror(name, mirror):
        return None
    url, root = pins()[name].url, Path(mirror or "").expanduser()
    if not mirror:
        return (
            f"{name}: needs a download, but the run is offline. Save {url} in a folder and set "
            "`mirror` to that folder, or go online."
        )
    if not root.is_dir():
        return f"{name}: the `mirror` folder {mirror} does not exist, and the run is offline."
    if (root / name).is_file():
        return f"{root / name}: wrong checksum, so it was changed or damaged. Save {url} again."
    return (
        f"{name}: no file under {mirror} has its checksum, and the run is offline. "
        f"Save {url} there, unchanged."
    )


def is_pinned(name: str, file: PathLike) -> bool:
    """Only a file of the right size is read, so a mirror may hold any amount of other data."""
    with suppress(OSError):
        if (pin := pins().get(name)) and Path(file).stat().st_size == pin.size:
            return hashlib.sha256(Path(file).read_bytes()).hexdigest() == pin.sha256
    return False


def fetch(name: str, destination: PathLike, *, mirror: str | None, online: bool) -> None:
    if is_pinned(name, destination):
        return
    if problem := download_problem(name, mirror=mirror, online=online):
        raise UserError(problem)
    with replacing(destination) as draft:
        if found := _in_mirror(name, mirror):
            shutil.copyfile(found, draft)
            return
        if mirror:
            log.warning("%s: no file under %s has its checksum, so it is downloaded", name, mirror)
        _download(name, draft)


def _in_mirror(name: str, mirror: str | None) -> Path | None:
    if not mirror:
        return None
    visited = set()
    for folder, subfolders, files in os.walk(Path(mirror).expanduser(), followlinks=True):
        if (real := Path(folder).resolve()) in visited:  # links can form a loop
            subfolders.clear()
        visited.add(real)
        for file in (name, *files):  # its usual place first, which spares the search
            if is_pinned(name, real / file):
                return real / file
    return None


def _download(name: str, draft: Path) -> None:
    import httpx  # a dry run imports this module, and should not pay for a client

    from askagain.inputs.network import http_client

    pin = pins()[name]
    by_hand = f"Try again, or save {pin.url} in a folder and set `mirror` to that folder."
    log.info("Downloading %s (licence: %s)", pin.url, pin.licence)
    for retries_left in range(_RETRIES, -1, -1):
        try:
            with (
                http_client(pin.url, _TIMEOUT_S) as http,
                http.stream("GET", pin.url, follow_redirects=True) as got,
            ):
                if got.status_code != 200:
                    raise UserError(f"{name}: the server said {got.status_code}. {by_hand}")
                draft.write_bytes(next(got.iter_bytes(pin.size + 1), b""))  # and no more than that
            break
        except httpx.HTTPError as error:
            if not retries_left:
                raise UserError(f"{name}: the download failed ({error}). {by_hand}") from error
    if not is_pinned(name, draft):
        raise UserError(f"{name}: the download has the wrong checksum and was dropped. {by_hand}")
