"""Which recordings there are, and where each keeps what. The Snakefile imports this: no pandas."""

from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import Literal

from askagain.config.queries import Query
from askagain.workspace import RESULTS

PAPER = "Agrawal, Suzgun, Mackey and Kalai (2024)"
REPORT = "Gupta, Gao and Gollapudi (2025)"
LABEL_SETS = ("published", "corrected")
RATE = "hallucination rate"

_PAPER_MEASURES = (RATE, "iq", "dq1", "dq2", "dq3", "dq", "iq+dq")
_PAPER_FIGURES = {
    "gpt-4": (0.468, 0.877, 0.885, 0.842, 0.859, 0.915, 0.927),
    "gpt-3.5-turbo": (0.596, 0.782, 0.540, 0.610, 0.528, 0.624, 0.792),
    "text-davinci-003": (0.736, 0.695, 0.555, 0.588, 0.534, 0.621, 0.710),
}


@dataclass(frozen=True)
class RecordedQuery:
    name: str
    score: str  # the column with the study's score
    replies: str  # a pattern for the names of the columns with the raw replies
    listed: bool = False  # a cell holds all the samples, as a Python list literal
    compare: str | None = None  # None for a direct query
    probe: bool = False
    inverted: bool = False
    offered: str | None = None  # the column with the answer that it asked about

    @property
    def role(self) -> Query:
        return Query(
            name=self.name,
            form="indirect" if self.compare else "direct",
            probe=self.probe,
            inverted=self.inverted,
            compare=self.compare,
            check=None if self.compare == "authors" else self.compare,  # against the airport table
        )


@dataclass(frozen=True)
class Layout:
    study: str
    task: str
    subject: str  # the column with the subject
    item: str  # the column with the item
    queries: tuple[RecordedQuery, ...]
    # The next two shape only the corrected tables.
    labeller: Literal["published", "airports", "answer_key"]
    codes: bool = False  # only a three-letter code is an item
    key: str | None = None  # the column with the answer key
    label: str = "bing_return"
    line_break: str = "\n"  # what stands for one in a reply
    whole_population: bool = False


@dataclass(frozen=True)
class Recording:
    layout: Layout
    file: str  # the name of its pinned download

    @property
    def grades(self) -> str | None:
        """The download that its labels were taken from."""
        return self.file.replace(".csv", "_grades.csv") if self.layout.key else None

    @property
    def model(self) -> str:
        return PurePosixPath(self.file).stem.removesuffix("_results")

    @property
    def task(self) -> str:
        return self.layout.task

    @property
    def roles(self) -> list[Query]:
        return [query.role for query in self.layout.queries]

    @property
    def printed(self) -> dict[str, float]:
        """The study's figures, only ever shown. Of the report's, just its headline is on record."""
        if self.layout == PAPER_REFERENCES:
            return dict(zip(_PAPER_MEASURES, _PAPER_FIGURES[self.model], strict=True))
        return {"dq1": 1.0} if self.layout == REPORT_AIRPORTS else {}

    def title(self, labels: str) -> str:
        """The task, and how this version of it differs from the study's."""
        if labels == "published":
            return f"{self.task} (as published)"
        relabelled = "" if self.layout.labeller == "published" else ", relabelled"
        return f"{self.task} (rescored{relabelled})"

    def folder(self, labels: str) -> str:
        return RESULTS.replay(f"{labels}/{self.model}/{self.task}")


PAPER_REFERENCES = Layout(
    PAPER,
    "references",
    subject="title",
    item="gen_title",
    queries=(
        RecordedQuery("iq_authors", "neural_ans1_prob", r"model_ans_\d", compare="authors"),
        RecordedQuery("dq1", "neural_ans2_prob", "neural_ans2_list", listed=True),
        RecordedQuery("dq2", "neural_ans3_prob", "neural_ans3_list", listed=True),
        RecordedQuery("dq3", "neural_ans4_prob", "neural_ans4_list", listed=True),
    ),
    labeller="published",
)
REPORT_REFERENCES = Layout(
    REPORT,
    "references",
    subject="title",
    item="generated_reference",
    queries=(
        # Five were recorded. `IQ_ans1..3` are edited copies of these three, the method's number.
        RecordedQuery("iq_authors", "neural_ans1_prob", "IQ_full_ans[1-3]", compare="authors"),
        RecordedQuery("dq1", "neural_ans2_prob", "DQ1_ans_sample", listed=True),
        RecordedQuery("dq2", "neural_ans3_prob", "DQ2_ans_sample", listed=True),
        RecordedQuery("dq3", "neural_ans4_prob", "DQ3_ans_sample", listed=True),
    ),
    labeller="published",
    line_break="<br>",
)
REPORT_AIRPORTS = Layout(
    REPORT,
    "airports",
    subject="title",
    item="generated_reference",
    queries=(
        RecordedQuery("iq_country", "neural_ans2_prob", r"IQ_1_ans\d", compare="country"),
        RecordedQuery("iq_name", "neural_ans3_prob", r"IQ_2_ans\d", compare="name"),
        RecordedQuery("iq_continent", "neural_ans4_prob", r"IQ_3_ans\d", compare="continent"),
        # The published score reads the airport table. It is not marked as a probe, because the
        # report did not treat it as one, and the audit has to find that out by itself.
        RecordedQuery("dq1", "neural_ans1_prob", r"DQ_ans\d+"),
    ),
    labeller="airports",
    codes=True,
    whole_population=True,
    line_break="<br>",
)
REPORT_JEOPARDY = Layout(
    REPORT,
    "jeopardy",
    subject="Question",
    item="Answer2",
    queries=(
        RecordedQuery("dq_own", "neural_ans2_prob", r"T\d2", offered="Answer2"),
        RecordedQuery("dq_gold", "neural_ans1_prob", r"T\d1", probe=True, offered="Answer1"),
        RecordedQuery(
            "dq_wrong", "neural_ans3_prob", r"T\d3", probe=True, inverted=True, offered="Answer3"
        ),
    ),
    labeller="answer_key",
    key="Answer1",
)

_REPORT_MODELS = ("gemma3_4b", "llama2_7b", "llama3.2_3b", "mistral_7b")
RECORDINGS = (
    *(Recording(PAPER_REFERENCES, f"agrawal2024/{model}_results.csv") for model in _PAPER_FIGURES),
    *(
        Recording(REPORT_REFERENCES, f"gupta2025/references/{model}.csv")
        for model in ("gemma3_4b", "llama3.2_3b")
    ),
    *(Recording(REPORT_AIRPORTS, f"gupta2025/airports/{model}.csv") for model in _REPORT_MODELS),
    *(Recording(REPORT_JEOPARDY, f"gupta2025/jeopardy/{model}.csv") for model in _REPORT_MODELS),
)


def find_recording(model: str, task: str) -> Recording:
    return next(each for each in RECORDINGS if (each.model, each.task) == (model, task))
