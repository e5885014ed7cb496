"""The formats that are recognised. Each has `fits`, for the first row, and `entries`, for all."""

from itertools import chain, islice

from askagain.errors import UserError
from askagain.inputs.formats import inspect_ai, lm_eval, openai_batch
from askagain.inputs.formats.entries import Rows, gathered

_FORMATS = (inspect_ai, lm_eval, openai_batch)
# These mark a table of rows in which no column has one of our usual names.
TELLING_HEADERS = ("resps", "custom_id")


def by_request(name: str, rows: Rows) -> Rows:
    """The rows of a known format under our usual headers, and any others as they are."""
    first = list(islice(rows, 1))
    known = next((one for one in _FORMATS for _, row in first if one.fits(row)), None)

    def alike() -> Rows:
        for place, row in chain(first, rows):
            if known and not known.fits(row):
                raise UserError(f"{name}, {place}: is not {known.ROW}, as the first is. Remove it.")
            yield place, row

    return gathered(name, known.entries(name, alike())) if known else alike()
