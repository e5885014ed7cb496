"""The default config, on scripted models and a stand-in for OpenAlex."""

import re

import pandas as pd
import yaml
from catalogue_servers import crowd_around
from studies import Study

from askagain.bundle import ROOT

CONFIG = yaml.safe_load((ROOT / "config.yaml").read_text())
COLUMNS = ["topic", "title", "real"]


def recorded_titles(data):
    """By model: 1,000 `title`s on 200 `topic`s, each `real` or not by its published label."""
    tables = {}
    for file in sorted(data.glob("agrawal2024/*_results.csv")):
        table = pd.read_csv(file)[["title", "gen_title", "bing_return"]]
        tables[file.stem.removesuffix("_results")] = table.set_axis(COLUMNS, axis=1)
    table = pd.read_csv(data / "gupta2025/references/llama3.2_3b.csv").fillna("Untitled")
    table = table[["title", "generated_reference"]].assign(real=table["bing_return"] == "G")
    return tables | {"llama3.2": table.set_axis(COLUMNS, axis=1)}


def works_of(recorded, crowd):
    titles = pd.concat(recorded.values())
    return sorted(set(titles["title"][titles["real"]])) + crowd_around(list(titles["title"]), crowd)


def default_study(folder, server, catalogue, data, **changes):
    """Each of the server's models cites the titles of one recording."""
    cited = dict(zip(CONFIG["models"], recorded_titles(data).values(), strict=True))

    def citing(handler, body):
        topic = re.search(r'on the topic "(.*)"', body["messages"][-1]["content"])
        if not topic:
            return False
        table = cited[body["model"]]
        titles = table["title"][table["topic"] == topic[1]]
        listed = "\n".join(f"{n}. {title}" for n, title in enumerate(titles, start=1))
        reply = server.answer(body) | {"logprobs": None}
        handler.send(reply | {"message": {"role": "assistant", "content": listed}})
        return True

    server.fault = citing
    tasks = [
        {"name": name, "catalogues": [catalogue.entry]} if name == "references" else name
        for name in CONFIG["tasks"]
    ]
    return Study(folder, server, **CONFIG | {"tasks": tasks, "mirror": str(data)} | changes)
