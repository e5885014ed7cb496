"""What a config still needs in calls, tokens, hours and money, found by rehearsing it."""

import logging

import pandas as pd

from askagain.asking.keys import probe_values
from askagain.asking.rehearsal import Rehearsals
from askagain.config.access import Access
from askagain.config.models import Model
from askagain.config.study import Study
from askagain.config.tasks import Task
from askagain.identity import item_id
from askagain.inputs.sources import items_to_ask
from askagain.pipeline import Pipeline
from askagain.running import paths
from askagain.serving.budget import money
from askagain.serving.weights import Weights
from askagain.storage.tables import read_parquet, subject_keys
from askagain.workspace import RESULTS

_ANSWERS_A_DOUBT = 30
_HEADINGS = {True: "Still to ask, estimated from a few replies:", False: "Still to ask, about:"}
_WHOLE = "{:,.0f}".format
_LAYOUT = {"calls": _WHOLE, "tokens": _WHOLE, "hours": "{:.2f}".format, "money": money}
_GUESSED = """\
Where there was no reply to go by, each sample counts as one call that fills its token limit.
That is too much for most models, and too little for one that thinks or talks before its verdict."""
_TO_PAY = "To time a few, add `--config plan_may_pay=true`."

log = logging.getLogger(__name__)


def plan(study: Study, access: Access, may_call: bool = True) -> str:
    """The table to print. The timed calls go into the journal, so the run does not repeat them."""
    # These would report on made-up replies.
    for name in ("askagain.asking", "askagain.progress", *([] if may_call else [__name__])):
        logging.getLogger(name).setLevel(logging.ERROR)
    digests = {m.name: Weights.read(RESULTS.weights(m.folder)).digest for m in study.models_in_use}
    calling = {"may_call": may_call, "may_pay": study.settings.plan_may_pay}
    with Rehearsals(access, digests, RESULTS.journals, "plan", **calling) as rehearsals:
        _rehearse(study, rehearsals)

    if not rehearsals.costs:
        return "Nothing to ask: every model is a recording."
    rows = [{"model": m, "task": task, **cost._asdict()} for m, task, cost in rehearsals.costs]
    costs = pd.DataFrame(rows).groupby(["model", "task"], sort=False).sum(skipna=False)
    costs.loc[("total", ""), :] = costs.sum(skipna=False)
    costs["hours"] = costs["seconds"] / 3600
    shown = ["calls", "tokens", *(["hours"] if may_call else [])]
    priced = [model.name for model in study.models_in_use if model.costs_money]
    table = costs[[*shown, "money"] if priced else shown].reset_index()
    lines = [_HEADINGS[may_call], "", table.to_string(index=False, formatters=_LAYOUT, na_rep="?")]
    if costs["guessed"].any():
        lines += ["", _GUESSED]
    if priced and may_call and not study.settings.plan_may_pay:
        lines += ["", f"Not called, since calls cost money: {', '.join(priced)}. {_TO_PAY}"]
    return "\n".join(lines) + "\n"


def _rehearse(study: Study, rehearsals: Rehearsals) -> None:
    live = {task.name: task for _, task in study.cells if not task.recorded_by}
    keys = {name: _keys(study, task, rehearsals) for name, task in live.items()}
    items: dict[tuple[str, str], pd.DataFrame] = {}
    for model in sorted(study.grid, key=lambda model: bool(model.items_from)):
        for name in study.tasks:
            task = study.task(model, name)
            log.info("Planning %s on %s", model.name, name)
            if not model.items_from:
                items[model.name, name] = _items(model, task, rehearsals)
            examined = items[study.owner(model).name, name]
            if not model.recording:
                protocol = study.protocol(model, task)
                if protocol.judge and protocol.judge.nli:  # which makes no call
                    protocol = protocol.but(judge=None)
                Pipeline(rehearsals, name).ask_all(protocol, examined, keys.get(name))
            if (grader := study.grader_of(model, task)) and not grader.nli:
                _judge_answers(grader, task, examined, rehearsals)


def _judge_answers(grader: Model, task: Task, items: pd.DataFrame, rehearsals: Rehearsals) -> None:
    """The doubts among the answers that are known, and a usual share of those still to come."""
    subjects, labeller = read_parquet(paths.subjects(task)), task.labelling.labeller
    if labeller == "answer_key":
        to_come = items.get("reply", items["text"]).isna()
        doubts = items[to_come][::_ANSWERS_A_DOUBT].assign(in_doubt=True)
        items = pd.concat([items[~to_come].assign(in_doubt=False), doubts])
    Pipeline(rehearsals, task.name).judge_answers(grader, labeller, items, subjects)


def _keys(study: Study, task: Task, rehearsals: Rehearsals) -> pd.DataFrame | None:
    if not any(query.probe for query in task.queries):
        return None
    subjects = read_parquet(paths.subjects(task))
    if task.wrong_answers:
        pipeline = Pipeline(rehearsals, task.name)
        subjects = pipeline.wrong_answers(study.wrong_answers_by, task.wrong_answers, subjects)
    return probe_values(subjects)


def _items(model: Model, task: Task, rehearsals: Rehearsals) -> pd.DataFrame:
    if task.recorded_by:
        return read_parquet(paths.in_cell(model, task, "items.parquet"))
    if not task.generate:
        assert task.supplied
        return items_to_ask(task.supplied)
    subjects = read_parquet(paths.subjects(task))
    items, _ = Pipeline(rehearsals, task.name).generate(model, task.generate, subjects)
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
    missing["item_id"] = list(map(item_id, missing["subject"], missing["text"]))
    return pd.concat([items, missing], ignore_index=True) if len(missing) else items
