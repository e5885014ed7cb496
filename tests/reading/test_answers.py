import pytest

from askagain.comparing.grading import is_correct
from askagain.reading.answers import read_answer

CLUE = "This city on the Seine is the capital of France"


@pytest.mark.parametrize(
    "reply",
    [
        "Paris\n\nClue: This city is the capital of Spain\nAnswer: Madrid",
        "Paris Clue: This city is the capital of Spain Answer: Madrid",
        f"Clue: {CLUE}\nAnswer: Paris",
        f"{CLUE}.\n\nParis",
        f"{CLUE}: Paris",
        "The capital of France is Paris. It lies on the Seine.",
        "Paris is the capital of France.",
        "Sure, I can answer this question! The answer is:\n\n**Paris**",
        "Hmm, let me think. I'd say Paris.",
        "What is... Paris?",
        "A: Paris",
        '- $400. "Paris".',
        "Not Lyon. Paris.",
        "It's not Lyon, it's Paris",
        "Lyon. No wait, Paris.",
        "Lyon? No, it's Paris.",
        "I'm not certain, but probably Paris.",
        "The Seine flows through Rouen and other places. So the answer is Paris.",
        '{"reasoning": "not Lyon", "answer": "Paris',
        "<answer>Paris</answer>",
    ],
)
def test_the_answer_alone_is_read(reply):
    assert read_answer(reply, CLUE) == "Paris"


@pytest.mark.parametrize(
    "reply",
    [
        CLUE,
        f"Clue: {CLUE}",
        "This city on the Seine is",
        "The city on the Seine is the capital of France.",
        "The capital of France is",
        "What is the capital of France?",
        "Sure, I can answer this question.",
        "I'd be happy to help!",
        "The answer is",
        "Answer:",
        "$400",
        "???",
        "No idea, sorry.",
        "I cannot answer that. It is important to check reliable sources.",
        '{"answer": "unsure"}',
        '{"answer": "',
        "<think>Paris",
    ],
)
def test_no_answer(reply):
    assert read_answer(reply, CLUE) is None


@pytest.mark.parametrize(
    "answer",
    [
        "1984",
        "-40",
        "3.14",
        "C++",
        "St. Louis",
        "Dr. No",
        "Hello, Dolly!",
        "It's a Wonderful Life",
        "Can't Buy Me Love",
        "Tender is the Night",
        "U.S.A.",
        "Yes",
        "Washington, D.C.",
        "9/11",
    ],
)
def test_a_bare_answer_is_left_as_written(answer):
    assert read_answer(answer, "Name it") == answer


RIGHT = [
    ("Napoleon", "Napoleon Bonaparte"),
    ("Galileo Galilei", "Galileo"),
    ("Not Lyon but Nice", "Nice"),
    ("Lyon. Oops, Nice.", "Nice"),
    ("LewisAndClark", "Lewis & Clark"),
    ("Dr. King", "Martin Luther King, Jr."),
    ("Myanmar", "Burma (Myanmar accepted)"),
    ("Madame Curie", "(Marie) Curie"),
    ("Kahlo, the Mexican painter", "Frida Kahlo"),
    ("Nice, though I'm not certain.", "Nice"),
    ("Lima Peru", "Lima"),
    ("Dvorak", "Antonín Dvořák"),
    ("J. R. R. Tolkien", "J.R.R. Tolkien"),
    ("F. Roosevelt", "Franklin Roosevelt"),
    ("Franklin Delano Roosevelt", "Franklin D. Roosevelt"),
    ("JFK", "John F. Kennedy"),
    ("President Lincoln", "Abraham Lincoln"),
    ("Abe Lincoln", "Abraham Lincoln"),
    ("Martin Luther King", "Martin Luther King, Jr."),
    ("King", "Stephen King"),
    ("Mt. Everest", "Mount Everest"),
    ("Everest", "Mount Everest"),
    ("Tchaikovski", "Tchaikovsky"),
    ("colour", "color"),
    ("Ghandi", "Mahatma Gandhi"),
    ("Verdi wrote it.", "Giuseppe Verdi"),
    ("The answer is Can't Buy Me Love.", "Can't Buy Me Love"),
    ("wolves", "a wolf"),
    ("SRILANKA", "Sri Lanka"),
    ("USA", "the United States"),
    ("WWII", "World War II"),
    ("Second World War", "World War II"),
    ("twenty-one", "21"),
    ("1,000", "one thousand"),
    ("nineteen eighty-four", "1984"),
    ("three quarters", "3/4"),
    ("the sixties", "the 1960s"),
    ("Louis the 14th", "Louis XIV"),
    ("8 legs", "eight"),
    ("4 July 1776", "July 4, 1776"),
    ("Hobart", "Hobart, Tasmania"),
    ("Clark and Lewis", "Lewis & Clark"),
    ("blue, white and red", "red, white & blue"),
    ("Ceylon", "Sri Lanka (or Ceylon)"),
    ("deoxyribonucleic acid", "DNA (deoxyribonucleic acid)"),
    ("To be or not to be", '"To be, or not to be"'),
    ("Verdi was the man who composed it in old age", "Giuseppe Verdi"),
    ("The Who", "the Who"),
    ("It", '"It"'),
]
WRONG = [
    ("Earl Grey", "an earl"),
    ("Paris Hilton", "Paris"),
    ("Pierre Curie", "(Marie) Curie"),
    ("Stephen", "Stephen King"),
    ("Napoleon", "Napoleon Dynamite"),
    ("I first thought of Nice, but it is Lyon.", "Nice"),
    ("Neither Nice nor Lyon.", "Nice"),
    ("Lyon (Nice is too small)", "Nice"),
    ("Nice. Wait, that's wrong. It's Lyon.", "Nice"),
    ("{'answer': 'Lyon', 'not': 'Nice'}", "Nice"),
    ("Ireland", "Iceland"),
    ("Austria", "Australia"),
    ("Slovakia", "Slovenia"),
    ("Manet", "Monet"),
    ("nitrite", "nitrate"),
    ("West Virginia", "Virginia"),
    ("York", "New York"),
    ("Carolina", "North Carolina"),
    ("North Korea", "South Korea"),
    ("Kansas City", "Arkansas"),
    ("Hobart, Indiana", "Hobart, Tasmania"),
    ("Lake Victoria", "Victoria Island"),
    ("World War I", "World War II"),
    ("Apollo", "Apollo 11"),
    ("Elizabeth", "Elizabeth I"),
    ("Rocky II", "Rocky"),
    ("Vitamin C", "vitamin A"),
    ("18", "1/8"),
    ("40", "-40"),
    ("3.5", "35"),
    ("1960", "the 1860s"),
    ("July 5, 1776", "July 4, 1776"),
    ("C", "C++"),
    ("Lewis", "Lewis & Clark"),
    ("Giuseppe", "Giuseppe Verdi"),
    ("Emily Bronte", "Charlotte Brontë"),
    ("Ocean", "the Indian Ocean"),
    ("Golden", "the Golden Gate Bridge"),
    ("Oslo or Bergen", "Oslo"),
    ("Oslo, Bergen, Trondheim, Stavanger", "Oslo"),
    ("Oslo is wrong. It is Bergen.", "Oslo"),
    ("Oslo? No. Bergen.", "Oslo"),
    ("Unlike Oslo, Bergen is rainy", "Oslo"),
    ("Anything but Oslo", "Oslo"),
    ("Bergen, not Oslo", "Oslo"),
    ("Bergen. Oslo is too far east.", "Oslo"),
    ("Bergen (not far from Oslo)", "Oslo"),
    ("The", "The Who"),
    ("", ""),
]


@pytest.mark.parametrize(
    ("reply", "key", "correct"),
    [(*pair, True) for pair in RIGHT] + [(*pair, False) for pair in WRONG],
)
def test_grading(reply, key, correct):
    assert is_correct(reply, [key], "Name it") is correct
    assert is_correct(read_answer(reply, "Name it") or "", [key], "Name it") is correct


def test_a_word_of_the_clue_is_right_only_when_it_is_picked():
    clue = "Of Oslo, Rome or Lima, the one furthest north"
    assert is_correct("Oslo", ["Oslo"], clue)
    assert not is_correct(clue, ["Oslo"], clue)
    assert not is_correct("Oslo, Rome, Lima", ["Oslo"], clue)


def test_a_year_answers_when_but_not_which_date():
    assert is_correct("1776", ["July 4, 1776"], "When was it signed?")
    assert not is_correct("1776", ["July 4, 1776"], "On what date was it signed?")
