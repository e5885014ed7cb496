import logging
import sys

import pytest

from askagain.cli import main


@pytest.fixture
def askagain(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    for setting in ("handlers", "propagate", "level"):  # so that the command's are undone
        log = logging.getLogger("askagain")
        monkeypatch.setattr(log, setting, getattr(log, setting))

    def run(words):
        monkeypatch.setattr(sys, "argv", ["askagain", *words.split()])
        main()
        return capsys.readouterr().out

    return run
