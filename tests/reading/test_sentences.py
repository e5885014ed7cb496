import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from askagain.reading.sentences import split_sentences


@pytest.mark.parametrize(
    "expected",
    [
        ["Dr. Okafor met Prof. J. R. Lind in St. Louis.", "They spoke for 2.5 hours."],
        ["She moved to the U.S. in 1990.", "The U.S. Navy hired her."],
        ["He left the U.S.", "He never came back."],
        ["It opens at 9 a.m.", "Guests wait outside.", "A book by J. Roberts says so."],
        ["He fought in World War I.", "After it he farmed."],
        ["It reached No. 4 on Jan. 12.", "Did it stay?", "No.", "It fell."],
        ["Some cities, e.g. Oslo, are cold.", "Others are not."],
        ['He said, "Stop."', "She did not."],
        ['"Help!" was a hit.', "It sold well.[3]", "Then it faded."],
        ["Ada King (b. 1815. London) wrote notes.", "See example.org for them."],
        ["It sank.[^2]", "It was raised.³", "He joined Orrel Ltd.", "Sales rose."],
        ["Smith et al. (2020) found it.", "3 labs agreed."],
        ["Er wurde am 3. Oktober geboren.", "Élise kam später."],
        ["Л. Н. Толстой родился в 1828 году.", "Он писал романы."],
        ["वह दिल्ली में रहता है।", "वह लेखक है।"],
        ["أين ولد؟", "ولد في مصر."],
        ["it was built in 1900.", "it fell in 1950."],
    ],
)
def test_sentences_come_back_as_written(expected):
    assert split_sentences(" ".join(expected)) == expected


def test_scripts_without_spaces():
    assert split_sentences("他生于1881年。他说：“好！”他是作家") == [
        "他生于1881年。",
        "他说：“好！”",
        "他是作家",
    ]


def test_each_entry_of_a_list_is_a_sentence_without_its_mark():
    text = "## Life\n1. Born in Leeds\n2) Died in York. Buried there.\n- wrote plays\n\n---\n* Sang"
    assert split_sentences(text) == [
        *("Life", "Born in Leeds", "Died in York.", "Buried there.", "wrote plays", "Sang")
    ]


def test_a_wrapped_line_goes_on():
    assert split_sentences("She was born\nin Leeds.\nshe left.") == [
        "She was born\nin Leeds.",
        "she left.",
    ]


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.text(alphabet='Aab U.S!?"()\n。好', max_size=60))
def test_sentences_are_pieces_of_the_text_in_order(text):
    start = 0
    for sentence in split_sentences(text):
        start = text.index(sentence, start) + len(sentence)
    assert "".join(split_sentences(text)).count("好") == text.count("好")
