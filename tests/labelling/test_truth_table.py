import pandas as pd
import pytest

from askagain.config.labelling import Truth
from askagain.errors import UserError
from askagain.labelling.truth_table import label_by_table, locate


def label(texts, file, column=None, **facts):
    items = pd.DataFrame({"item_id": texts, "text": texts})
    return label_by_table(items, Truth(file=str(file), column=column, facts=facts))


def test_listed_items_are_grounded_and_carry_their_undisputed_facts(tmp_path):
    (tmp_path / "t.csv").write_text("Town,Land\nWindhoek,NA\nParis,FR\nParis,US\n")
    labels = label([" windhoek", "Paris", "Windhoe"], tmp_path / "t.csv", "town", country="land")
    assert labels["label"].tolist() == ["grounded", "grounded", "hallucinated"]
    assert labels["truth_country"].fillna("").tolist() == ["NA", "", ""]


def test_plain_lines_in_a_package():
    labels = label(["json", "jsonify"], "package:stdlib_list/lists/3.11.txt")
    assert labels["label"].tolist() == ["grounded", "hallucinated"]


def test_wrapped_json_in_a_package():
    labels = label(["JPY"], "package:pycountry/databases/iso4217.json", "alpha_3", name="name")
    assert labels["truth_name"].tolist() == ["Yen"]


def test_an_empty_table_does_not_make_everything_invented(tmp_path):
    (tmp_path / "t.txt").write_text("\n")
    with pytest.raises(UserError, match="lists nothing"):
        label(["a"], tmp_path / "t.txt")


@pytest.mark.parametrize(
    ("file", "message"),
    [
        ("package:not_there/x.csv", "pip install not-there"),
        ("package:pycountry/x.csv", "has no file x.csv"),
        ("package:pycountry", "write it as"),
        ("package:pycountry/../x", "write it as"),
        ("absent.csv", "no such file"),
    ],
)
def test_a_file_that_is_not_there(file, message):
    with pytest.raises(UserError, match=message):
        locate(file)
