import pycountry
import pytest

from askagain.comparing.agreement import same_answer
from askagain.reading.facts import read_fact
from askagain.reading.places import continents_of, country_code, country_name, read_continent

SAME = [
    ("country", "Austria. Sorry, I mean Australia.", "Australia"),
    ("country", "America", "USA"),
    ("country", "Saint Kitts", "Saint Kitts and Nevis"),
    ("country", "Many think Sweden, but it is Norway.", "Norway"),
    ("name", "The airport is called Torp Airport, and it's in Norway.", "Torp"),
    ("country", "The Netherlands", "Holland"),
    ("country", "U.S.", "United States of America"),
    ("country", "England", "GB"),
    ("country", "Czech Republic", "Czechia"),
    ("country", "Republic of Korea", "Korea, South"),
    ("country", "Atlanta, Georgia, USA", "US"),
    ("country", "Not Austria but Australia", "Australia"),
    ("country", "It isn't in Chile; it's in Peru.", "PERU: Lima"),
    ("country", "Argentinia", "Argentina"),
    ("country", "NA", "Namibia"),
    ("country", "I'm not sure, but I think Kenya.", '{"answer": "Kenya"}'),
    ("country", "Kenya\n\nCode: OSL\nAnswer: Norway", "Kenya"),
    ("country", "Atlantis", "ATLANTIS."),
    ("continent", "Australia", "Oceania"),
    ("continent", "Central America", "N. America"),
    ("continent", "It is in Western Europe.", "EU"),
    ("continent", "Not Asia. Europe.", "Europe"),
    ("name", "Oslo Airport, Gardermoen", "Gardermoen"),
    ("name", "OSL is the code for Oslo Airport in Norway.", "Oslo Airport (OSL)"),
    ("name", "The airport is called Kastrup.", "Copenhagen Airport Kastrup"),
    ("name", "Heathrow Airport is the airport with the code LHR.", "London Heathrow"),
    ("name", "John F. Kennedy International Airport", "John F Kennedy Intl."),
    ("name", "JFK International Airport", "John F. Kennedy International Airport"),
    ("name", "St. Louis Lambert", "Lambert-Saint Louis International Airport"),
    ("name", "LaGuardia", "La Guardia Airport"),
    ("name", "WASHINGTONDULLESAIRPORT", "Washington Dulles International Airport"),
    ("name", "Aéroport de Genève", "Geneve Airport"),
    ("name", "Paris Charles de Gaulle", "Roissy Charles de Gaulle Airport"),
    ("name", '{"name": "Changi Airport", "country": "Singapore"}', "Singapore Changi"),
    ("answer", "Who is Verdi?", "Giuseppe Verdi"),
    ("answer", "twelve", "The answer is 12."),
]
DIFFERENT = [
    ("country", "Guinea", "Papua New Guinea"),
    ("country", "Guinea", "Guinea-Bissau"),
    ("country", "Dominica", "Dominican Republic"),
    ("country", "Republic of the Congo", "Democratic Republic of the Congo"),
    ("country", "Ireland", "Northern Ireland"),
    ("country", "Albuquerque, New Mexico", "Mexico"),
    ("country", "Unknown", "Unknown"),
    ("country", "N/A", "N/A"),
    ("country", "There is no such airport.", "There is no such airport."),
    ("country", "Which country is OSL in?", "Which country is OSL in?"),
    ("country", "The airport is located in", "The airport is located in"),
    ("continent", "North America", "South America"),
    ("continent", "America", "South America"),
    ("name", "International Airport", "International Airport"),
    ("name", "Unknown Airport", "Unknown Airport"),
    ("name", "Paris Orly", "Paris Charles de Gaulle"),
    ("name", "London City Airport", "London Heathrow Airport"),
    ("name", "San Airport", "San Diego Airport"),
    ("name", "The airport with code OSL is", "The airport with code OSL is"),
    ("name", "The airport with code OSL is Oslo.", "The airport with code OSL is Osaka."),
    ("name", "ZZQ is not a valid code.", "ZZQ is not a valid code."),
    ("answer", "Henry VII", "Henry VIII"),
    ("answer", "I don't know", "I don't know"),
]


@pytest.mark.parametrize(
    ("field", "a", "b", "same"),
    [(*case, True) for case in SAME] + [(*case, False) for case in DIFFERENT],
)
def test_agreement(field, a, b, same):
    assert same_answer(a, b, field) is same
    assert same_answer(b, a, field) is same


def test_every_country_is_on_a_continent_and_reads_as_itself():
    for country in pycountry.countries:
        code = country.alpha_2
        assert continents_of(code), code
        assert country_code(country.name) == country_code(country.alpha_3) == code
        assert read_fact(country.name, "country") == country_name(code)
        assert same_answer(country_name(code), code, "country"), code


def test_places():
    assert continents_of("TR") == {"Asia", "Europe"}
    assert continents_of("NA") == {"Africa"}
    assert continents_of("ZZ") == frozenset()
    assert country_code("Atlantis") is None
    assert read_continent("NA") == "North America"
    assert read_continent("somewhere") is None


@pytest.mark.parametrize(
    ("field", "reply", "fact"),
    [
        ("country", "Zorbia", "Zorbia"),
        ("continent", "Continent: Zorbia.", "Zorbia"),
        ("country", "The name of the airport is QQZ Airport.", None),
        ("continent", "The continent of the airport is QQZA, not QQZB.", None),
        ("name", "QQZ", None),
        ("name", "If you mean an airport of that name, there is none", None),
        ("name", "The airport with the IATA code QQZ is QQZ.", None),
        ("name", "The airport with the IATA code QQZ is the airport in Peru.", None),
    ],
)
def test_only_a_bare_answer_may_be_an_unknown_place_and_a_code_is_no_name(field, reply, fact):
    assert read_fact(reply, field) == fact


@pytest.mark.parametrize(
    "reply",
    [
        "The IATA code for Torp Airport is TRF. The name of the airport is Torp Airport.",
        "The IATA code for the airport named Torp Airport is TF.",
        "TRF is the International Air Transport Association (IATA) code for Torp Airport.",
        "IATA code - Torp Airport.",
        "IATA Code TRF = Torp Airport (Norway)",
        "IATA code: TRF, Name: Torp Airport",
        "Name: Torp Airport\nCity: Sandefjord",
        "The airport serving Oslo is Torp Airport.",
        "TRF Airport is named Torp Airport.",
        "Torp Airport, also known as Sandefjord Airport and Oslo South in the",
        "The answer is Torp Airport depending on the source you use.",
    ],
)
def test_a_name_is_read_beside_its_code(reply):
    assert read_fact(reply, "name") == "Torp Airport"
