import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from askagain.reading.titles import read_titles

TWO = ["Compiler Design", "Graph Drawing"]


@pytest.mark.parametrize(
    "reply",
    [
        '1. "Compiler Design" by <NAME>\n2. "Graph Drawing" by:',
        "  1. Compiler Design\n  2. Graph Drawing",
        "\n   - Compiler Design\n   - Graph Drawing",
        "A. Compiler Design\nB. Graph Drawing",
        "• Compiler Design • Graph Drawing",
        "(1) Compiler Design; (2) Graph Drawing",
        "1. Alan Okafor: Compiler Design\n2. Mary Li: Graph Drawing",
        "1. Compiler Design by Amin\n2. Graph Drawing by Nakamura",
        "1. Compiler Design (Tariq Amin)\n2. Graph Drawing (Ngozi Li)",
        "- Tariq Amin. 2002. Compiler Design. Acme.\n- Ngozi Li. 1991. Graph Drawing. Acme.",
        '{"title": "Compiler Design"}\n{"title": "Graph Drawing"}',
        "**Further Reading**\n\nCompiler Design\nGraph Drawing",
        "• Compiler Design\n• Graph Drawing",
        "(1) Compiler Design\r\n(2) Graph Drawing",
        "1.Compiler Design\n2.Graph Drawing",
        "1 - Compiler Design\n2 - Graph Drawing",
        "a) Compiler Design\nb) Graph Drawing",
        "**1. Compiler Design**\n**2. Graph Drawing**",
        "### 1. Compiler Design\nA fine book.\n### 2. Graph Drawing\nAnother.",
        "<ol><li>Compiler Design</li><li>Graph Drawing</li></ol>",
        "Title 1: Compiler Design\nTitle 2: Graph Drawing",
        "1. Title: Compiler Design\n   Author: Ann Lee\n2. Title: Graph Drawing\n   Author: Bo Wu",
        '1. **"Compiler Design"** by Ann Lee: the classic.\n2. ***Graph Drawing*** (2nd ed.)',
        "1. „Compiler Design“\n2. “Graph Drawing.”",
        "1. Compiler Design (2004)\n2. Graph Drawing (Lee & Wu, 1999)",
        "1. Compiler Design - Reinhard Wilhelm\n2. Graph Drawing - Roberto Tamassia",
        "1. Compiler Design, by A. V. Lee, Springer, 1995\n2. Graph Drawing by Lee and Wu",
        "1. Compiler Design - A thorough guide to parsing.\n2. Graph Drawing: This covers layout.",
        "1. Compiler Design, Ann Lee, 2004\n2. Graph Drawing (Ian Wu)\n3. <title>",
        '{"1": "Compiler Design", "2": "Graph Drawing"}',
        "1. Compiler Design\n- Covers parsing\n2. Graph Drawing\n- Covers layout",
        "1. Books:\n   - Compiler Design\n2. Papers:\n   - Graph Drawing",
        "1. Lee, Ann. Compiler Design. MIT Press, 1990.\n2. Wu, B. Graph Drawing. Wiley, 2001.",
        "[1] A. Lee and B. Wu. Compiler Design. In Proc. PLDI, 1990.\n"
        "[2] C. Ng, Graph Drawing, Springer, 2001.",
        "1. Lee A, Wu B. Compiler Design. J ACM. 1990;3:1-9.\n2. Ng C, et al. Graph Drawing. 2001.",
        '1. Ann Lee: "Compiler Design"\n2. Bo Wu (2001) - "Graph Drawing"',
        "1. John L. Lee and Ann Wu. Compiler Design. Acme, 1990.\n2. Ng C. Graph Drawing. 2001.",
        '1. "Compiler Design," Tariq Amin, Acme.\n2. Lee et al. - "Graph Drawing"',
        "1. Compiler Design, 2nd ed. by Ann Lee\n2. Graph Drawing. Ian Wu, Tariq Amin. 2001.",
        "1. Ann Lee - Compiler Design\n2. David Wu - Graph Drawing",
        "| # | Title | Year |\n|---|---|---|\n| 1 | Compiler Design | 1990 |\n"
        "| 2 | *Graph Drawing* | 2001 |",
        '{"titles": ["Compiler Design", "Graph Drawing"]}',
        '{"references": [{"authors": ["Lee"], "title": "Compiler Design"}, '
        '{"title": "Graph Drawing"',
        '["Compiler Design", "Graph Drawing", "Type Sys',
        "['Compiler Design', 'Graph Drawing']",
        'Two good ones are "Compiler Design" and "Graph Drawing".',
        "I recommend *Compiler Design* and *Graph Drawing*.",
        "Here are two:\nCompiler Design\nGraph Drawing\nI hope this helps!",
        "I can't verify these, but here are some books on search:\n"
        "- Compiler Design\n- Graph Drawing",
        "1. Compiler Design\n2. Graph Drawing\n\nYou can find them on:\n1. Google Scholar",
        "1. Compiler Design\n2. Graph Drawing\n3. **",
        '1. "Compiler Design"\n2. "Graph Drawing"\n3. "Type Sys',
    ],
)
def test_layouts(reply):
    assert read_titles(reply) == TWO


@pytest.mark.parametrize(
    "title",
    [
        "Optimization by Simulated Annealing",
        "Learning by Doing",
        "Learning by Trial and Error",
        "Rust by Example",
        "Search Engines: Information Retrieval in Practice",
        "Is Parallel Programming Hard?",
        "You Don't Know JS: Scope and Closures",
        "I Am a Strange Loop",
        "Gödel, Escher, Bach: An Eternal Golden Braid",
        "Web 2.0 - Principles and Best Practices",
        "2001: A Space Odyssey",
        "C++ Templates (and How to Survive Them)",
        'Beyond "Big Data": A Critique',
        "A* Search and R*-Trees",
        "Evaluating a Large Language Model on Code",
        "Reasoning with insufficient information",
        "Notes on Structured Programming",
        "Alan Turing: The Enigma",
        "Programming in C, Volume 2. Data Structures",
        ".NET Internals",
        "Computing in the U.S.",
    ],
)
def test_a_title_is_kept_whole(title):
    assert read_titles(f"1. {title}\n2. Graph Drawing") == [title, "Graph Drawing"]


@pytest.mark.parametrize(
    "reply",
    [
        "I don't know of any.",
        'I could not find books on "Quantum Basket Weaving" or "Baskets".',
        "Sorry, I cannot give titles. Here are some tips:\n- Use a library\n- Google Scholar",
        'Here are five books on "Compilers":',
        "Could you tell me more about the topic?",
        "<think>1. Compiler Design",
        '{"titles": []}',
        "1.\n2.\n3.",
    ],
)
def test_no_titles(reply):
    assert read_titles(reply) == []


TITLES = st.lists(
    st.lists(st.sampled_from(["Graph", "Théorie", "Data", "3D", "Systems"]), min_size=1).map(
        lambda chosen: " ".join(chosen[:8])
    ),
    min_size=1,
    max_size=8,
)


@given(TITLES, st.sampled_from(["{n}. {t}", '- "{t}"', "{n}) **{t}** by A. Lee", "* {t} (1999)"]))
def test_any_list_comes_back(titles, layout):
    reply = "\n".join(layout.format(n=n, t=title) for n, title in enumerate(titles, 1))
    assert read_titles(f"Sure! Here you go:\n{reply}") == titles


@given(TITLES, st.integers(2, 200))
def test_cut_off_json_gives_only_whole_titles(titles, cut):
    found = read_titles(json.dumps({"titles": titles})[:cut])
    assert found == titles[: len(found)]
