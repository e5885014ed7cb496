"""What a filter was fitted on, and so all that its promise speaks for."""

from pydantic import Field

from askagain.case import Origin
from askagain.config.fields import Settings
from askagain.config.models import Price
from askagain.config.protocol import Protocol
from askagain.scoring.method import Method, scoring_version

_PARTS = {"weights": "weights", "served": "model", "answered_by": "answers of", "prompts": ""}


class Basis(Settings):
    method: Method
    scoring: dict[str, str]  # the versions of our scoring, and of the user's comparers
    labels: str  # whose they are
    refit: str  # how to fit it again without a call
    origin: Origin = Origin()
    instructions: tuple[str, ...] = ()  # fingerprints of the system prompts, if these were few
    # Of a study's filter, which asks for itself:
    protocol: Protocol | None = None
    items_have_subjects: bool = False
    shows_context: bool = False
    prices: dict[str, Price | None] = Field(default_factory=dict)  # which no dump of a model has

    @property
    def is_stale(self) -> bool:
        return self.scoring != scoring_now(self.protocol)

    def why_not_from(self, origin: Origin) -> str | None:
        """Names are compared only where no weights are known, since a model may have several."""
        fitted = self.origin
        for part, what in _PARTS.items():
            then, now = getattr(fitted, part), getattr(origin, part)
            if then and not set(now) <= set(then):
                return _unlike(what, [*then], [*now])
        names = [{_plain(name) for name in (*one.models, *one.served)} for one in (fitted, origin)]
        if all(names) and not set.intersection(*names) and not (fitted.weights and origin.weights):
            return _unlike("model", sorted(names[0]), sorted(names[1]))
        return None


def scoring_now(protocol: Protocol | None = None) -> dict[str, str]:
    return {"askagain": scoring_version(), **(protocol.comparer_versions() if protocol else {})}


def _plain(name: str) -> str:
    return name.lower().removesuffix(":latest")


def _unlike(what: str, then: list[str], now: list[str]) -> str:
    old, new = (", ".join(name[:40] for name in dict.fromkeys(names)) for names in (then, now))
    other = f"the {what} {old}, not {new}" if what else "other prompts or other sampling"
    return f"The filter was fitted on {other}. Go back to that, or label and fit again."
