import sys

import pytest
from samplers import items_of

from askagain.errors import UserError
from askagain.labelling.labellers import label_by_function
from askagain.scoring.comparers import UsersComparer


@pytest.fixture
def module(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    yield (tmp_path / "mine.py").write_text
    sys.modules.pop("mine", None)


@pytest.mark.parametrize(
    ("code", "name", "message"),
    [
        ("", "other:f", "there is no other.py"),
        ("", "mine:f", "mine.py: has no function `f`"),
        ("\ndef f(:", "mine:f", "mine.py, line 2: cannot be imported"),
        ("def f(a, b):\n    return 1 / 0", "mine:f", r"line 2: f\('x', 'Europe'\) raised ZeroDiv"),
        ("def f(a, b): return 'yes'", "mine:f", "returned 'yes' for 'x'"),
        ("", "os:system", "Python has a module `os` of its own"),
    ],
)
def test_a_fault_in_a_users_function_is_named(module, code, name, message):
    module(code)
    with pytest.raises(UserError, match=message):
        label_by_function(items_of("x"), name)


def test_a_labeller_may_give_evidence_or_not_know(module):
    module("def f(item, subject): return {'a': (True, subject), 'b': 'hallucinated'}.get(item)")
    labels = label_by_function(items_of("a", "b", "c"), "mine:f")
    assert list(labels["label"]) == ["grounded", "hallucinated", "unknown"]
    assert labels["evidence"][0] == "Europe" and list(labels["comparable"]) == [True, True, False]


def test_a_comparer_sees_no_reasoning_and_no_refusal_and_must_give_a_share(module):
    module("def f(first, second): return 50")
    comparer = UsersComparer("mine:f")
    assert comparer.read("<think>Oslo?</think> Bergen", "") == "Bergen"
    assert comparer.read("I don't know.", "") is None
    with pytest.raises(UserError, match="a number from 0 to 1"):
        comparer.agreement("a", "b")
