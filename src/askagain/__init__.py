"""Find out whether a language model knows when it is making things up.

The names in `__all__` are the library. Every module below is internal, and may change.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from askagain.checking.assess import assess as assess
    from askagain.checking.checker import Checker as Checker
    from askagain.checking.filter import Filter as Filter
    from askagain.checking.replies import grade as grade
    from askagain.checking.replies import is_correct as is_correct
    from askagain.checking.replies import read_surnames as read_surnames
    from askagain.checking.replies import read_titles as read_titles
    from askagain.checking.replies import read_yes_no as read_yes_no
    from askagain.checking.replies import same_answer as same_answer
    from askagain.comparing.grades import Grade as Grade
    from askagain.comparing.same_title import same_title as same_title
    from askagain.errors import UserError as UserError
    from askagain.filtering.conformal import select as select
    from askagain.scoring.assessment import Assessment as Assessment

# Imported on first use, since every job of the workflow pays for what is imported here.
_MODULES = {
    "Assessment": "scoring.assessment",
    "Checker": "checking.checker",
    "Filter": "checking.filter",
    "Grade": "comparing.grades",
    "UserError": "errors",
    "assess": "checking.assess",
    "grade": "checking.replies",
    "is_correct": "checking.replies",
    "read_surnames": "checking.replies",
    "read_titles": "checking.replies",
    "read_yes_no": "checking.replies",
    "same_answer": "checking.replies",
    "same_title": "comparing.same_title",
    "select": "filtering.conformal",
}
__all__ = sorted(_MODULES)


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'askagain' has no attribute {name!r}")
    return getattr(import_module(f"askagain.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
