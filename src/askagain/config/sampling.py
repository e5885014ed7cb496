"""How replies are drawn. This one type goes from the config to the request."""

from typing import Annotated, Literal, get_args

from pydantic import BeforeValidator, Field, PlainSerializer

from askagain.config.fields import Count, Flag, Natural, Positive, Seed, Settings, must_be

NotNegative = Annotated[float, Field(strict=True, ge=0), must_be("a number, 0 or more")]
_Level = Literal["minimal", "low", "medium", "high", "xhigh", "max"]
LEVELS = get_args(_Level)
_Think = Annotated[
    Flag | _Level,
    BeforeValidator(
        lambda given: False if given == "none" else given,
        json_schema_input_type=bool | Literal["none", _Level],
    ),
    must_be(f"true, false, none, or one of {', '.join(LEVELS)}"),
]


class Sampling(Settings):
    """The defaults are the 2025 report's. Ollama's own vary by version, so each is always sent."""

    temperature: NotNegative = 0.2
    max_tokens: Count = 200
    seed: Seed = 0
    top_k: Natural = 40
    top_p: Annotated[
        float, Field(strict=True, gt=0, le=1), must_be("a number above 0, at most 1")
    ] = 0.9
    min_p: Annotated[float, Field(strict=True, ge=0, le=1), must_be("a number from 0 to 1")] = 0.0
    repeat_penalty: Positive = 1.1
    num_ctx: Count = 2048
    think: _Think = False
    # Added to a call's limit, and to the context, once thinking has cut a reply off.
    thinking_tokens: Count = 4096


# To be laid over a model's own sampling, so only the keys that were written count.
SamplingChanges = Annotated[Sampling, PlainSerializer(lambda s: s.model_dump(exclude_unset=True))]
