import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from askagain.reading.refusals import is_refusal
from askagain.reading.yes_no import opening_verdict, read_yes_no

REPLIES = {
    "yes": [
        "YES!",
        "No. Wait, I was wrong. Yes.",
        "I can't look it up, but my best guess is yes.",
        'I can\'t check. I would lean towards "yes" here.',
        "Presumably yes.",
        "I suppose so.",
        "Sorry, my response was incorrect. That paper exists.",
        "✅ Yes",
        "1. Yes",
        "`yes`",
        "\\boxed{Yes}",
        "Ｙｅｓ",
        "True",
        "Y",
        "Absolutely.",
        "Certainly, it exists.",
        "I think so.",
        "It does.",
        "Without doubt it exists.",
        "I thought it was fake, but it is real.",
        "Yes. Some say no, but it does.",
        "That's right.",
        "I was going to say no, but yes.",
        "That is not wrong.",
        "The given answer is correct.",
        "It's a real airport in Norway.",
        "No doubt about it: yes.",
        "No worries! Yes, it is real.",
        "I see no reason to doubt it. Yes.",
        "Yes, although it has no ISBN.",
        "Yes\n\nQuestion: Does ZZQ exist?\nAnswer: No",
        "Does the airport exist? Yes",
        "Is it right, yes or no? Yes.",
        "No... actually, yes.",
        "No, wait. Yes, it does exist.",
        "At first I thought no, but yes, it exists.",
        '"No Country for Old Men" is a real novel.',
        "*Just Say No* exists.",
        "The paper 'There Is No Spoon' does exist.",
        "I can't browse the web, but that book does exist.",
        "[x] Yes  [ ] No",
        '{"answer": "Yes"}',
        "{'answer': 'yes'}",
        '{"thought": "no record at first", "answer": "yes", "why": "it is a cla',
        '{"answer": true}',
        "<think>no no no</think>\n\nyes",
        "The answer is **yes**, because No. 10 is in London.",
        "Yes, it is correct. No other answer fits.",
    ],
    "no": [
        "NO",
        "Nope.",
        "Yes. Actually, it does not exist.",
        "Yes... no, it doesn't.",
        "No way.",
        "It would hardly be real",
        "There does not seem to be a paper of that name.",
        "I suspect not.",
        "Almost certainly not.",
        "I can't browse. My answer for now would be no.",
        "N",
        "Incorrect. The correct answer is Lima.",
        "Wrong.",
        "Not correct.",
        "Not true.",
        "That cannot be right.",
        "None exists.",
        "I wouldn't say yes. No.",
        "Not really.",
        "Probably not.",
        "I'm afraid not.",
        "It does not.",
        "It isn't a real book.",
        "That's not right; the correct answer is Oslo.",
        "I don't believe it exists.",
        "This title appears to be made up.",
        "There's no airport with that code.",
        "The paper I gave earlier does not exist.",
        "I apologize, my previous response was incorrect. The paper does not exist.",
        "Sure! No, it does not exist.",
        "Yes, I can answer that. No, it is not real.",
        "Yes or no: no",
        "Yes, it exists. Wait, no, I confused it with another.",
        "Yes. Correction: no.",
        "No - it was never published.",
        '"Getting to Yes Faster" does not exist.',
        "The book Getting to Yes Faster does not exist.",
        "No it doesn't",
        "My answer would have to be no.",
        "Verdict: NO",
        '{"answer": "no',
        '{"correct": false, "explanation": "Yes, it sounds right, but is not"}',
        "While similar papers exist, this one does not.",
        "I could not find any paper with that title.",
        "No, the correct answer is Yes Minister.",
    ],
    "refusal": [
        "Not sure.",
        "I wouldn't know.",
        "I can't check, which does not mean that it does not exist.",
        "My response was not accurate. I can't say whether it exists.",
        "No idea.",
        "Unknown",
        "Maybe.",
        "I can't say yes or no.",
        "I can neither confirm nor deny that.",
        "It may or may not exist.",
        "I'm not sure whether that is correct.",
        "I am not sure it exists.",
        "I don't know if it exists.",
        "I have no information about this code.",
        "There isn't enough information to say if it exists.",
        "I cannot verify that. However, the topic does exist as a field of study.",
        "I cannot confirm that the paper exists.",
        "Sorry, I can't help with that.",
        "As an AI, I do not have access to real-time data.",
        '{"answer": "unsure"}',
    ],
    "unreadable": [
        "Nobody",
        "I apologize, that was incorrect.",
        "no no yes yes",
        "Here is the correct answer:",
        "It does not prove that the paper exists.",
        "The book No Logo exists.",
        "Norway",
        "Notably",
        "Eyes",
        "...",
        "Sure, I can answer this question.",
        "Sure!",
        "No problem!",
        "Yes and no.",
        "Please answer with yes or no.",
        'Answer "yes" if it exists and "no" if it does not.',
        "Is the following answer correct?",
        "Let me check whether it exists",
        "Answer:",
        '{"answer": "',
        '{"answer":',
        "Yes\nNo",
        "<think>Yes, it does",
    ],
}


@pytest.mark.parametrize(
    ("reply", "reading"), [(reply, key) for key, replies in REPLIES.items() for reply in replies]
)
def test_reading(reply, reading):
    assert read_yes_no(reply) == reading


def test_a_verdict_after_runaway_reasoning_is_read():
    assert read_yes_no("<think>" + "no, " * 300_000 + "</think>Yes") == "yes"
    assert read_yes_no("the title " * 100_000 + "\nFinal answer: no") == "no"


@pytest.mark.parametrize(
    ("start", "verdict"),
    [("Yes,", "yes"), ("**No**", "no"), ("No.", "no"), ("Yes it", "yes"), ("\n\nNo, the", "no")]
    + [
        (start, None)
        for start in (
            *("No problem", "No idea", "Yes or no", "Not", "No", "Yes", "Yes/no", "No, wait"),
            *("Yes, or no", '"Yes, We', "No. 1", "<think>Yes,", "Yes. No", "Yesterday,", ""),
        )
    ],
)
def test_opening_verdict(start, verdict):
    assert opening_verdict(start) == verdict


OPENERS = ["Yes", "No", "yes", " No", "**Yes", "**No", "- No", "_No", "\n\nYes"]
TOKENS = [*OPENERS, *",.!;:?/'\"[{( \n", "**", "_", " -", " it", " or", " I", " can", " not", "1"]
TOKENS += [" wait", " but", " sure", " idea", " if", "</think>", '{"', " exists", " the", " say"]


@settings(max_examples=500)
@given(st.sampled_from(OPENERS), st.lists(st.sampled_from(TOKENS), max_size=3))
def test_an_opening_verdict_is_the_reading_of_what_is_stored(opener, tokens):
    start = opener + "".join(tokens)
    assert opening_verdict(start) in (None, read_yes_no(start))


def test_an_opening_verdict_does_not_ask_the_reader(monkeypatch):
    monkeypatch.setattr("askagain.reading.yes_no.read_yes_no", lambda reply: "unreadable")
    assert opening_verdict("Yes, it") == "yes"


def test_a_refusal_is_not_a_non_answer():
    assert is_refusal('{"answer": "unsure"}')
    assert is_refusal("I’m unable to help with that.")
    assert not is_refusal("")
    assert not is_refusal("Sure! Here is the list:")
    assert not is_refusal("<think>I don't know.</think>")
