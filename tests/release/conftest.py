import hashlib
import json
import re
import tarfile
from types import SimpleNamespace

import pytest
from catalogue_servers import CatalogueServer
from release import format_2
from release.released import ARCHIVE, HERE, TAGS, write_settings
from scripted_server import ScriptedServer


def unpack(folder, path=ARCHIVE):
    with tarfile.open(path) as archive:
        archive.extractall(folder, filter="data")
    return folder / "study"


def cache_of(folder, url):
    """Where the release keeps a catalogue's answers, which goes by its address."""
    digest = hashlib.sha256(json.dumps([url]).encode()).hexdigest()
    return folder / "results/cache/catalogues" / f"openalex-{digest[:8]}"


def served(folder):
    """The stored study, moved to new servers that count what they are asked."""
    with ScriptedServer(models=TAGS) as chat, CatalogueServer("openalex") as catalogue:
        old_url = re.search(r"http://[\d.:]+", (folder / "refs.yaml").read_text())[0]
        cache_of(folder, old_url).rename(cache_of(folder, catalogue.url))
        write_settings(folder, chat, catalogue)
        yield SimpleNamespace(folder=folder, chat=chat, catalogue=catalogue)


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    """The study's folder as the release left it. Not to be changed."""
    return unpack(tmp_path_factory.mktemp("stored"))


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    yield from served(unpack(tmp_path_factory.mktemp("study")))


def served_2(root):
    """`folder` is the study, and `recording` the one beside it."""
    folder = unpack(root, format_2.ARCHIVE)
    with (
        ScriptedServer(format_2.chatty, models=TAGS) as chat,
        CatalogueServer("openalex") as catalogue,
    ):
        [cache] = folder.glob("results/cache/catalogues/openalex-*")
        cache.rename(cache_of(folder, catalogue.url))
        write_settings(root, chat, catalogue, HERE / "format_2_settings")
        yield SimpleNamespace(
            folder=folder, recording=root / "recording", chat=chat, catalogue=catalogue
        )


@pytest.fixture(scope="module")
def stored_2(tmp_path_factory):
    """The study's folder as release 81c1dbd left it, beside `recording`. Not to be changed."""
    return unpack(tmp_path_factory.mktemp("stored_2"), format_2.ARCHIVE)


@pytest.fixture(scope="module")
def study_2(tmp_path_factory):
    yield from served_2(tmp_path_factory.mktemp("study_2"))
