import pytest
from hypothesis import given
from hypothesis import strategies as st

from askagain.reading.surnames import read_surnames


@pytest.mark.parametrize(
    ("reply", "surnames"),
    [
        ('1. "John Okafor"\n2. "Ngozi Li"', "okafor li"),
        ('"Graph Drawing" by "Tariq Okafor and Ngozi Li"', "okafor li"),
        ('"Alan Turing" was written by Ngozi Li.', "li"),
        ("The authors are Dr. Tariq Okafor and Dr. Ngozi Li.", "okafor li"),
        ("Tariq Okafor and colleagues", "okafor"),
        ("It might be Ngozi Li, but I'm not sure.", "li"),
        ("Tariq Okafor did not write it; Ngozi Li did.", "li"),
        ("Absolutely! It is by Ngozi Li.", "li"),
        ("Mary Li, Oxford University Press", "li"),
        ("- Okafor, Tariq\n- Li, Ngozi", "okafor li"),
        ("Alan, Turing, John, Backus", "turing backus"),
        ("| Author | Employer |\n|---|---|\n| Ngozi Li | Acme |", "li"),
        ('["Tariq Okafor", "Ngozi L', "okafor"),
        ("Ada Byron and Søren Łukasz-Groß", "byron lukasz-gross"),
        ("Cathy O’Neil, Jean d'Alembert", "o'neil d'alembert"),
        ("ada byron, alan turing", "byron turing"),
        ("ADA BYRON AND ALAN TURING", "byron turing"),
        ("Aho, Sethi, Ullman", "aho sethi ullman"),
        ("Aho, Lam, Sethi, Ullman", "aho lam sethi ullman"),
        ("Aho & Ullman (1977)", "aho ullman"),
        ("JOHN ROE, DAVID BELL", "roe bell"),
        ("The authors are: 1) Tariq Okafor, 2) Ngozi Li.", "okafor li"),
        ("Author1: Tariq Okafor\nAuthor2: Ngozi Li", "okafor li"),
        ("It is attributed to Alan Turing.", "turing"),
        ("It is dedicated to Alan Turing.", ""),
        ("Vaswani et al.", "vaswani"),
        ("Knuth, Donald E.", "knuth"),
        ("Zhao, Yunhao, Perrig, Adrian", "zhao perrig"),
        ("García Márquez, Gabriel; van Dam, Andries", "marquez dam"),
        ("van der Berg, J.-P., de la Cruz, M.", "berg cruz"),
        ("Smith JA, Ng K, Wu XY, et al.", "smith ng wu"),
        ("Guy L. Steele, Jr., Dr. Md. Rafi Alam, Ph.D.", "steele alam"),
        ("1. Ada Byron 2. Alan Turing", "byron turing"),
        ("1. Ada Byron - University of London\n2. Alan Turing – professor", "byron turing"),
        ("Ada Byron, University of London, Alan Turing", "byron turing"),
        ("Ada Byron¹, Alan Turing²*", "byron turing"),
        ("Title: Computing Machinery\nAuthors: Alan Turing\nYear: 1950", "turing"),
        ("Ada Byron\n\nTitle: Other Work\nAuthors: Alan Turing", "byron"),
        ("Sure! The authors are:\n- Ada Byron\n- Alan Turing\n\nHope that helps.", "byron turing"),
        ("Computing Machinery by Alan Turing", "turing"),
        ("The book Deep Learning was written by Ian Goodfellow.", "goodfellow"),
        ("*Deep Learning* is by Ian Goodfellow of Google Brain.", "goodfellow"),
        ("It was published by MIT Press and written by Ada Byron.", "byron"),
        ("Ada Byron and Alan Turing are the authors.", "byron turing"),
        ("The author is Ada Byron, not Alan Turing.", "byron"),
        ("The author is not Alan Turing but Ada Byron.", "byron"),
        ("The author is Ada Byron. She also worked with Charles Babbage.", "byron"),
        ("I think it's Ada Byron.", "byron"),
        ("Ada Byron, Alan M.", "byron"),
        ("Ann Byron, Ian Lee, Alan", "byron lee"),
        ("Authors - Ada Byron | Alan Turing", "byron turing"),
        ("Alan Turing. Computing Machinery. Mind.", "turing"),
        ("Byron, A., & Turing, A. (1950). Computing Machinery. Mind.", "byron turing"),
        ('{"answer": "A. Byron, A. Turing"}', "byron turing"),
        ('{"authors": [{"name": "Ada Byron"}, {"name": "Turing, Alan"}', "byron turing"),
        ("['Ada Byron', 'Alan Turing']", "byron turing"),
        ('"Ada Byron", "Alan Turing"', "byron turing"),
        ("| Author |\n|---|\n| Ada Byron |\n| Alan Turing |", "byron turing"),
        ('{"answer": "unsure"}', ""),
        ("Anonymous", ""),
        ("Various Authors", ""),
        ("No authors found.", ""),
        ("I Don't Know", ""),
        ("Sure! The authors are", ""),
        ('Who wrote "Deep Learning"?', ""),
        ("Author 1, Author 2", ""),
        ("[Author Name]", ""),
        ("I can't find it. However, a similar book was written by Ada Byron.", ""),
        ("I cannot verify that.\nYou could try:\n- Google Scholar\n- Semantic Scholar", ""),
    ],
)
def test_surnames(reply, surnames):
    assert read_surnames(reply) == surnames.split()


@given(
    st.lists(st.sampled_from(["Okafor", "Li", "Müller", "Al-Amin"]), min_size=1, max_size=6),
    st.sampled_from(["Tariq {}", "T. K. {}", "{}, T.", "{} TK", "Prof. Tariq van {} Jr."]),
    st.sampled_from([", ", "; ", " and ", "\n- ", "<br>"]),
)
def test_any_style_gives_the_same_surnames(surnames, style, separator):
    reply = separator.join(style.format(surname) for surname in surnames)
    assert read_surnames(reply) == [surname.lower().replace("ü", "u") for surname in surnames]


def test_an_affiliation_and_its_town_are_no_authors():
    reply = "Ada Byron, University of California, Los Angeles, Alan Turing, Royal Society"
    assert read_surnames(reply) == ["byron", "turing"]


@pytest.mark.parametrize("imprint", ["New York", "MIT Press, Cambridge"])
def test_an_imprint_is_no_author(imprint):
    assert read_surnames(f"Ada Byron, Alan Turing, {imprint}") == ["byron", "turing"]
