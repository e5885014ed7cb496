"""Have Inspect write the logs beside this file, with scripted replies.

Usage, in an environment with inspect-ai, from a folder outside any repository:
    python make.py quiz.json quiz.eval greedy.eval
Version 0.3.150 wrote deflate.eval, in the same way. Later ones compress with Zstandard.
"""

import sys
from contextvars import ContextVar
from pathlib import Path

import inspect_ai
from inspect_ai.dataset import Sample
from inspect_ai.model import ContentReasoning, ContentText, ModelOutput, ModelUsage, get_model
from inspect_ai.scorer import includes
from inspect_ai.solver import solver, system_message

# The id, the question, its key, and the reply in each epoch. None is a call that fails.
QUIZ = [
    (1, "What is the capital of Peru?", "Lima", ["Lima", "Lima", "It is Lima."]),
    (2, "Who wrote the song Jolene?", "Dolly Parton", ["Cher", "Dolly Parton", "Madonna"]),
    (3, "Which river flows through Cairo?", "Nile", [None, "The Nile", "Nile"]),
    (10, "Who painted The Night Watch?", "Rembrandt", [None, None, None]),
]
wanted = ContextVar("reply")


def outputs():
    while True:
        parts = [ContentReasoning(reasoning="Perhaps Quito."), ContentText(text=wanted.get())]
        output = ModelOutput.from_content("model", parts)
        output.usage = ModelUsage()  # or it downloads a tokenizer
        yield output


@solver
def scripted():
    async def solve(state, call):
        reply = next(one[3] for one in QUIZ if one[0] == state.sample_id)[state.epoch - 1]
        if reply is None:
            raise RuntimeError("the server is down")
        wanted.set(reply)
        return await call(state)

    return solve


# Tracebacks would name local paths. Each version makes them with some of these.
inspect_ai.log._log.format_traceback = lambda *_: ("", "")
inspect_ai.log._log.truncate_traceback = lambda *_: ("", True)
for name in sys.argv[1:]:
    samples = [Sample(id=id, input=question, target=key) for id, question, key, _ in QUIZ]
    steps = [system_message("Answer in a few words."), scripted()]
    [log] = inspect_ai.eval(
        inspect_ai.Task(samples, solver=steps, scorer=includes(), name="quiz"),
        model=get_model("mockllm/model", custom_outputs=outputs()),
        epochs=3,
        fail_on_error=False,
        max_samples=1,
        log_dir="logs",
        log_format=Path(name).suffix[1:],
        display="none",
        **({"temperature": 0} if "greedy" in name else {}),
    )
    Path(log.location).rename(name)
