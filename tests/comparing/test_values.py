import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from askagain.comparing import formulas
from askagain.comparing.values import same_value

SAME = r"""
    $17.00|17; 8.20|8.2; 0.75|.75; 2 500 000|2500000; 4e2|400; ¾|3/4; 12%|12; 12 percent|12%;
    −6|-6; minus 6|-6; 20°C|20 degrees Celsius; 9 dollars|$9; y+2|2 + y; G♯|G#;
    9 May 1950|1950-05-09; 9th of May, 1950|May 9, 1950; 2/5|\frac{2}{5}; 4{,}100|4100;
    three and a half|3.5; 2½|2.5; 5 km|5000 m; 7 pm|19:00; C|(C); A|A. Argon; Yes, it is.|True;
    1.5 million|1,500,000; 3×10^8|3e8; 2^10|1024; √2|\sqrt{2}; x²|x^2; -\frac{1}{4}|-0.25;
    twenty-one|21; a dozen|12; 0.5|50%; 2π|2\pi; 3,5|3.5; 30 - 4 = 26|26;
    \frac{\sqrt{2}}{2}|1/sqrt(2); [2, 5]|[2,5]; one hundred and five|105;
    03/04/1950|3 April 1950; Cu²⁺|Cu2+; three point five|3.5; -$9|-9; १९५०|1950; 1–2|1-2
"""
DIFFERENT = r"""
    .5|5; 3:1|1:3; x-1|x+1; 314|3.14; -$9|9; x=-6|6; 3 1/2|3; √7|7; 7 000|7; 8 km|8 miles;
    9 cents|$9; 6 pm|6 am; (4, 2)|(2, 4); 3-1|4-2; a/b|b/a; O(n^2)|O(n); G♯|G; C#|C++; Cu2+|Cu+;
    (2,5)|[2,5]; 20°C|20°F; €5|$5; 2x|2; 5!|5; x<3|x>3; 4 July|5 July; 5 million|5;
    Yes|No, it is not.
"""
CANNOT_TELL = """
    Paris|paris; 3.14|3.14159; 1776|July 4, 1776; Apollo 11|11; U2|U-2; WW2|WWII; Jay-Z|Jay Z;
    1960s|the sixties; J. Smith|J. Jones
"""


@pytest.mark.parametrize(
    ("pairs", "expected"), [(SAME, True), (DIFFERENT, False), (CANNOT_TELL, None)], ids=range(3)
)
def test_values(pairs, expected):
    for pair in re.split(r";\s+", pairs.strip()):
        a, b = pair.split("|")
        assert same_value(a, b) is same_value(b, a) is expected, pair


@pytest.mark.parametrize("costly", ["9^9^9^9", "9^{9^{9}}", "2^99999999", "(x+y+z)^99", "99999!"])
def test_a_costly_formula_is_never_worked_out(costly, monkeypatch):
    monkeypatch.setattr(formulas, "_equal_by_algebra", lambda a, b: pytest.fail(costly))
    assert same_value(costly, "2") is False


@settings(max_examples=200, derandomize=True)
@given(st.integers(-(10**9), 10**9), st.integers(-(10**9), 10**9))
def test_integers_are_the_same_only_if_equal(a, b):
    assert same_value(f"{a:,}", f"{a}.0") is True
    assert same_value(f"{a:,}", str(b)) is (a == b)
