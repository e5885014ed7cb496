"""One run at a time in a folder. The system frees this lock when its holder dies."""

import fcntl
import logging
import os
from pathlib import Path

from askagain.errors import UserError
from askagain.storage.files import cannot_write


def hold_run_lock(path: Path, wait: bool = False) -> int:
    """Take the lock, and keep it until the file that is returned is closed."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        lock = os.open(path, os.O_RDWR | os.O_CREAT, 0o666)
    except OSError as error:
        raise cannot_write(path, error) from error
    try:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        busy = f"Another run is already working in {path.parent.resolve()}."
        if not wait:
            raise UserError(f"{busy} Wait for it, or stop it.") from None
        logging.getLogger(__name__).warning("%s Waiting, so as not to ask the same twice.", busy)
        fcntl.flock(lock, fcntl.LOCK_EX)
    except OSError as error:
        raise UserError(
            f"{path}: this file system cannot lock files ({error.strerror}). Run in a folder "
            "that can; Lustre needs the `flock` mount option."
        ) from error
    return lock
