"""The small fitted models that we ship: a weight for each named measure."""

import json
import math
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import NamedTuple

Measures = Mapping[str, float]


class Logistic(NamedTuple):
    weights: Measures
    usual_words: frozenset[str]  # which many answers have, though their documents do not


def chance(measures: Measures, weights: Measures) -> float:
    return 1 / (1 + math.exp(-sum(weight * measures[name] for name, weight in weights.items())))


@cache
def logistic_in(file: Path) -> Logistic:
    stored = json.loads(file.read_text(encoding="utf-8"))
    return Logistic(stored["weights"], frozenset(stored.get("usual_words", "").split()))
