"""The small fitted models that we ship: a weight for each named measure."""

import json
import math
from collections.abc import Mapping
from functools import cache
from pathlib import Path

Measures = Mapping[str, float]


def chance(measures: Measures, weights: Measures) -> float:
    return 1 / (1 + math.exp(-sum(weight * measures[name] for name, weight in weights.items())))


@cache
def weights_in(file: Path) -> Measures:
    return dict(json.loads(file.read_text(encoding="utf-8"))["weights"])
