"""What a config still needs in calls, hours, money and searches, found by rehearsing it."""

import logging
from collections import defaultdict
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from askagain import progress
from askagain.asking.keys import probe_values
from askagain.asking.rehearsal import Cost, Rehearsals
from askagain.config.access import Access
from askagain.config.labelling import ServiceCatalogue
from askagain.config.models import Model
from askagain.config.study import Study
from askagain.config.tasks import Task
from askagain.identity import item_id
from askagain.inputs.sources import items_to_ask, load_supplied
from askagain.labelling.catalogues.records import Lookup
from askagain.labelling.catalogues.remote import RemoteCatalogue
from askagain.labelling.references import references_of
from askagain.notes import counted
from askagain.pipeline import Pipeline
from askagain.running import paths
from askagain.running.weight_records import digest_at_hand
from askagain.serving.budget import money
from askagain.storage.tables import read_parquet, subject_keys
from askagain.workspace import RESULTS

_ANSWERS_A_DOUBT = 30
_ITEMS_REHEARSED, _ITEMS_FOR_A_COUNT = 25, 4
_HEADINGS = {True: "Still to ask, estimated from a few replies:", False: "Still to ask, about:"}
_WHOLE = "{:,.0f}".format
_LAYOUT = {"calls": _WHOLE, "tokens": _WHOLE, "hours": "{:.2f}".format, "money": money}
_GUESSED = """\
Where there was no reply to go by, each sample counts as one call that fills its token limit.
That is too much for most models, and too little for one that thinks or talks before its verdict."""
_TO_PAY = "To time a few, add `--config plan_may_pay=true`."
_TO_FETCH = "For the hours, run `snakemake prepare` and then `snakemake plan` again."

# By the names of the model that gives them and of the task.
Items = dict[tuple[str, str], pd.DataFrame]


class Rehearsed(NamedTuple):
    costs: pd.DataFrame  # by model and task, with a last row for the total
    items: Items
    failures: dict[str, str]  # why a model could not be timed

    @property
    def calls(self) -> int:
        return int(self.costs["calls"].iloc[-1])


def plan(study: Study, access: Access, may_call: bool = True) -> Iterator[str]:
    """Paragraphs, those that need no model first. The run does not repeat the timed calls."""
    # These would report on made-up replies.
    for name in ("askagain.asking", "askagain.progress"):
        logging.getLogger(name).setLevel(logging.ERROR)
    progress.watchers.clear()
    if not (models := study.models_in_use):
        yield "Nothing to ask: every model is a recording."
        return
    digests = {model.name: digest_at_hand(model, access.url) for model in models}
    found = _rehearsed(study, access, digests)
    if may_call:
        verb = "is" if found.calls == 1 else "are"
        yield f"About {counted(found.calls, 'call')} {verb} still to be made."
    yield from _searches(study, found.items, access.online)
    other = study.with_preset("recommended")
    if found.calls and other.tasks != study.tasks:
        calls = _rehearsed(other, access, digests).calls
        if (saved := 1 - calls / found.calls) > 0:
            yield f"With `preset: recommended`, about {calls:,} calls would do: {saved:.0%} fewer."

    priced = [model.name for model in models if model.costs_money]
    unpaid = [] if study.settings.plan_may_pay else priced
    timed = [name for name, digest in digests.items() if digest and name not in unpaid]
    if may_call and timed and found.calls:
        yield f"Timing {', '.join(timed)}, for at most a minute each."
        found = _rehearsed(study, access, digests, timed)
    shown = ["calls", "tokens", *["hours"] * may_call, *["money"] * bool(priced)]
    table = found.costs[shown].reset_index().to_string(index=False, formatters=_LAYOUT, na_rep="?")
    yield f"\n{_HEADINGS[may_call and bool(timed)]}\n\n{table}\n"
    if found.costs["guessed"].any():
        yield _GUESSED
    if may_call and unpaid:
        yield f"Not called, since calls cost money: {', '.join(unpaid)}. {_TO_PAY}"
    if may_call and (absent := [name for name, digest in digests.items() if not digest]):
        yield f"Not timed, since no server has them yet: {', '.join(absent)}. {_TO_FETCH}"
    for name, failure in found.failures.items():
        yield f"The timing of {name} was cut short: {failure}"


def _rehearsed(
    study: Study, access: Access, digests: dict[str, str], timed: Collection[str] = ()
) -> Rehearsed:
    # With no reply and no price to go by, each item takes the same calls, and a few tell as much.
    begun = {name for name, digest in digests.items() if _has_journal(digest)} | set(timed)
    only_counted = {m.name for m in study.models_in_use if not (m.name in begun or m.costs_money)}
    with Rehearsals(access, digests, RESULTS.journals, "plan", timed=timed) as rehearsals:
        items = _rehearse(study, rehearsals, only_counted)
    rows = [{"model": m, "task": task, **cost._asdict()} for m, task, cost in rehearsals.costs]
    costs = pd.DataFrame(rows, columns=["model", "task", *Cost._fields])
    costs = costs.groupby(["model", "task"], sort=False).sum(skipna=False)
    costs.loc[("total", ""), :] = costs.sum(skipna=False)
    failures = {name: watch.failure for name, watch in rehearsals.watches.items() if watch.failure}
    return Rehearsed(costs.assign(hours=costs["seconds"] / 3600), items, failures)


def _has_journal(digest: str) -> bool:
    files = Path(RESULTS.journals, digest[:16]).glob("*/*.jsonl") if digest else ()
    return any(file.stat().st_size for file in files)


def _searches(study: Study, items: Items, online: bool) -> Iterator[str]:
    labelled: dict[ServiceCatalogue, list[pd.DataFrame]] = defaultdict(list)
    for (_, name), table in items.items():
        task = study.tasks[name]
        given = task.supplied and "label" in load_supplied(task.supplied)
        for entry in task.labelling.catalogues if task.labelling.labeller == "catalogues" else ():
            if isinstance(entry, ServiceCatalogue) and not given:
                labelled[entry].append(table)
    cache = Path(RESULTS.catalogue_cache)
    for entry, tables in labelled.items():
        titles = pd.concat(tables)
        to_come = titles.get("to_come", pd.Series(False, titles.index)).eq(True)
        catalogue = RemoteCatalogue(entry, cache=cache, writer="plan", online=online)
        known = map(Lookup, references_of(titles[~to_come]).values())
        yield catalogue.forecast(to_come.sum() + sum(not catalogue.recall(one) for one in known))


def _rehearse(study: Study, rehearsals: Rehearsals, only_counted: set[str]) -> Items:
    items: Items = {}
    for model in sorted(study.grid, key=lambda model: bool(model.items_from)):
        for name in study.tasks:
            task = study.task(model, name)
            protocol = study.protocol(model, task)
            few = {one.name for one in protocol.models} <= only_counted
            if not model.items_from:
                items[model.name, name] = _items(model, task, rehearsals, few)
            examined = items[study.owner(model).name, name]
            if not model.recording:
                if protocol.judge and protocol.judge.nli:  # which makes no call
                    protocol = protocol.but(judge=None)
                sample = _sample(examined, task, _ITEMS_FOR_A_COUNT if few else _ITEMS_REHEARSED)
                keys = _keys(study, task, sample, rehearsals)
                rehearsals.scale = len(examined) / max(len(sample), 1)
                Pipeline(rehearsals, name).ask_all(protocol, sample, keys)
                rehearsals.scale = 1
            if (grader := study.grader_of(model, task)) and not grader.nli:
                _judge_answers(grader, task, examined, rehearsals)
    return items


def _sample(items: pd.DataFrame, task: Task, size: int) -> pd.DataFrame:
    """Evenly spread, so that it shows how far a run has come. A prompt's list is kept whole."""
    unit = "subject" if any(query.uses("list") for query in task.queries) else "item_id"
    units = items[unit].unique()
    step = max(min(len(items) // size, len(units)), 1)
    # Other items once the journal has grown, or those that were timed would stand for many.
    start = sum(file.stat().st_size for file in Path(RESULTS.journals).rglob("*.plan.jsonl"))
    return items[items[unit].isin(units[start % step :: step])]


def _judge_answers(grader: Model, task: Task, items: pd.DataFrame, rehearsals: Rehearsals) -> None:
    """The doubts among the answers that are known, and a usual share of those still to come."""
    subjects, labeller = read_parquet(paths.subjects(task)), task.labelling.labeller
    if labeller == "answer_key":
        to_come = items.get("reply", items["text"]).isna()
        doubts = items[to_come][::_ANSWERS_A_DOUBT].assign(in_doubt=True)
        items = pd.concat([items[~to_come].assign(in_doubt=False), doubts])
    Pipeline(rehearsals, task.name).judge_answers(grader, labeller, items, subjects)


def _keys(
    study: Study, task: Task, sample: pd.DataFrame, rehearsals: Rehearsals
) -> pd.DataFrame | None:
    if not any(query.probe for query in task.queries):
        return None
    subjects = read_parquet(paths.subjects(task))
    if task.wrong_answers and len(needed := subjects[subjects["subject"].isin(sample["subject"])]):
        # All models share the wrong answers, so they count once.
        done = [usage.task for usage in rehearsals.usages if usage.query == "wrong_answers"]
        rehearsals.scale = 0 if task.name in done else len(subjects) / len(needed)
        pipeline = Pipeline(rehearsals, task.name)
        subjects = pipeline.wrong_answers(study.wrong_answers_by, task.wrong_answers, needed)
    return probe_values(subjects)


def _items(model: Model, task: Task, rehearsals: Rehearsals, few: bool) -> pd.DataFrame:
    if task.recorded_by:
        return read_parquet(paths.in_cell(model, task, "items.parquet"))
    if not task.generate:
        assert task.supplied
        return items_to_ask(task.supplied)
    subjects = read_parquet(paths.subjects(task))
    asked = subjects[:: max(len(subjects) // _ITEMS_REHEARSED, 1)] if few else subjects
    rehearsals.scale = len(subjects) / max(len(asked), 1)
    items, _ = Pipeline(rehearsals, task.name).generate(model, task.generate, asked)
    rehearsals.scale = 1
    _, _, cost = rehearsals.costs[-1]
    if not cost.calls:
        return items
    return _filled_up(items.drop_duplicates("text"), subjects, task.generate.count)


def _filled_up(items: pd.DataFrame, subjects: pd.DataFrame, count: int) -> pd.DataFrame:
    """`items`, then distinct stand-ins up to `count` for each subject."""
    have = subject_keys(items).value_counts()
    example = items["text"].iloc[0] if len(items) else "item"
    places = pd.DataFrame({"position": range(1, count + 1)})
    missing = subjects.filter(["subject", "context"]).merge(places, how="cross")
    missing = missing[missing["position"] > subject_keys(missing).map(have).fillna(0)]
    missing["text"] = [f"{example} {number}" for number in range(len(missing))]
    missing["to_come"] = True
    missing["item_id"] = list(map(item_id, missing["subject"], missing["text"]))
    return pd.concat([items, missing], ignore_index=True) if len(missing) else items
