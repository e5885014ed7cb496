"""Outside data, taken from a mirror folder or a pinned URL and checked against its SHA-256."""

import hashlib
import logging
import os
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import yaml

from askagain.bundle import ROOT
from askagain.errors import UserError
from askagain.storage.files import PathLike, replacing

PINS = ROOT / "data" / "downloads.yaml"
_TIMEOUT_SECONDS = 60
_RETRIES = 2

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Pin:
    url: str
    sha256: str
    size: int
    licence: str

    def matches(self, content: bytes) -> bool:
        return hashlib.sha256(content).hexdigest() == self.sha256


@cache
def pins() -> dict[str, Pin]:
    listed = yaml.safe_load(PINS.read_text(encoding="utf-8"))["files"]
    return {name: Pin(**entry) for name, entry in listed.items()}


def download_problem(name: str, *, mirror: str | None, online: bool) -> str | None:
    """Why `fetch` would fail, as far as can be told without the network."""
    if name not in pins():
        return f"{name}: not a pinned download. Choose one of: {', '.join(pins())}."
    if online or _from_mirror(name, mirror) is not None:
        return None
    return _offline_problem(name, mirror)


def is_pinned(name: str, file: PathLike) -> bool:
    return name in pins() and _content_if_pinned(Path(file), pins()[name]) is not None


def fetch(name: str, destination: PathLike, *, mirror: str | None, online: bool) -> None:
    if is_pinned(name, destination):
        return
    problem = download_problem(name, mirror=mirror, online=online)
    if problem:
        raise UserError(problem)
    content = _from_mirror(name, mirror)
    if content is None:
        if mirror:
            log.warning("%s: no file under %s has its checksum, so it is downloaded", name, mirror)
        content = _from_url(name)
    with replacing(destination) as draft:
        draft.write_bytes(content)


def _from_mirror(name: str, mirror: str | None) -> bytes | None:
    if not mirror:
        return None
    pin, root = pins()[name], Path(mirror).expanduser()
    if (content := _content_if_pinned(root / name, pin)) is not None:
        return content
    visited = set()
    for folder, subfolders, files in os.walk(root, followlinks=True):
        if (real := Path(folder).resolve()) in visited:  # links can form a loop
            subfolders.clear()
            continue
        visited.add(real)
        for file in files:
            if (content := _content_if_pinned(Path(folder, file), pin)) is not None:
                return content
    return None


def _content_if_pinned(path: Path, pin: Pin) -> bytes | None:
    """Only a file of the right size is read, so a mirror may hold any amount of other data."""
    try:
        if path.stat().st_size != pin.size:
            return None
        content = path.read_bytes()
    except OSError:
        return None
    return content if pin.matches(content) else None


def _offline_problem(name: str, mirror: str | None) -> str:
    url = pins()[name].url
    if not mirror:
        return (
            f"{name}: needs a download, but the run is offline. Save {url} in a folder and set "
            "`mirror` to that folder, or go online."
        )
    root = Path(mirror).expanduser()
    if not root.is_dir():
        return f"{name}: the `mirror` folder {mirror} does not exist, and the run is offline."
    if (root / name).is_file():
        return f"{root / name}: wrong checksum, so it was changed or damaged. Save {url} again."
    return (
        f"{name}: no file under {mirror} has its checksum, and the run is offline. "
        f"Save {url} there, unchanged."
    )


def _from_url(name: str) -> bytes:
    import httpx  # a dry run imports this module, and should not pay for a client

    pin = pins()[name]
    by_hand = f"Try again, or save {pin.url} in a folder and set `mirror` to that folder."
    log.info("Downloading %s (licence: %s)", pin.url, pin.licence)
    for retries_left in range(_RETRIES, -1, -1):
        content = b""
        try:
            with httpx.stream(
                "GET", pin.url, follow_redirects=True, timeout=_TIMEOUT_SECONDS
            ) as response:
                if response.status_code != 200:
                    raise UserError(f"{name}: the server said {response.status_code}. {by_hand}")
                for chunk in response.iter_bytes():
                    content += chunk
                    if len(content) > pin.size:
                        break
            break
        except httpx.HTTPError as error:
            if not retries_left:
                raise UserError(f"{name}: the download failed ({error}). {by_hand}") from error
    if not pin.matches(content):
        raise UserError(f"{name}: the download has the wrong checksum and was dropped. {by_hand}")
    return content
