"""Words that exclude each other in one place of a claim."""

from askagain.comparing.terms import stem

Sides = list[set[str]]

# Any word of one side stands against any of another. Model-written.
_TABLE = """
rose rise risen grew increase gain raise / fell fall dropped decrease decline reduce loss
more over above higher exceed / less fewer under below lower; most maximum / least minimum
before earlier / after later; on enable / off disable; won win / lost lose; he / she
man men male boy / woman women female girl; father / mother; son / daughter; husband / wife
left / right; north northern / south southern; east eastern / west western; front / rear
hot warm / cold; positive / negative; fixed / variable; gross / net; indoor / outdoor
morning / afternoon / evening; hourly / daily / weekly / monthly / annually yearly; once / twice
include / exclude; allow permit / prohibit ban; mandatory required / optional; add / remove waive
accept approve / reject; buy bought / sell sold; import / export; present / absent; open / closed
"""
OPPOSITES: list[Sides] = [
    [set(map(stem, side.split())) for side in row.split("/")]
    for row in _TABLE.strip().replace("; ", "\n").split("\n")
]
UP_OR_DOWN = OPPOSITES[0]  # which, unlike "over" and "under", relate no two things
IN_OR_OUT = [{"in"}, {"out"}]  # They tell whose a value is, but are too common to tell more.
_ALL = {word for sides in (*OPPOSITES, IN_OR_OUT) for side in sides for word in side}


def are_opposite(a: set[str], b: set[str], opposites: list[Sides] = OPPOSITES) -> bool:
    """Whether the stems of each are on one side, and not the same."""
    if _ALL.isdisjoint(a) or _ALL.isdisjoint(b):
        return False
    taken = ({(bool(a & side), bool(b & side)) for side in sides} for sides in opposites)
    return any(one - {(False, False)} == {(True, False), (False, True)} for one in taken)
