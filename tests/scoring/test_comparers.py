import pytest

from askagain.scoring.comparers import find_comparer, read_for_comparing

TITLE = 'Who were the authors of the reference, "The Feynman Lectures on Gravitation"?'
CODE = "Name the airport with the IATA code QZX."


def agreement(compare, first, second, question):
    comparer = find_comparer(compare)
    return comparer.agreement(
        *(read_for_comparing(reply, question, comparer) for reply in (first, second))
    )


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        ("Hans Müller, Pat O'Neil", "H. Mueller and P. ONeil", 1),
        ("Ana Ruiz-Soto", "Ana Ruiz Soto", 1),
        ("Ana Ruiz-Soto", "Ana RuizSoto", 1),
        ("Kurt Gödel, Bo Dahl", "Kurt Goedel, Li Wu", 1 / 3),
        ("Hans Müller", "Hans Miller", 0),
        ("Richard Feynman", "Feynman", 1),
        ("Gravitation", "Gravitation", 0),
    ],
)
def test_authors(first, second, expected):
    assert agreement("authors", first, second, TITLE) == pytest.approx(expected)


def test_a_name_that_only_repeats_the_code_agrees_with_nothing():
    assert agreement("name", "QZX Airport", "QZX Airport", CODE) == 0
    assert agreement("name", "QZX International Airport", "Quiet Zone X Airport", CODE) == 0
    assert agreement("name", "Oslo Airport", "Oslo Airport", CODE) == 1


def test_a_choice_agrees_by_its_letter_or_its_words():
    question = "Which is largest? A) Mars B) Jupiter"
    assert agreement("answer", "B", "It is Jupiter.", question) == 1
    assert agreement("answer", "B", "A) Mars", question) == 0
