"""How many searches of a stand-in for OpenAlex the recordings' titles take.

python -m benchmarks.speed.searches titles [--crowd N]   # in batches, against one by one
python -m benchmarks.speed.searches grid [--crowd N]     # the default study, on scripted models
"""

import argparse
import tempfile
import time
from collections.abc import Iterable
from pathlib import Path
from unittest.mock import patch

import pandas as pd
from catalogue_servers import CatalogueServer
from default_grid import CONFIG, default_study, recorded_titles, works_of
from labelled_titles import label_titles
from scripted_server import ScriptedServer

from askagain.inputs.downloads import pins
from benchmarks.data import FOLDER, public

A_DAY_WITH_A_KEY = 1000


@patch("askagain.labelling.catalogues.client.time.sleep", lambda _: None)
def titles(catalogue: CatalogueServer, folder: Path) -> None:
    def labelled(titles: Iterable[str], singly: bool = False) -> tuple[pd.Series, int]:
        catalogue.queries.clear()
        cache = Path(tempfile.mkdtemp(dir=folder))
        labels = label_titles(titles, catalogue.entry, cache, singly=singly)["label"]
        return labels, len(catalogue.queries)

    labelled(["Machine Learning"])
    print(f'"Machine Learning" finds {catalogue.counts[0]:,} works')
    for model, table in recorded_titles(FOLDER).items():
        expected, singles = labelled(table["title"], singly=True)
        print(f"{model}: {singles} searches one by one")
        for how, misreading in ("in batches", None), ("where OR is ignored", "ignores OR"):
            catalogue.misreads = misreading
            labels, searches = labelled(table["title"])
            print(f"  {searches} {how}; {(labels != expected).sum()} labels differ")


def grid(catalogue: CatalogueServer, folder: Path) -> None:
    catalogue.budget, started = A_DAY_WITH_A_KEY, time.monotonic()
    with ScriptedServer(models=CONFIG["models"], record=False) as server:
        study = default_study(folder, server, catalogue, FOLDER)
        study.configure(server={"url": server.url, "loaded_models": 4, "parallel": 2})
        print(study.start("--cores", "4").communicate()[0][-3000:])
    labels = list(map(pd.read_parquet, study.results.glob("*/references/labels.parquet")))
    print(
        f"{server.n_chats:,} calls and {len(catalogue.queries)} searches in "
        f"{(time.monotonic() - started) / 60:.0f} min; {sum(map(len, labels)):,} titles, of which "
        f"{sum((one['label'] == 'unknown').sum() for one in labels)} are unknown; "
        f"a report of {(study.results / 'report.html').stat().st_size / 1e6:.0f} MB"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["titles", "grid"])
    parser.add_argument("--crowd", type=int, default=10_000, help="made-up works beside the real")
    parser.add_argument("--longest-url", type=int, default=CatalogueServer.longest_url)
    arguments = parser.parse_args()
    for name in pins():
        public(name)
    works = works_of(recorded_titles(FOLDER), arguments.crowd)
    with CatalogueServer("openalex", works) as stand_in, tempfile.TemporaryDirectory() as scratch:
        stand_in.longest_url = arguments.longest_url
        (titles if arguments.what == "titles" else grid)(stand_in, Path(scratch))
