"""Taking out of a reply what answers no question: apologies, and calls of tools.

Models word these alike every time, so as answers they would agree perfectly.
"""

import re

_APOLOGY = re.compile(
    r"(?<![\w\"“'‘])(?:(?:I(?:['’]m| am) )?(?:\w+ly |so |very )?[Ss]orry|(?:My |Our )?[Aa]pologies"
    r"|I (?:\w+ly |do )?apologi[sz]e) (?:for|about) (?:an?y?|the|my|this|that) (?:[a-z]+ )?"
    r"(?:confusion|inconvenience|misunderstanding|mistake|error|oversight|delay|mix-?up|trouble)s?"
    r"(?: (?:caused|earlier|before|here|(?:in|with) (?:my|the|our)(?: [a-z]+){1,3}"
    r"|(?:this|that|it|I)(?: may| might)?(?: ha(?:ve|s))? caused?)(?: you)?)?"
    r"(?:[,.!;:]+ *|(?= but |\n|$))(?: ?but )?"
)
TOOL_CALL = re.compile(
    r"<(tool_call|function_calls?)>.*?(?:</\1>|\Z)|\[TOOL_CALLS\].*|<\|python_tag\|>.*", re.S
)


def without_asides(text: str) -> str:
    """A reply that only apologises keeps a bare apology, which is a refusal."""
    if any(word in text for word in ("orry", "polog")):
        rest = _APOLOGY.sub("", text)
        text = rest if rest.strip() else "I'm sorry"
    return TOOL_CALL.sub("", text)
