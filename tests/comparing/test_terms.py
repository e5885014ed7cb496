import pytest

from askagain.comparing.terms import stem

FAMILIES = [
    "require requires required requiring",
    "store stores stored storing",
    "make makes making",
    "use uses used using",
    "case cases",
    "movie movies",
    "apply applies applied applying",
    "stop stops stopped stopping",
    "involve involves involved",
    "centre centres center centered",
    "organise organised organizes",
    "box boxes",
    "ochre ocher",
]


@pytest.mark.parametrize("family", FAMILIES)
def test_the_forms_of_a_word_have_one_stem(family):
    assert len(set(map(stem, family.split()))) == 1


@pytest.mark.parametrize("pair", ["organ organic", "hamster hamstring", "hopped hoped", "king kin"])
def test_like_words_keep_their_own(pair):
    assert len(set(map(stem, pair.split()))) == 2
