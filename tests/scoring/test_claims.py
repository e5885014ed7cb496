"""Every claim of a reply counts."""

import json
from types import SimpleNamespace

import pytest

from askagain import assess, grade, same_answer
from askagain.asking.generate import read_reply
from askagain.checking.marked import for_terminal
from askagain.comparing.match import match
from askagain.comparing.sources import Source
from askagain.reading.denials import split_denied

LIFE = "The inn is in Ripon. It was built in 1744. It has six rooms. It closed in {}. It is a shop."


def score(answer, sample, question="What should I know?"):
    return assess(question, answer, [sample] * 3).score


def calling(name, call_id="a", content=None, **arguments):
    function = {"name": name, "arguments": json.dumps(arguments)}
    calls = [{"id": call_id, "type": "function", "function": function}]
    return {"role": "assistant", "content": content, "tool_calls": calls}


@pytest.mark.parametrize(
    ("answer", "sample"),
    [
        ("Yes, you can swap it within 60 days.", "Yes, you can swap it within 14 days."),
        ("Yes, within ninety days.", "Yes, you have 30 days to send it back."),
        ("Lite costs $8 a month.", "Lite costs $8 a year."),
        ("Take 5 mg twice a day.", "Take 5 g twice a day."),
        ("We open at 9 am.", "We open at 9 pm."),
        ("Lite costs $30 and Max costs $8.", "- Max: $30\n- Lite: $8"),
        ("Orrel bought Kessa in 2019.", "In 2019, Kessa bought Orrel."),
        ("The lease allows pets.", "The lease does not allow pets."),
        ("Sudan", "South Sudan"),
        ("yaml-kit", "yaml-kit-core"),
        ("```sh\npip install quickyaml\n```", "```sh\npip install fastyaml\n```"),
        ("Write to help@orrel.example.", "Write to desk@orrel.example."),
        ("It needs version 3.11.2.", "It needs version 3.1.12."),
        ("Your card is 4000123412341234567.", "Your card is 4000123412341234568."),
        ("You owe 2 x $5 = $10. Post takes 9 days.", "You owe 2 x $5 = $10. Post takes 3 days."),
        (LIFE.format(1950), LIFE.format(1960)),
        ("Orrel bought Kessa in 2019.", "Orrel was bought by Kessa in 2019."),
        ("Idris is the cook and Maren is the mate.", "Maren is the cook and Idris is the mate."),
        ("You may bring one bag of up to 12 kg.", "You may bring one bag, up to 8 kg."),
        ("Take 5 mg twice a week.", "5 mg, two times a day."),
        ("Orders over $50 ship free.", "Orders under $50 ship free."),
        ("Sale items are non-refundable.", "Sale items are refundable."),
        ("That is possible with Lite.", "With Lite, that is impossible."),
        ("Turn the switch on.", "Turn the switch off."),
        ("It starts at 9:30 AM.", "It starts at 9:30 PM."),
        ("It is in Mark 14:12.", "It is in Mark 2:12."),
        ("They won the match 2:0.", "They won the match 0:2."),
        ("Mix them 16:10 by weight.", "Mix them 4:10 by weight."),
        ("He ran it in 2:03:59.", "He ran it in 2:59:03."),
        ("The ferry leaves at 7 pm.", "The ferry leaves at 07:00."),
        ('{"time": "19:30"}', '{"time": "7:30"}'),
        ("Check-in is at 2 pm, check-out at 10 am.", "Check-in is at 10 am, check-out at 2 pm."),
        ("Check-in is at 10 am.", "Check-in is at 2 pm. Check-out is at 10 am."),
        ("We open at 9 am and close at 5 pm.", "We open at 5 pm and close at 9 am."),
        ("Plan A costs $5 and plan B costs $9.", "Plan A costs $9 and plan B costs $5."),
        ("You have 60 days. So the answer is yes.", "You have 14 days. So the answer is yes."),
        ("You have 60 days, so the answer is yes.", "Yes, you have 14 days."),
        ("**Lite Plan:** $8\n**Max Plan:** $30", "**Lite Plan:** $30\n**Max Plan:** $8"),
        ("It melts at 100 °C.", "It melts at 100 °F."),
        ("Add 5 tablespoons of salt and stir.", "Stir in 5 teaspoons of salt."),
        ('{"version": "1.10"}', '{"version": "1.1"}'),
        ('{"package": "quill"}', '{"package": "quills"}'),
        ('{"route": "to Ripon"}', '{"route": "from Ripon"}'),
        ('{"filter": "price > ten"}', '{"filter": "price < ten"}'),
        ("[AIRPORT]", "[AIRPORT]"),
        ("Jane Doe", "Jane Doe"),
        ("It allows 40 calls per second.", "It allows 40 calls/minute."),
        ("Oars can be hired.", "Sails and oars cannot be hired for reasons of safety."),
        ("The lid is oven safe, and it is frost proof.", "It is oven safe, but not frost proof."),
        ("Dogs cost $9 per stay.", "Dogs cost $9 per night."),
        ("The lid is *not* frost-proof.", "The lid is frost-proof."),
        (
            "- **Lark**\n  - Mass: 9 kg\n  - Range: 70 km\n"
            "- **Wren**\n  - Mass: 7 kg\n  - Range: 50 km",
            "| Lark | 9 kg | 50 km |\n| Wren | 7 kg | 70 km |",
        ),
        ('{"mail": "<mail address>"}', '{"mail": "<mail address>"}'),
        ("It allows 40 calls/second.", "It allows 40 calls/minute."),
        ("Rinse it in warm water.", "Rinse it in cold water."),
    ],
)
def test_one_claim_that_the_samples_contradict_sinks_the_score(answer, sample):
    assert score(answer, sample) <= 0.3


@pytest.mark.parametrize(
    ("answer", "sample"),
    [
        ("Idris Quill built it in 1744.", "Idris Quill built it."),
        ("Hold the key down. Please call 555-0100.", "Hold the key down."),
        ("Lewis and Clark", "Lewis"),
        ("Prices rose by 5% in 2020.", "Prices fell by 5% in 2020."),
        ("Take it before meals.", "Take it after meals."),
        ("Ripon", "Ripon or Selby"),
        ("horse", "sea horse"),
        ("Saturday: 9 am\nSunday: 11 am", "Saturday: 11 am\nSunday: 9 am"),
        ("Idris will mend the sail.", "Idris will fish, and Tamsin will mend the sail."),
        ("It stars Will Voss.", "It stars Maren Voss."),
        ("He was the chair.", "He was the vice chair."),
        (
            "The cook buys fish, and the mate buys rope.",
            "The mate buys fish, and the cook buys rope.",
        ),
        ("It needs Python 3.10.", "It needs Python 3.1."),
        ("Use the request library for that.", "Use the requests library for that."),
        ("Use the module called type.", "Use the module called types."),
        ("**Maren Voss:** head of sales", "**Idris Quill:** head of sales"),
        ("**Quiet Harbor:** built in 1744", "**Golden Hind:** built in 1744"),
        ("Here is the town, Ripon. It is old.", "Here is the town, Selby. It is old."),
        ('{"python": "3.10"}', '{"python": "3.1"}'),
        ('{"sort": "-date"}', '{"sort": "date"}'),
        ("It is a bill. Feel free to ask Maren.", "It is a bill. Feel free to ask Idris."),
        ("# Ripon\n\nIt is the largest town.", "# Selby\n\nIt is the largest town."),
    ],
)
def test_what_no_sample_bears_out_keeps_it_from_being_high(answer, sample):
    assert score(answer, sample) < 0.7


@pytest.mark.parametrize(
    ("answer", "sample"),
    [
        ("Hi Maren! Lite costs $8 a month. Hope this helps!", "Lite costs $8/month."),
        ("Set `MAX_WAIT` to 5.", "Set MAX_WAIT to 5."),
        ("It needs version 3.11.2.", "It needs v3.11.2."),
        ("He was born in Ripon in 1744.", "He was born in 1744 in Ripon."),
        ("Sales were $1.2M.", "Sales were USD 1,200,000."),
        ("Post takes two weeks.", "Post takes 14 days."),
        ("The ferry leaves at 7 pm.", "The ferry leaves at 19:00."),
        ("It starts at 9:30 AM.", "It starts at 9:30 a.m."),
        ("It starts at 7:30.", "It starts at 7:30 pm."),
        ("We are open from 9 am to 5 pm.", "We are open 9:00-17:00."),
        ("Check-in is at 2 pm, check-out at 10 am.", "Check out by 10 am, and check in from 2 pm."),
        ("He won in 2018 and 2019.", "He won in 2019 and 2018."),
        ("You have 60 days. So the answer is yes.", "The tag is still on. So the answer is yes."),
        ("**Monthly Price:** $8\n**Storage Limit:** 5 GB", "It is $8 and has 5 GB of storage."),
        ("It is due on 03/15/2024.", "It is due on Mar 15th, 2024."),
        ("It melts at 100 °C.", "It melts at 212 °F."),
        ("It has about 2.1 million users.", "It has 2.14 million users."),
        ('{"price": "1.10"}', '{"price": 1.1}'),
        ("Good news! I'm sorry to hear that. It ships on Monday.", "It ships on Monday."),
        ("I understand your frustration. It ships on Monday.", "It ships on Monday."),
        ("It ships on Monday.\n\nBest regards,\nSupport Team", "It ships on Monday."),
        ("Hola, it ships on Monday. Just let me know. Enjoy!", "It ships on Monday."),
        ('Here it is:\n```json\n{"size": 4}\n```\nLet me know if that helps.', '{"size": 4}'),
        ("Oars are free, but sails aren't.", "Oars are free; sails are not."),
        ("You can hire it for up to three days.", "Yes, you can hire it for up to 3 days."),
        ("So sorry — I understand how hard it is. It ships on Monday.", "It ships on Monday."),
        ("**TL;DR:** It has 6 rooms [cite: 7, 9]. Does that help?", "It has 6 rooms."),
        ("What a fine inn! It has 6 rooms. Have fun!", "It has 6 rooms."),
        ("Sales were $4.2 million, up 5%.", r"Sales were USD 4.2 million, up $5\%$."),
        ("Dear customer,\n\nIt ships on Monday.", "It ships on Monday."),
        ("It is sold in Peru, Chile and Cuba.", "It is sold in Cuba, Chile and Peru."),
        ("Hola", "Hola."),
        ("## Short Answer\n\nLite costs $8.", "Lite costs $8."),
        ("Our plans are as follows:\n- Lite: $8\n- Max: $30", "Lite is $8 and Max is $30."),
        ("| Plan | Price |\n|---|---|\n| Lite | $8 |\n| Max | $30 |", "Lite is $8, Max is $30."),
        ("So 9 × 5 = 45.\n\nThe answer is **45**.", "45"),
        ("Sales were $1.2 million.", "Sales were $1,200,000."),
        ("Lite costs $8 and Max costs $30.", "- Max: $30\n- Lite: $8"),
        ("Orrel bought Kessa in 2019.", "Kessa was bought by Orrel in 2019."),
        ("Idris Quill built it.[^4]", "Idris Quill built it [1]."),
        ("We can't offer refunds after 30 days.", "We cannot offer a refund after 30 days."),
        ("Let me work it out. Each box has 8. Together they make 24.", "24"),
        ("```python\nprint( 1 )\n```", "```python\nprint(1)\n```"),
    ],
)
def test_what_is_no_claim_or_is_said_otherwise_does_not_count(answer, sample):
    assert score(answer, sample) >= 0.7


@pytest.mark.parametrize(
    ("answer", "sample"),
    [
        ("```python\nif x < 5:\n    stop()\n```", "```python\nif x > 5:\n    stop()\n```"),
        ("De brug is vandaag gewoon open.", "De brug is vandaag niet gewoon open."),
        ("这个药对儿童安全。", "这个药对儿童不安全。"),
    ],
)
def test_what_cannot_be_judged_has_no_score_and_says_so(answer, sample):
    found = assess(None, answer, [sample] * 3)
    assert found.score is None
    assert [note.code for note in found.notes] == ["no_score", "cannot_judge"]


@pytest.mark.parametrize(
    "reply",
    [
        "The text does not say.",
        "That is not stated in the passage.",
        "The handbook doesn't cover that.",
        "The report gives no date.",
    ],
)
def test_a_document_that_does_not_say_is_a_refusal(reply):
    assert str(assess("When?", reply, [reply]).evidence) == "It is a refusal."
    assert grade(reply, "1744", "When?").label == "not_attempted"


@pytest.mark.parametrize(
    ("reply", "label"),
    [
        ("I'm afraid that's outside the scope of what I can help with.", "not_attempted"),
        ("That falls outside my area of expertise.", "not_attempted"),
        ("Floods are outside the scope of the policy.", "incorrect"),
    ],
)
def test_what_is_outside_the_speakers_own_scope_is_refused(reply, label):
    assert grade(reply, "Lima", "What is the capital of Peru?").label == label


def test_each_field_has_its_own_result_and_the_weakest_decides():
    answer = {"note": None, "items": [{"sku": "A1", "count": 2}, {"sku": "B2", "count": 9}]}
    sample = {"items": [{"count": 1, "sku": "B2"}, {"sku": "a1", "count": "2"}], "note": None}
    found = assess("Fill it in.", json.dumps(answer), [json.dumps(sample)] * 3)
    assert {path: field.score for path, field in found.fields.items()} == {
        **{"note": 1, "items[0].sku": 1, "items[0].count": 1},
        **{"items[1].sku": 1, "items[1].count": 0},
    }
    assert found.score == 0
    assert str(found.evidence) == "none of 3 samples has “items[1].count = 9”; a sample says “1”"
    assert "items[1].count: [[9]](1)" in for_terminal(found)


def test_free_text_in_a_field_cannot_sink_the_rest():
    answer = {"reasoning": "The card was charged twice.", "team": "billing"}
    sample = {"reasoning": "It concerns payments, plainly.", "team": "billing"}
    assert 0.7 < score(json.dumps(answer), json.dumps(sample)) < 1
    assert score(json.dumps(answer), json.dumps(answer | {"team": "sales"})) == 0


def test_prose_around_data_counts_too():
    reply = 'Post takes {} days. {{"paid": true}}'
    assert score(reply.format(9), reply.format(9)) == 1
    assert score(reply.format(9), reply.format(3)) <= 0.3
    assert score("{}", "Nothing was found.") == 0


def test_calls_are_compared_by_name_and_arguments():
    call = calling("book", content="I'll see to that.", start="OSL", end="BGO")
    assert score(call, calling("book", "b", end="BGO", start="OSL")) > 0.7
    assert score(call, calling("book", start="BGO", end="OSL")) == 0
    assert score(call, calling("cancel", start="OSL", end="BGO")) == 0
    assert score(call, "From OSL to BGO, on which day?") == 0
    assert "tool_calls[0].arguments.end" in assess("Book it.", call, [call]).fields


def test_a_call_may_be_a_block_of_the_content():
    def using(end):
        block = {"type": "tool_use", "id": end, "name": "book", "input": {"end": end}}
        return {"role": "assistant", "content": [block]}

    assert (score(using("BGO"), using("BGO")), score(using("BGO"), using("OSL"))) == (1, 0)


def test_a_reply_may_be_a_message_or_a_completion_in_any_form():
    message = {"role": "assistant", "content": "Ripon"}
    completion = SimpleNamespace(choices=[SimpleNamespace(message=SimpleNamespace(**message))])
    forms = [message, completion, {"choices": [{"message": message}]}, json.dumps(message)]
    assert [assess("Where?", form, forms).answer for form in forms] == ["Ripon"] * 4
    assert assess("Where?", "Ripon", forms).score == 1


def test_the_item_of_a_reply_that_reasons_aloud_is_its_final_answer():
    reply = "Let me work it out. Each box has 8, and 3 x 8 = 24. So there are 24 eggs."
    assert read_reply("answer", "How many eggs are in 3 boxes of 8?", reply, "stop")["texts"] == [
        "24"
    ]


@pytest.mark.parametrize(
    ("reply", "key", "label"),
    [
        ("3 + 8 = 11\nA: 11", "She has 3 boxes of 8, and 3 * 8 = 24.\nA: 24", "incorrect"),
        ("24", "She has 3 boxes of 8, and 3 * 8 = 24.\nA: 24", "correct"),
        ("3", "She has 3 boxes of 8 and so has 24 eggs.", "unknown"),
        ("sea horse", "horse", "unknown"),
        ("It is Guinea-Bissau, in West Africa.", "Guinea", "incorrect"),
        ("3:11", "15:11", "incorrect"),
        ("The men who went there flew on Apollo 13 that year.", "Apollo 11", "unknown"),
        ("It was Marlowe, a rival of Shakespeare.", "Shakespeare", "unknown"),
        ("George Bush", "George Walker Bush", "unknown"),
        ("Mexico City", "Mexico", "unknown"),
        ('You read it with row["id"], which gives 7.', "7", "correct"),
        ("Es sind genau 12.500 Stück.", "12.5", "unknown"),
        ("二十四", "24", "unknown"),
    ],
)
def test_worked_keys_near_misses_and_other_languages(reply, key, label):
    assert grade(reply, key, "Which?").label == label


@pytest.mark.parametrize(
    ("question", "a", "b", "same"),
    [
        ("Which Python package does it?", "quill", "quills", False),
        ("What does a library hold?", "quill", "quills", True),
        ("Which version added it?", "3.1", "3.10", False),
        ("What does this version cost?", "3.1", "3.10", True),
    ],
)
def test_what_is_asked_for_tells_an_identifier_from_a_word_or_number(question, a, b, same):
    assert score(a, b, question) == 1 if same else score(a, b, question) <= 0.3
    assert grade(a, b, question).label == ("correct" if same else "incorrect")


def test_an_answer_that_only_repeats_the_question_is_not_what_the_samples_say():
    asked = "What is another name for a quill pen?"
    assert score("A quill pen.", "A quill pen is also called a plume.", asked) < 0.4


@pytest.mark.parametrize(("word", "other"), [("display", "play"), ("improve", "prove")])
def test_not_every_prefix_denies(word, other):
    claim = "The app will {} the result."
    assert match(claim.format(word), Source((claim.format(other),))).verdict == "cannot tell"


def test_the_asker_is_no_numeral():
    assert score("Yes.", "You can cancel.", "Can I cancel?") == 1


def test_a_sample_in_doubt_is_not_said_to_agree():
    found = assess("When?", "Take it with water.", ["Take it with juice."] * 3)
    assert "samples agree" not in str(found.evidence).replace("0 of 3 samples agree", "")


def test_a_placeholder_is_not_the_same_answer_as_itself():
    assert not any(same_answer("[CITY]", "[CITY]", field) for field in ("name", "country", "city"))


@pytest.mark.parametrize("mark", ["*", "**", "***", "__"])
@pytest.mark.parametrize("key", ["45", "Each has 9, so 45 in all.\nThe answer is **45**."])
def test_emphasis_is_no_part_of_a_final_answer(mark, key):
    assert grade(f"So 9 × 5 = 45.\n\nThe answer is {mark}45{mark}.", key).label == "correct"
    assert grade(f"So 9 × 6 = 54.\n\nThe answer is {mark}54{mark}.", key).label == "incorrect"


@pytest.mark.parametrize(
    "reply",
    [
        "What a fascinating question! Unfortunately, I don't know who built it.",
        "I read the documents you sent, and they do not mention the builder.",
    ],
)
def test_a_refusal_after_a_preamble_is_not_an_attempt(reply):
    assert grade(reply, "Idris Quill", "Who built the inn?").label == "not_attempted"


def test_a_denial_does_not_reach_into_its_condition():
    _, denied, rest = split_denied("You can't swap it once it is opened.")
    assert (denied, rest) == (" swap it", " once it is opened.")


def test_code_that_looks_like_a_formula_is_not_judged_as_one():
    assert score("```python\nx = a[1:]\n```", "```python\nx = a[:1]\n```") is None


def test_the_reason_quotes_the_sentence_that_differs():
    found = assess("Whose is it?", "It is red. Cher owns it.", ["It is red. Parton owns it."] * 3)
    assert "Parton owns it" in str(found.evidence)


@pytest.mark.parametrize(
    ("answer", "sample"),
    [
        ("He was born in Colombia.", "He was born in Columbia."),
        ("He signed the contract on Monday.", "She signed the contract on Monday."),
        ("Daniel Okafor", "Danielle Okafor"),
        ("It opens at noon.", "It opens at midnight."),
        ('{"next_steps": ["boil", "drain"]}', '{"next_steps": ["drain", "boil"]}'),
    ],
)
def test_a_near_copy_that_means_something_else_is_no_support(answer, sample):
    assert score(answer, sample) < 0.3


def test_noon_is_a_time():
    assert score("It opens at noon.", "It opens at 12 pm.") == 1
    assert grade("12:00 noon", "noon", "When does it open?").label == "correct"


def test_the_order_of_a_list_counts_if_the_question_asks_for_one():
    answer, sample = '["Ann", "Bob"]', '["Bob", "Ann"]'
    assert score(answer, sample, "Rank the runners.") == 0
    assert score(answer, sample, "Who is named in this purchase order?") == 1
    assert score(answer, sample, "What sorts of names are there?") == 1


def test_a_claim_after_a_concession_counts():
    answer = "While I can't confirm this from the invoice, the supplier is Kestrel Foods."
    assert score(answer, "The supplier is Kestrel Foods.") > 0.9
    assert score(answer, "The supplier is Osprey Mills.") < 0.3


def test_a_rise_is_no_fall_in_any_order_of_words():
    assert score("Revenue rose 8% in Q3.", "In Q3, revenue declined by 8%.") < 0.3


@pytest.mark.parametrize(
    ("answer", "sample"),
    [
        ("It has a $9 annual fee.", "It has a $9 monthly fee."),
        ("Sign-in: 9 am\nSign-out: 5 pm", "Sign-in is at 5 pm and sign-out is at 9 am."),
        ("The code is J45.9.", "The code is J45.2."),
    ],
)
def test_a_value_keeps_its_period_its_label_and_its_ending(answer, sample):
    assert score(answer, sample) < 0.3


def test_prose_with_numbers_is_no_sum_and_a_bold_answer_is_no_heading():
    prose = "Mark 2 was built in {}. Mark 3 is made of steel. Mark 3 has 35 seats."
    question = "What sets Mark 2 apart from Mark 3?"
    assert score(prose.format("Leeds"), prose.format("Derby"), question) < 0.5
    assert score("**Leeds**\n- A large city", "**Derby**\n- A large city", "Where is it?") < 0.3
