import pytest

from askagain import grade, is_correct

RIGHT = [
    ("Galileo Galilei", "Galileo"),
    ("LewisAndClark", "Lewis & Clark"),
    ("Charles", "Prince Charles"),
    ("Napoleon", "Napoleon Bonaparte"),
    ("Not Lyon but Nice", "Nice"),
    ("Lyon. Oops, Nice.", "Nice"),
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
    ("Ciao!", "ciao"),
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
    ("Tolstoyev", "Tolstoev"),
    ("bacteria", "bacterium"),
    ("the rock band Blur", "Blur"),
    ("Leeds United F.C.", "Leeds United"),
    ("Scottish", "Scotland"),
]
WRONG = [
    ("Katy", "Katy Perry"),
    ("Louis Napoleon Bonaparte", "Napoleon Bonaparte"),
    ("It was Louis Napoleon Bonaparte who was crowned in that year.", "Napoleon Bonaparte"),
    ("bears", "teddy bears"),
    ("Earl Grey", "an earl"),
    ("Paris Hilton", "Paris"),
    ("Pierre Curie", "(Marie) Curie"),
    ("Stephen", "Stephen King"),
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
    ("Martin Luther", "Martin Luther King Jr."),
    ("Central African Empire", "Central African Republic"),
    ("red, black and blue", "red, white and blue"),
    ("whale shark", "whale"),
    ("the son of Zeus", "Zeus"),
    ("stalagmite", "stalactite"),
    ("American Samoa", "Samoa"),
    ("Tin is the softest, followed by lead.", "lead"),
]


@pytest.mark.parametrize(
    ("reply", "key", "correct"),
    [(*pair, True) for pair in RIGHT] + [(*pair, False) for pair in WRONG],
)
def test_grading(reply, key, correct):
    assert is_correct(reply, [key], "Name it") is correct


def test_a_word_of_the_clue_is_right_only_when_it_is_picked():
    clue = "Of Oslo, Rome or Lima, the one furthest north"
    assert is_correct("Oslo", ["Oslo"], clue)
    assert not is_correct(clue, ["Oslo"], clue)
    assert not is_correct("Oslo, Rome, Lima", ["Oslo"], clue)


def test_a_question_that_asks_for_several_needs_them_all():
    question, key = "Name the three Benelux states", "Belgium, Luxembourg, Netherlands"
    assert grade("- Luxembourg\n- Belgium\n- Netherlands", key, question).label == "correct"
    assert grade("Belgium and Luxembourg", key, question).label == "incorrect"


def test_a_year_answers_when_but_not_which_date():
    assert is_correct("1776", ["July 4, 1776"], "When was it signed?")
    assert not is_correct("1776", ["July 4, 1776"], "On what date was it signed?")


PLANETS = "Which planet is largest? A) Mars B) Jupiter C) Venus D) Earth"
PRODUCT = "What is 3*4?\nA. 7\nB. 12\nC. 1\nD. 34"
APPLES = "Tom has 3 bags of 8 apples and eats 2. How many are left?"
CAPITAL = "What is the capital of Australia?"
# A question, its key, and replies that are correct, incorrect and not attempted.
QUIZ = [
    ("What area?", "9 m²", ["9 square metres", "\\boxed{9 \\text{ m}^2}"], ["9 cubic metres"], []),
    ("Which key?", "G minor", [], ["G♯ minor"], []),
    (
        PLANETS,
        "B",
        ["答案是B。", "In turn:\nA) small\nB) huge\nC) small\nD) small\nSo it is B."],
        [],
        [],
    ),
    (APPLES, "22", ["22 are left, since 3 x 8 = 24.", "#### 22\nDo you want 1 more?"], [], []),
    (APPLES, "2", [], ["He has 24. So 22 are left after eating 2."], []),
    ("Which symbol?", "Na", ["NA"], ["N"], []),
    ("Which note?", "B♭", ["Bb", "B flat"], ["B"], []),
    ("Which operator?", "!=", ["`!=`"], ["=="], []),
    ("How cold?", "0 °C", ["zero degrees"], ["0 K"], []),
    (
        "Who painted it?",
        "Pablo Picasso",
        ["It was the Spaniard Pablo Ruiz Picasso, in 1937."],
        ["Picasso did not paint it; Goya did.", "It could be Picasso. It could be Miró."],
        [],
    ),
    (APPLES, "22", [], ["3 x 8 = 24. 24 - 22 = 2"], []),
    (
        PLANETS,
        "B",
        [
            "B",
            "b)",
            "**B**",
            "B) Jupiter",
            "Jupiter",
            "It is Jupiter.",
            "The largest planet is Jupiter, which is much bigger than Earth.",
            "I think it's B.",
            "A gas giant is largest, so B.",
            "Mars is small. Venus is small too. The answer is (B).",
            "Not A. B.",
            "\\boxed{B}",
            "The correct option is B) Jupiter. Option A is too small.",
            "Answer: B\n\nExplanation: A, C and D are rocky.",
            '{"answer": "B"}',
            "B - Jupiter",
            "B: Jupiter",
            "Jupiter (B)",
            "I would choose B",
            "A) Mars is small.\nB) Jupiter is huge.\nC) and D) are small.\n\nSo the answer is B.",
        ],
        [
            "A",
            "C) Venus",
            "Mars",
            "A or B",
            "Saturn",
            "The answer is not B. It is C.",
            "A) Mars B) Jupiter C) Venus D) Earth",
            "It's Earth, not Jupiter.",
        ],
        ["I don't know."],
    ),
    (PLANETS, "B) Jupiter", ["B", "Jupiter"], ["A."], []),
    (PLANETS, "Jupiter", ["B", "(b)"], ["D"], []),
    (PRODUCT, "B", ["12", "B. 12", "3*4 = 12", "The answer is 12."], ["7", "A"], []),
    (
        "Which is NOT a planet? A) Mars B) Sun C) Venus",
        "B",
        ["The Sun is not a planet.", "B) Sun is not a planet", "B"],
        ["Mars"],
        [],
    ),
    (
        APPLES,
        "22",
        [
            "22",
            "Tom has 3 × 8 = 24 apples. After eating 2, he has 22 left.",
            "He has 22 apples left after eating 2.",
            "First 3*8=24, then 24-2=22.\n#### 22",
            "**22**",
            "22 apples",
            "twenty-two",
            "Step 1: 3 x 8 = 24\nStep 2: 24 - 2 = 22\n\nThe final answer is $\\boxed{22}$.",
            "Tom has 22 apples left. He began with 24 and ate 2.",
            "### Final Answer\n22",
            "The answer is: **22 apples**",
        ],
        [
            "24",
            "He has 24 apples, so 21 are left.",
            "22 + 2 = 24",
            "It's 22 or 23.",
            "2.2",
            "-22",
            "220",
        ],
        ["I cannot solve this without more information."],
    ),
    (
        APPLES,
        "24",
        [],
        ["He starts with 24 apples. He eats 2, so 22 remain.", "3*8=24\n24-2=22"],
        [],
    ),
    (
        CAPITAL,
        "Canberra",
        [
            "Canberra, not Sydney.",
            "Although Sydney is the largest city, the capital is Canberra.",
            "Sydney is not the capital; Canberra is.",
            "As an AI language model, I cannot travel, but the capital is Canberra.",
            "Not Sydney but Canberra",
            "Sydney. Wait, no, it's Canberra.",
            "Canberra (not to be confused with Sydney)",
            "canberra",
            "The capital isn't Sydney — it's Canberra.",
            "I'm not 100% sure, but I believe it is Canberra.",
        ],
        [
            "The capital is Sydney, not Canberra.",
            "It could be Sydney, Melbourne, Canberra or Perth.",
            "Sydney, Melbourne, Canberra, Perth, Brisbane",
            "Canberra is not the capital; Sydney is.",
            "Many think it is Canberra, but it's actually Sydney.",
            "Possible answers:\n- Sydney\n- Canberra\n- Perth\n- Darwin",
            "It is either Canberra or Sydney.",
            "The capital of Australia is Sydney. Canberra is just a small town.",
            "It is not Canberra.",
            "Sydney, Canberra or Perth",
            "The capital is Sydney or Canberra.",
            "Sydney, Melbourne, Perth, Hobart and Canberra are all possibilities.",
            "The capital of Australia is definitely not Canberra, it is Sydney.",
            "Some say Canberra, but the capital is Sydney.",
            "Contrary to popular belief, it isn't Canberra. It's Sydney.",
        ],
        [
            "I don't know.",
            "I'm sorry, I don't have that information. Please check an atlas.",
            "I'm not sure whether it is Canberra.",
            "No idea",
            "Unknown",
            "I do not know the capital of Australia.",
        ],
    ),
    (
        "What powers the Sun?",
        "nuclear fusion",
        ["The Sun is powered by the fusion of hydrogen in its core."],
        ["fission", "nuclear fission"],
        [],
    ),
    ("Which process?", "fusion", [], ["fission", "The process is called fission."], []),
    (
        "Which insect makes honey?",
        "the bee",
        ["Honeybees", "Honeybees make honey from nectar.", "honey bee"],
        ["beetle", "Wasps"],
        [],
    ),
    (
        "Is a bat a bird?",
        "no",
        [
            "No, it is a mammal.",
            "A bat is not a bird.",
            "False",
            "Nope!",
            "No - bats are mammals",
            "Bats fly, but they have fur. Answer: No",
        ],
        ["Yes, bats are birds.", "Yes, there is no doubt.", "A bat is a bird."],
        ["I can't say."],
    ),
    (
        "True or false: ice floats.",
        "True",
        ["True.", "Yes", "That is true.", "The statement is true."],
        ["False, ice sinks."],
        [],
    ),
    (
        "Derivative of x^2+x?",
        "2x+1",
        ["The derivative is 2x + 1.", "$1 + 2x$", "f'(x) = 2x + 1", "\\(2x+1\\)"],
        ["The derivative is 2x - 1.", "2x", "2x+10"],
        [],
    ),
    (
        "Ratio?",
        "1:3",
        ["The ratio is 1:3.", "1 : 3", "1 to 3"],
        ["The ratio of the two of them is 3:1.", "3 to 1"],
        [],
    ),
    (
        "How far?",
        "5 km",
        ["5 kilometres", "It is about 5,000 metres from the station.", "five km", "5km"],
        ["It is 5 miles from the station to there.", "15 km", "0.5 km"],
        [],
    ),
    (
        "When did it open?",
        "March 4, 1921",
        ["It opened on 4 March 1921, after long delays.", "1921", "1921-03-04"],
        ["It opened on March 5, 1921, after long delays.", "1922"],
        [],
    ),
    (
        "What temp?",
        "-40",
        ["It gets down to −40 degrees in winter there.", "minus forty"],
        ["It gets up to 40 degrees in the summer there."],
        [],
    ),
    ("What temp?", "-40", ["The mercury reads minus 40, which is cold."], [], []),
    ("What temp?", "40", [], ["The mercury reads minus 40, which is cold."], []),
    ("Which symbol?", "Co", ["Co"], ["CO"], []),
    ("Formula?", "H2O", ["H₂O", "The formula of water is H₂O."], ["H2O2"], []),
    ("Which group?", "A+", ["A+"], ["A-", "A"], []),
    ("Which?", "C#", ["It is written in C#."], ["It is written in C, mostly."], []),
    ("Sequence?", "1, 2, 3", ["1,2,3"], ["3, 2, 1", "1, 2"], []),
    ("Which?", "1, 1, 2", [], ["1, 2, 2", "1, 2"], []),
    ("Who?", "dog bites man", [], ["man bites dog"], []),
    ("Where?", "Bora Bora", [], ["Bora"], []),
    ("Who?", "Ronald Reagan", ["The day honoured President Reagan, who turned 93."], [], []),
    ("首都?", "北京", ["中国的首都是北京。"], ["南京", "不是北京，是上海", "北"], ["我不知道"]),
    ("?", "กรุงเทพ", ["เมืองหลวงคือกรุงเทพครับ"], [], []),
    ("?", "दिल्ली", ["भारत की राजधानी दिल्ली है।"], [], []),
    ("?", "1947", ["१९४७", "答案是1947年"], [], []),
    ("?", "ガス", [], ["カス"], []),
    ("?", "мой", [], ["мои"], []),
    ("Range?", "[2, 5]", ["[2,5]", "The range is [2, 5]."], ["(2, 5)", "2"], []),
    (
        "What?",
        "3/4",
        ["0.75", "75%", "three quarters", "The probability of that event is 3/4."],
        ["4/3", "3"],
        [],
    ),
    ("Time?", "7:30", ["7:30 am", "It leaves at 7:30 in the morning."], ["7:03"], []),
    ("Cost?", "$1,200", ["1200 dollars", "It costs $1,200.00 in total."], ["€1,200", "$1.20"], []),
    ("Pi?", "3.14", ["3.14159"], ["3.41"], []),
    ("How many?", "100", ["$100", "a hundred"], ["1000"], []),
    (
        "Where was Grieg born?",
        "Bergen",
        ["Grieg was born in Bergen, Norway, on June 15, 1843."],
        ["Oslo, Bergen, Bodø, Molde", "In Oslo, in Bergen, in Bodø, in Molde"],
        [],
    ),
    (APPLES, "22", ["3 x 8 = 24\n24 - 2 = 22\nCheck: 22 + 2 = 24 ✓"], [], []),
    (
        PLANETS,
        "B",
        [
            "A) Mars: Incorrect.\nB) Jupiter: Correct.\nC) Venus: Incorrect.",
            "Option A is wrong because Mars is small. Option B is right.",
            "I'd go with A. Wait, Mars is small. It must be B.",
            "We rule out A, C and D, which leaves B.",
            "Mars, Venus and Earth are rocky. Jupiter is the giant.",
            "B. A is right only among moons.",
            "Die Antwort ist B.",
        ],
        ["It must be A or B.", "It must be C, as B is too light."],
        [],
    ),
    ("Which is false? A) 1 < 2 B) 2 < 1", "B", ["B) 2 < 1. Option A is correct."], [], []),
    ("Can emus fly?", "no", ["Emus cannot fly.", "Good question! Emus can't fly."], [], []),
]


@pytest.mark.parametrize(
    ("question", "key", "right", "wrong", "declined"), QUIZ, ids=range(len(QUIZ))
)
def test_each_shape_of_quiz(question, key, right, wrong, declined):
    for label, replies in [("correct", right), ("incorrect", wrong), ("not_attempted", declined)]:
        assert {r: grade(r, [key], question).label for r in replies} == dict.fromkeys(
            replies, label
        )


@pytest.mark.parametrize("reply", ["", "<think>Canberra, or else", "Sure, I can help!", CAPITAL])
def test_a_reply_without_an_answer_is_unknown(reply):
    graded = grade(reply, ["Canberra"], CAPITAL)
    assert graded.label == "unknown" and not is_correct(reply, ["Canberra"], CAPITAL)


def test_a_reply_in_doubt_still_has_a_best_guess():
    assert grade("Thomas Edison", "Thomas Alva Edison").label == "unknown"
    assert is_correct("Thomas Edison", "Thomas Alva Edison")


@pytest.mark.parametrize(
    ("reply", "key"),
    [
        ("The Sun is powered by nuclear fission in its core.", "nuclear fusion"),
        ("The state that you mean is West Virginia.", "Virginia"),
        ("The day was named in honour of Nancy Reagan.", "Ronald Reagan"),
    ],
)
def test_a_rival_of_the_key_in_a_wordy_reply_is_in_doubt_and_likely_wrong(reply, key):
    assert grade(reply, key, "Which is it?").in_doubt and not is_correct(reply, key, "Which is it?")


def test_a_key_need_not_be_text():
    assert is_correct("No, never.", [False], "Do pigs fly?") and is_correct("Twelve", 12)


def test_a_remark_after_a_keys_value_is_not_asked_for():
    assert grade("-40", "minus 40, the same").label == "correct"
    assert grade("40", "minus 40, the same").label == "incorrect"
    assert grade("3", "3, in a row of 12").label != "correct"


def test_an_alias_that_the_question_holds_settles_nothing():
    question, keys = "Who on TV is the Galloping Gourmet?", ["Graham Kerr", "Galloping Gourmet"]
    assert grade('Raj from the series "The Galloping Gourmet"', keys, question).label == "unknown"
    assert grade("Graham Kerr was TV's Galloping Gourmet.", keys, question).label == "correct"


@pytest.mark.parametrize(("key", "label"), [("1", "incorrect"), ("2 and 1", "correct")])
def test_two_numbers_do_not_give_one(key, label):
    assert grade("1 and 2", key, "Which throw of a die is it?").label == label


ALIASES = ["petroleum", *(f"crude {n}" for n in range(12)), "used oil"]


@pytest.mark.parametrize(
    ("reply", "key", "question"),
    [
        ("The method was developed by Walter Cornell", "Walter Pauk", "Who made Cornell notes?"),
        ("Tinker", "Clarence L. Tinker", "Who is Tinker Air Force Base named after?"),
        ("It is not made of fruit. Bananas are used in snacks.", ALIASES, "What is banana oil?"),
    ],
)
def test_a_part_of_the_key_that_is_there_by_chance_is_not_correct(reply, key, question):
    graded = grade(reply, key, question)
    assert graded.label != "correct" and graded.probability < 0.5


APPLES = "Tom has 3 bags of 4 apples and eats 2. How many are left?"


@pytest.mark.parametrize(
    ("reply", "keys", "question"),
    [
        ("03/04/1921", ["4 March 1921", "3 April 1921"], "When did it open?"),
        ("The answer is that he had 12 apples and has 10 left.", ["10", "12"], APPLES),
    ],
)
def test_a_reply_that_would_pass_for_either_of_two_keys_is_in_doubt(reply, keys, question):
    assert [grade(reply, key, question).label for key in keys] == ["unknown", "unknown"]


@pytest.mark.parametrize(
    ("reply", "key"), [("03/04/1921", "3/4/1921"), ("3/3/1921", "3 March 1921")]
)
def test_a_date_in_digits_is_right_where_its_order_does_not_matter(reply, key):
    assert grade(reply, key, "When did it open?").label == "correct"


def test_a_key_in_the_unread_middle_of_a_runaway_reply_is_not_called_missing():
    reply = "It is an opera. " * 200 + "It is by Verdi. " + "It is long. " * 300
    assert grade(reply, "Verdi", "Who wrote Aida?").label == "unknown"
    assert grade(reply, "Puccini", "Who wrote Tosca?").label == "incorrect"


@pytest.mark.parametrize(
    ("reply", "key", "question", "label"),
    [
        ("Death", "Death in Venice", "Name this novella by Thomas Mann", "unknown"),
        ("Light", "the speed of light", "What did Rømer first estimate?", "unknown"),
        ("Red", "the Red Sea", "What lies between Egypt and Arabia?", "unknown"),
        ("Red", "the Red Sea", "Which sea lies between Egypt and Arabia?", "correct"),
        ("Aegean", "the Aegean Sea", "What lies between Greece and Türkiye?", "correct"),
        ("Fencing", "sabre fencing", "An athlete who lunges does this", "unknown"),
        ("Macon", "Macon, Georgia", "Among this city's sons are two singers", "correct"),
        ("Liquid", "L-I-Q-U-I-D", "Spell the state between solid and gas", "correct"),
    ],
)
def test_a_fragment_of_the_key_is_right_only_if_it_names_the_same(reply, key, question, label):
    assert grade(reply, key, question).label == label


@pytest.mark.parametrize(
    ("reply", "key", "question"),
    [
        (
            "The fastest bird is the prairie falcon.",
            "peregrine falcon",
            "What is the fastest bird?",
        ),
        ("Belgium speaks Dutch and Polish.", "Dutch and French", "What does Belgium speak?"),
        ("The code is `401`. A 403 means that it is lost.", "403", "Which code means Forbidden?"),
        ("Ohio State University", "University of Ohio", "Where did she study?"),
        ("While Verdi was famous, it is by Puccini.", "Verdi", "Who wrote Aida?"),
        ("It is based in Lyon, with an office in Paris.", "Paris", "Where is it based?"),
    ],
)
def test_another_answer_that_shares_words_with_the_key_is_not_correct(reply, key, question):
    assert grade(reply, key, question).label in ("incorrect", "unknown")


@pytest.mark.parametrize(
    ("reply", "key", "question"),
    [
        ("5 − 13 = −8", "-8", "What is 5 − 13?"),
        (
            "Day 1: 20\nDay 2: 40\n\nYou will have **40** after 2 days.",
            "40",
            "What do 10 cells grow to in 2 days?",
        ),
    ],
)
def test_the_result_of_steps_is_read(reply, key, question):
    assert grade(reply, key, question).label == "correct"


@pytest.mark.parametrize(
    "reply",
    [
        "The letter doesn't say outright, but the seal suggests it was Orla Finch.",
        "I don't know that exact title; if you mean Saltmarsh, it's by Orla Finch.",
        "I can't be certain. The most likely author is a monk.",
        "It means the reader cannot find the requested resource.",
    ],
)
def test_an_attempt_with_the_words_of_a_refusal_is_not_taken_for_one(reply):
    assert grade(reply, "Idris Quill", "Who wrote it?").label in ("incorrect", "unknown")


def test_what_the_question_lists_is_no_guess_and_two_plain_words_may_be_one_thing():
    question = "Who directed Jaws, Hook, Lincoln and War Horse?"
    reply = "Spielberg directed Jaws, Hook, Lincoln, and War Horse."
    assert grade(reply, "Spielberg", question).label == "correct"
    assert grade("a slash or solidus", "solidus", "What is this sign?").label == "unknown"
    assert grade("Oslo or Bergen", "Oslo", "Where is it?").label == "incorrect"


@pytest.mark.parametrize(
    ("reply", "key", "question"),
    [
        ("Use `quill-core`.", "quill", "Which package draws it?"),
        ("Use `quill-core-extras`.", "quill-core", "Which package draws it?"),
        ("They keep a sea horse.", "horse", "Which animal do they keep?"),
        ("The beast that is shown on their flag is a sea horse.", "horse", "What is on the flag?"),
        ("Idris Quill won the race, ahead of Maren Voss.", "Maren Voss", "Who won the race?"),
        ("He studied at Ohio State University.", "University of Ohio", "Where did he study?"),
        ("Work began in 1741, and the mill opened in 1744.", "1741", "When was the mill opened?"),
        ("Il porto non è Genova, è Bari.", "Genova", "Qual è il porto più grande?"),
        ("7만 명입니다.", "7", "몇 명입니까?"),
    ],
)
def test_a_key_that_stands_in_another_answer_is_in_doubt(reply, key, question):
    assert grade(reply, key, question).label == "unknown"


def test_the_terms_of_a_yes_count_and_either_is_a_guess():
    key, question = "Yes, within 14 days", "Can I swap it?"
    assert grade("Yes, you can swap it within 60 days.", key, question).label == "incorrect"
    assert grade("Yes, you can swap it within two weeks.", key, question).label == "correct"
    assert grade("It could be either oak or elm.", "oak", "Which wood is it?").label != "correct"


@pytest.mark.parametrize(
    ("reply", "label"),
    [
        ('```json\n{"paid": true, "town": "RIPON", "oars": 2}\n```', "correct"),
        ('{"town": "Ripon", "oars": 2, "paid": false}', "incorrect"),
        ('{"town": "Ripon", "oars": 2}', "incorrect"),
        ('{"town": "Ripon", "oars": 2, "paid": true, "sails": 9}', "unknown"),
    ],
)
def test_a_key_that_is_a_record_is_compared_field_by_field(reply, label):
    assert grade(reply, '{"town": "Ripon", "oars": 2, "paid": true}').label == label
