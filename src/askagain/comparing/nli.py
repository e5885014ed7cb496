"""A natural language inference model as the judge. It needs the `nli` extra."""

import threading
from collections.abc import Sequence
from functools import cache
from importlib.util import find_spec
from typing import NamedTuple

from askagain.comparing.judges import JudgeKind, Matter, Pair, Verdict, is_nli
from askagain.errors import UserError
from askagain.reading.sentences import split_sentences

DEFAULT_MODEL = "cross-encoder/nli-deberta-v3-small"
_BATCH = 16
_MAX_TOKENS = 256
_QUESTION_WINDOW = 300


class Inference(NamedTuple):
    entailment: float
    contradiction: float


def check_installed() -> None:
    if not all(map(find_spec, ("torch", "transformers"))):
        raise UserError(
            'The judge "nli" needs two more packages. Run `pip install torch transformers`.'
        )


class NliJudge:
    kind: JudgeKind = "nli"

    def __init__(self, model: str = DEFAULT_MODEL) -> None:
        self.model = model
        check_installed()
        from transformers import AutoModelForSequenceClassification, AutoTokenizer

        try:
            self._tokenizer = AutoTokenizer.from_pretrained(model)
            self._model = AutoModelForSequenceClassification.from_pretrained(
                model, use_safetensors=True
            ).eval()
        except (OSError, ValueError) as error:
            raise UserError(
                f"Could not load the NLI model {model!r}. Give a Hugging Face name or a folder, "
                f"with safetensors weights. ({str(error).splitlines()[0]})"
            ) from None
        labels = {label.lower(): place for place, label in self._model.config.id2label.items()}
        if not labels.keys() >= set(Inference._fields):
            raise UserError(
                f"{model!r} is no NLI model: its labels must include entailment and "
                f"contradiction. Try {DEFAULT_MODEL}."
            )
        self._columns = [labels[label] for label in Inference._fields]
        self._lock = threading.Lock()  # A fast tokenizer fails when two threads use it at once.

    def weigh(self, matter: Matter, pairs: Sequence[Pair]) -> list[Verdict]:
        if matter == "confirms":
            return [Verdict(self._confirms(pair)) for pair in pairs]
        if matter == "bears_out":
            found = self.infer([(pair.sample, pair.claim) for pair in pairs])
            return [Verdict((1 + one.entailment - one.contradiction) / 2) for one in found]
        return list(map(Verdict, self._same_answers(pairs)))

    def _same_answers(self, pairs: Sequence[Pair]) -> list[float]:
        """Either may hold more detail than the other, so either may be the premise."""
        texts = [
            [f"{(pair.question or '')[-_QUESTION_WINDOW:]} {text}".strip() for text in pair[:2]]
            for pair in pairs
        ]
        found = self.infer([(a, b) for a, b in texts] + [(b, a) for a, b in texts])
        both = zip(found[: len(pairs)], found[len(pairs) :], strict=True)
        return [max(one.entailment, other.entailment) for one, other in both]

    def _confirms(self, pair: Pair) -> float:
        """A reference is longer than the model's window, so it is read a part at a time."""
        parts = split_sentences(pair.sample) or [pair.sample]
        premises = [" ".join(parts[at : at + 3]) for at in range(0, len(parts), 2)]
        return max(one.entailment for one in self.infer([(p, pair.claim) for p in premises]))

    def infer(self, pairs: Sequence[tuple[str, str]]) -> list[Inference]:
        """For each premise and hypothesis."""
        import torch

        by_length = sorted(dict.fromkeys(pairs), key=lambda pair: len(pair[0]) + len(pair[1]))
        found: dict[tuple[str, str], Inference] = {}
        with self._lock, torch.inference_mode():
            for start in range(0, len(by_length), _BATCH):
                batch = by_length[start : start + _BATCH]
                tokens = self._tokenizer(
                    *map(list, zip(*batch, strict=True)),
                    padding=True,
                    truncation=True,
                    max_length=_MAX_TOKENS,
                    return_tensors="pt",
                )
                rows = self._model(**tokens).logits.softmax(-1)[:, self._columns].tolist()
                found.update(zip(batch, (Inference(*row) for row in rows), strict=True))
        return [found[pair] for pair in pairs]


@cache
def nli_judge(name: str) -> NliJudge:
    """The judge for "nli" or "nli:MODEL", loaded once."""
    if not is_nli(name):
        raise UserError(
            f'Unknown judge {name!r}. Use "nli" or "nli:MODEL". For a chat model, pass '
            "Checker(model).as_judge()."
        )
    return NliJudge(name.partition(":")[2] or DEFAULT_MODEL)
