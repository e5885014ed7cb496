"""Fetching a model's files from Hugging Face, or from a mirror that HF_ENDPOINT names."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

_NEVER_LOADED = ["*/*", "*_results.json", "trainer_state.json"]
_DOWNLOADS_AT_ONCE = 8


def download(name: str, revision: str | None, patterns: Sequence[str]) -> Path:
    """The folder, in the hub's cache, with those of the model's files that match.

    They are asked for by name. A mirror may lack the listing that `snapshot_download` needs,
    and the logs of the model's training.
    """
    from huggingface_hub import hf_hub_download, model_info, snapshot_download
    from huggingface_hub.utils import disable_progress_bars, filter_repo_objects

    disable_progress_bars()
    allowed = list(patterns)
    try:
        listed = [file.rfilename for file in model_info(name, revision=revision).siblings or []]
    except Exception:  # the hub passes on those of its HTTP library
        listed = []
    files = list(filter_repo_objects(listed, allow_patterns=allowed, ignore_patterns=_NEVER_LOADED))
    if not files:
        # Offline this finds an earlier download. Otherwise it says what is wrong.
        cached = snapshot_download(
            name, revision=revision, allow_patterns=allowed, ignore_patterns=_NEVER_LOADED
        )
        return Path(str(cached))
    folder = Path(hf_hub_download(name, files[0], revision=revision)).parent
    # The folder is named after its commit, so no file comes from a later one.
    with ThreadPoolExecutor(_DOWNLOADS_AT_ONCE) as pool:
        list(pool.map(lambda file: hf_hub_download(name, file, revision=folder.name), files))
    return folder
