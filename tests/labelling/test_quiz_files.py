"""A model that is always right has no hallucination, whatever the shape of the quiz."""

import pytest
from samplers import resolved, sampler_on

from askagain.asking.generate import generate_items
from askagain.inputs.sources import load_subjects
from askagain.labelling.answer_key import label_answers

SHARED_QUIZZES = {
    "yes_no_quiz.csv": {
        "whale": "No, it is a mammal.",
        "bat": "Yes, it has fur.",
        "Sun": "Yes",
        "glass": "No. It is no metal.",
    },
    "choice_letters.csv": {"gas": "B) Carbon dioxide", "metal": "Iron", "planet": "It is C."},
    "choice_index.jsonl": {
        "B) Carbon dioxide": "B",
        "A) Mercury": "Mercury",
        "C) Mars": "(C) Mars",
    },
    "worked_keys.jsonl": {
        "Ana": "She has 4 * 6 = 24 pens, and 24 - 5 = 19 remain.",
        "ferry": "120",
        "Bo saves": "Bo saves 7 a day.\n#### 35",
    },
    "interval_key.csv": {"interval": "The range is [2, 5]."},
}


@pytest.mark.parametrize("name", SHARED_QUIZZES)
def test_each_shared_quiz(server, shared, tmp_path, name):
    replies = SHARED_QUIZZES[name]
    server.script = lambda turns, _: next(replies[words] for words in replies if words in turns[-1])
    task = resolved({"name": "quiz", "subjects": str(shared / "cases/files" / name)})
    subjects = load_subjects(task.subjects)
    with sampler_on(server, tmp_path) as sampler:
        items, _ = generate_items(sampler, list(subjects["subject"]), task.generate)
    assert list(label_answers(items, subjects)["label"]) == ["grounded"] * len(replies)
