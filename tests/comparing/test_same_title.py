import random
import re

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from askagain.comparing.same_title import same_title

RESNET = "Deep Residual Learning for Image Recognition"


@pytest.mark.parametrize(
    ("a", "b"),
    [
        (RESNET, '**"deep residual learning for image recognition."**'),
        (RESNET, "Deep <i>Residual</i> Learning for {I}mage \\emph{Recognition}"),
        (RESNET, "Deep Residual Learning for Image Recogntion"),
        (RESNET, "Deep Residual Learning fro Image Recognition"),
        (RESNET, "Dep Residual Learning for Image Recognition"),
        (RESNET, f"{RESNET} (Extended Abstract)"),
        (RESNET, f"Tutorial: {RESNET}"),
        (RESNET, f"ResNet: {RESNET}"),
        (RESNET, f"{RESNET} — a retrospective"),
        ("Gödel's Proof", 'G{\\"o}del’s proof'),
        ("Łukasiewicz Logic & Beyond", "Lukasiewicz logic and beyond"),
        ("Bits &amp;amp; Pieces", "Bits and Pieces"),
        ("Modelling Neighbours in Data Bases", "Modeling the Neighbor in a Database"),
        ("Optimising Queries", "Optimizing queries"),
        ("Clocks (Panel): Who Needs Them?", "Clocks: who needs them (panel session)"),
        ("Compiling by Hand, 3rd Edition", "Compiling by Hand"),
        ("Sparse Sets (A Field Guide)", "Sparse Sets: A Field Guide"),
        ("Tiny Virtual Machines (TVM) at Scale", "Tiny virtual machines at scale"),
        ("IL-1β and γδ T Cells", "IL-1 beta and gamma delta T cells"),
        ("The $\\varepsilon$-Net of H$_2$O", "The ε-net of H₂O"),
        ("كِتَاب النحو", "كتاب النحو"),
        ("The Fourth Paradigm", "The 4th Paradigm"),
        ("数据库系统概论", "数据库系统概论。"),
    ],
)
def test_forgiven(a, b):
    assert same_title(a, b)
    assert same_title(b, a)


@pytest.mark.parametrize(
    ("a", "b"),
    [
        (RESNET, "Deep Residual Learning for Image Cognition"),
        (RESNET, "Deep Residual Learning for Medical Image Recognition"),
        (RESNET, "Deep Residual Learning"),
        (RESNET, "Image Recognition for Deep Residual Learning"),
        (RESNET, "Deep Residul Learning for Image Recogntion"),
        ("Causal Inference in Practice", "Casual Inference in Practice"),
        ("Locking in Shared Memory", "Docking in Shared Memory"),
        ("Cyclic Join Plans", "Acyclic Join Plans"),
        ("Microbenchmarks for Disks", "Macrobenchmarks for Disks"),
        ("Tuning OLAP Servers", "Tuning OLTP Servers"),
        ("Learning with Labels", "Learning without Labels"),
        ("Routing in IPv4", "Routing in IPv6"),
        ("Programming in C", "Programming in C++"),
        ("Sorting: Part II", "Sorting: Part III"),
        ("Sorting (I)", "Sorting (II)"),
        ("Deep Learning: A Tutorial", "Deep Learning: Methods and Applications"),
        ("Clocks (Panel Session)", "Clocks (Panel Regression)"),
        ("Type Systems: A Survey", "A Survey"),
        ("数据库系统概论", "数据库系统导论"),
        ("The ζ Function", "The β Function"),
        ("पानी और मिल", "पानी और मूल"),
        ("かきの本", "かぎの本"),
        ("", ""),
        ("???", "!!!"),
        ("The", "A"),
    ],
)
def test_not_forgiven(a, b):
    assert not same_title(a, b)
    assert not same_title(b, a)


PIECES = [
    "data",
    "dta",
    "the",
    "for",
    "Panel",
    "SQL",
    "é",
    ": ",
    " ",
    " ",
    "(",
    ")",
    "{",
    "\\",
    "2",
]
titles = st.lists(st.sampled_from(PIECES), max_size=8).map("".join) | st.text(max_size=20)


@given(titles, titles, titles)
def test_symmetric(shared_start, a, b):
    a, b = shared_start + a, shared_start + b
    assert same_title(a, b) == same_title(b, a)


def test_a_runaway_title_is_read():
    assert not same_title("(" + "ed " * 300_000, RESNET)


def test_two_catalogues_records_of_the_same_papers(shared):
    folder = shared / "data" / "dblp-acm"
    dblp = pd.read_csv(folder / "dblp.csv", encoding="latin-1").set_index("id")["title"]
    pairs = pd.read_csv(folder / "acm_titles.csv").dropna()
    assert sum(map(same_title, pairs["title"], dblp[pairs["dblp_id"]])) >= 0.96 * len(pairs)

    content, chance = re.compile("[A-Za-z]{5,}"), random.Random(0)
    words = content.findall(" ".join(dblp))
    swapped = [
        same_title(title, title.replace(chance.choice(own), chance.choice(words), 1))
        for title in dblp
        if (own := content.findall(title))
    ]
    assert sum(swapped) <= 0.02 * len(swapped)
