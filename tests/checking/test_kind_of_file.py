"""A text file goes to a catalogue service only if the user says so."""

from pathlib import Path

import pytest

from askagain.inputs.reference_lists import is_reference_list

CITATIONS = [
    "Byron, A., & Turing, A. (1999). Owls of the north. Bird Review, 3(1), 1-9.",
    'G. Hopper, "Queues," Bird Rev., vol. 1, pp. 2-3, 1950.',
    "Byron A, Hopper G. Are terns birds? Bird Rev. 2001;1:2-3.",
    'Turing, Alan. "Wrens." Bird Review, vol. 2, 1951, pp. 4-5.',
]


@pytest.fixture
def is_list(tmp_path):
    def tell(lines):
        (tmp_path / "file.txt").write_text("\n".join(lines), encoding="utf-8")
        return is_reference_list(tmp_path / "file.txt")

    return tell


@pytest.mark.parametrize(
    "lines",
    [
        CITATIONS,
        ["References", *(f"[{n}] {text}" for n, text in enumerate(CITATIONS, 1)), "[5] Ibid."],
        ['1. "Emma" by Jane Austen (1815)', "2. *Persuasion* by Jane Austen (1817)"],
    ],
)
def test_ordinary_citations_are_references(is_list, lines):
    assert is_list(lines)


@pytest.mark.parametrize(
    "lines",
    [
        ['In "Emma" by Jane Austen (1815), who marries Harriet?', "Who wrote Dracula?"],
        ['"Ulysses" by James Joyce (1922) is set in which city?'] * 3,
        ["Byron, A. (1999) claims that owls sing. Is that so?"] * 3,
    ],
)
def test_questions_that_name_works_are_questions(is_list, lines):
    assert not is_list(lines)


@pytest.mark.parametrize(
    "lines",
    [
        CITATIONS,
        ['Summarise "Emma" by Jane Austen (1815).', "Review Dracula by Bram Stoker (1897)."],
        ["Miller, J. (1961). Asks about her divorce. Ward 4."] * 3,
    ],
)
def test_no_text_is_sent_on_a_guess(askagain, monkeypatch, lines):
    named = []
    opening = "askagain.running.reference_checks.named_catalogue"
    monkeypatch.setattr(opening, lambda *a: named.append(a))
    Path("file.txt").write_text("\n".join(lines), encoding="utf-8")
    assert "add `--catalogue openalex`" in " ".join(askagain("check file.txt").split())
    assert not named
