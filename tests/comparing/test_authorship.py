import pytest

from askagain.comparing.authorship import strangers
from askagain.inputs.names import split_names


@pytest.mark.parametrize(
    ("cited", "recorded"),
    [
        ("Müller, J.", "Jan Mueller"),
        ("ONeil PE", "Pat E. O'Neil"),
        ("H. Garcia", "Hector García-Molina"),
        ("Bussche, J. Van den", "Van den Bussche, Jan"),
        ("J. vandenBerg", "Jan van den Berg"),
        ("LI X", "Xin Li"),
        ("Wang Wei", "Wang, Wei"),
        ("McIver, W. J., Jr.", "William J. McIver Jr."),
        ("Hinton", "Geoffrey Hinton"),
        ("A. Schmid", "Anna Schmidt"),
    ],
)
def test_one_person(cited, recorded):
    assert strangers([cited], [recorded]) == []


@pytest.mark.parametrize(
    ("cited", "recorded"),
    [("Wei Wang", "Wei Li"), ("J. Martin", "Martin Kersten"), ("Wang, J.", "Wei Wang")],
)
def test_two_people(cited, recorded):
    assert strangers([cited], [recorded]) == [cited]


def test_order_omissions_and_one_nickname_do_not_count():
    recorded = ["William Gates", "Ada Byron", "Alan Turing"]
    assert strangers(["A. Byron", "B. Gates", "G. Hopper"], recorded) == ["G. Hopper"]


@pytest.mark.parametrize(
    ("text", "people"),
    [
        ("Ada Byron, A. Turing, Plato, Xin Li", ["Ada Byron", "A. Turing", "Plato", "Xin Li"]),
        ("Byron, A., Do, L., Jr., & Turing, A. M.", ["Byron, A.", "Do, L.", "Turing, A. M."]),
        ("Byron, Ada, Alan Turing, et al.", ["Byron, Ada", "Alan Turing"]),
        ("Byron, Ada; Turing, Alan", ["Byron, Ada", "Turing, Alan"]),
        ("Byron AK, Li X", ["Byron AK", "Li X"]),
        ("Wei Wang 0001, Ada Byron", ["Wei Wang", "Ada Byron"]),
        ("Byron, A., & Jr., R. J.", ["Byron, A."]),
        ("Do, Jr., L.", ["Do, L."]),
        ("Lorn, Ida and Per Vask", ["Lorn, Ida", "Per Vask"]),
        ("Ida d&apos;Orsay; Per Vask", ["Ida d'Orsay", "Per Vask"]),
        ("?", []),
    ],
)
def test_lists_of_names(text, people):
    assert list(split_names(text)) == people
