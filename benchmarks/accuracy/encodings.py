"""Read English quizzes with a few foreign place names, saved in code pages, and count the misread.

python -m benchmarks.accuracy.encodings

The names are pycountry's. The thresholds were chosen with such draws in view.
"""

import gettext
import logging
import random
import tempfile
from pathlib import Path

import pandas as pd
import pycountry

from askagain.errors import UserError
from askagain.inputs.text import raw_lines

REGIONS = {"cp1252": "FR ES PT BR DE SE NO DK MX IT", "cp1250": "PL CZ SK HU HR", "cp1254": "TR"}
LANGUAGES = {"cp1251": "ru", "cp1253": "el", "cp1255": "he", "cp1256": "ar", "cp932": "ja"}
LANGUAGES |= {"gb18030": "zh_CN", "big5": "zh_TW", "cp949": "ko"}
ENGLISH = "Which is the largest city on this river?,London\n" * 20


def names_in(encoding):
    if encoding in REGIONS:
        names = [
            one.name for one in pycountry.subdivisions if one.country_code in REGIONS[encoding]
        ]
    else:
        table = gettext.translation("iso3166-1", pycountry.LOCALES_DIR, [LANGUAGES[encoding]])
        names = [table.gettext(one.name) for one in pycountry.countries]
    fitting = (one for one in names if one.encode(encoding, "replace").decode(encoding) == one)
    return sorted(one for one in fitting if not one.isascii())


def outcome(names, encoding, file):
    text = ENGLISH + "".join(f"Where was she born?,{name}\n" for name in names)
    file.write_bytes(text.encode(encoding))
    try:
        return "right" if "".join(raw_lines(file)) == text else "misread"
    except UserError:
        return "refused"


if __name__ == "__main__":
    logging.disable()
    rng, rows = random.Random(1), []
    with tempfile.TemporaryDirectory() as scratch:
        for encoding in REGIONS | LANGUAGES:
            names = names_in(encoding)
            for count in (1, 3, 10) * 50:
                found = outcome(rng.sample(names, count), encoding, Path(scratch, "quiz.csv"))
                rows.append({"encoding": encoding, "outcome": found})
    table = pd.DataFrame(rows)
    print(
        pd.crosstab(table["encoding"], table["outcome"], margins=True, normalize="index").round(3)
    )
