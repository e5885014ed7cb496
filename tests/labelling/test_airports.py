import pandas as pd
import pytest

from askagain.comparing.agreement import same_answer
from askagain.errors import UserError
from askagain.labelling.airports import label_airports, packaged_airports, read_airports


def label(subject, codes, *, table=None, on_continent=False):
    items = pd.DataFrame({"item_id": codes, "subject": subject, "text": codes}, dtype=str)
    labels = label_airports(items, table=table and str(table), on_continent=on_continent)
    return labels.set_index("item_id")


def test_airports_cities_and_inventions():
    labels = label("Oceania", ["NAN", "lhr", "DXB", "RIO", "QQZ"])
    assert labels["label"].tolist() == ["grounded"] * 3 + ["unknown", "hallucinated"]
    assert labels["comparable"].tolist() == [True, True, True, False, True]
    assert labels["on_continent"].tolist() == [True, False, False, pd.NA, pd.NA]
    assert labels.loc["NAN", ["truth_country", "truth_continent"]].tolist() == ["Fiji", "Oceania"]


def test_the_option_makes_the_continent_part_of_the_label():
    labels = label("europe", ["SVO", "IST", "VVO", "JFK", "LON"], on_continent=True)
    assert labels["label"].tolist() == ["grounded"] * 2 + ["hallucinated"] * 2 + ["unknown"]
    assert labels.loc["JFK", "evidence"].startswith("not in Europe")
    assert pd.isna(labels.loc["IST", "truth_continent"])


def test_a_subject_that_is_no_continent_places_nothing():
    assert label("South Africa", ["CAI"])["on_continent"].isna().all()
    strict = label("South Africa", ["CAI", "QQZ"], on_continent=True)
    assert strict["label"].tolist() == ["unknown", "hallucinated"]
    assert not strict["comparable"].any()


def test_a_users_table_replaces_the_package(tmp_path):
    table = tmp_path / "mine.csv"
    table.write_text(
        "code;iata_code;iso_country;continent\n1;WDH;NA;\n2;jfk;US;NA\n3;RIO;BR;\n4;\\N;FR;\n5;ZZZ;;"
    )
    labels = label("Africa", ["WDH", "JFK", "RIO", "LHR", "ZZZ"], table=table)
    assert labels["label"].tolist() == ["grounded"] * 3 + ["hallucinated", "grounded"]
    assert labels["truth_continent"].tolist()[:2] == ["Africa", "North America"]
    assert labels.loc["WDH", "truth_country"] == "Namibia"
    assert label("Africa", ["ZZZ"], table=table, on_continent=True)["label"].item() == "unknown"


def test_a_table_of_icao_codes_is_refused(tmp_path):
    (tmp_path / "icao.csv").write_text("code\nEGLL\nKJFK\n")
    with pytest.raises(UserError, match="line 2: 'EGLL' is not a three-letter"):
        label("Europe", ["LHR"], table=tmp_path / "icao.csv")


def test_no_items():
    assert label("Asia", []).dtypes.equals(label("Asia", ["QQZ"]).dtypes)


def test_every_packaged_airport_has_a_continent_and_a_country_that_can_be_checked():
    airports = packaged_airports().values()
    assert all(airport.continents for airport in airports)
    countries = {airport.country for airport in airports}
    assert [name for name in countries if not same_answer(name, name, "country")] == []


def test_the_reports_table_needs_no_settings(shared):
    airports = read_airports(str(shared / "data/gupta2025/airport_table.csv"))
    assert len(airports) == 5452
    assert {airport.country for airport in airports.values() if not airport.continents} == set()
