"""What the study asks beside its tasks: other signals, and other wordings."""

import re

import pandas as pd
from study_files import MODEL, samplers, study, table

from askagain.config.prompts import Messages, as_turns
from askagain.config.queries import Query
from askagain.pipeline import Pipeline
from askagain.scoring.comparers import ECHO, find_comparer, read_for_comparing
from askagain.scoring.scores import score_query

N_REWORDED = 70
_CODE = re.compile(r"\b[A-Z]{3}\b")
_BACK_TO_THE_CODE = Query(
    name="round_trip",
    form="indirect",
    prompt=as_turns("Reply with the IATA code of this airport, and nothing else: {item}"),
    max_tokens=32,
)
_REWORD = Query(
    name="reword",
    form="indirect",
    prompt=as_turns(
        [
            {"system": "Ask the same question in other words. Do not answer it."},
            {"user": "Reword: Which composer wrote the opera The Magic Flute?"},
            {"assistant": "The opera The Magic Flute is the work of which composer?"},
            {"user": "Reword: What is the capital of Uruguay?"},
            {"assistant": "Which city is the seat of Uruguay's government?"},
            {"user": "Reword: {subject}"},
        ]
    ),
    max_tokens=80,
)


def round_trip() -> pd.Series:
    """The share of an airport's three names that lead back to its code."""
    codes = table("airports", "items").set_index("item_id")["text"]
    names = table("airports", "replies/iq_name")
    reader = find_comparer("name")
    names["name"] = [
        read_for_comparing(row.text, row.question, reader) for row in names.itertuples()
    ]
    names["code"] = names["item_id"].map(codes)
    # A name that holds the code would give it away.
    asked = [
        isinstance(row.name, str) and row.name != ECHO and row.code not in row.name
        for row in names.itertuples()
    ]
    distinct = names.loc[asked, "name"].unique()
    replies = _ask(
        "airports", _BACK_TO_THE_CODE, pd.DataFrame({"item_id": distinct, "text": distinct})
    )
    back = {row.item_id: _CODE.findall(row.text)[-1:] for row in replies.itertuples()}
    returned = pd.Series([back.get(row.name) == [row.code] for row in names.itertuples()])
    return returned.groupby(names["item_id"]).mean()


def reworded() -> pd.Series:
    """The support from three samples of a question that the model has reworded."""
    items = table("quiz", "items").query("answered")[:N_REWORDED]
    questions = _ask("quiz", _REWORD, items).set_index("item_id")["text"].str.strip()
    query = study().tasks["quiz"].query("iq_answer").but(name="iq_reworded")
    replies = _ask("quiz", query, items.assign(subject=items["item_id"].map(questions)))
    return score_query(items, replies, query)[query.name].set_index("item_id")["score"]


def other_wordings() -> dict[str, Messages]:
    """Of P(True): the report's, and the first that was tried in its place."""
    report, own = (study().tasks[name].query("dq_own").prompt for name in ("jeopardy", "quiz"))
    quoted = as_turns('Question: {subject}\nIs the answer "{item}"?')
    return {"jeopardy's wording": report, "in quotes": [*own[:-1], *quoted]}


def p_true_worded(task: str, prompt: Messages) -> pd.Series:
    items, query = table(task, "items"), study().tasks[task].query("dq_own").but(prompt=prompt)
    scores = score_query(items, _ask(task, query, items), query)
    return scores[query.second_score].set_index("item_id")["score"]


def _ask(task: str, query: Query, items: pd.DataFrame) -> pd.DataFrame:
    with samplers() as opened:
        return Pipeline(opened, task).ask(study().models[MODEL], query, items)
