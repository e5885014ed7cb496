"""The prompts of a chat model that serves as a judge."""

from functools import cache
from pathlib import Path
from typing import Literal

from askagain.comparing.judges import Matter
from askagain.config.documents import read_yaml
from askagain.config.fields import Settings
from askagain.config.prompts import Prompt

PROMPTS = Path(__file__).with_name("judge_prompts.yaml")


class JudgePrompt(Settings):
    prompt: Prompt
    read: Literal["probability", "verdict", "percentage"]


@cache
def judge_prompt(matter: Matter) -> JudgePrompt:
    return JudgePrompt.model_validate(read_yaml(PROMPTS)[matter])
