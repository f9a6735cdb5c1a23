"""Writes citebus/contracts/places.json: the names of countries, states and provinces in ISO 3166, from pycountry."""

import json
from pathlib import Path

import pycountry

TARGET = Path(__file__).parents[1] / "citebus" / "contracts" / "places.json"
# The countries whose states and provinces have contract law of their own.
FEDERAL = "US", "CA", "AU"


def main() -> None:
    names: dict[str, str] = {}
    countries: dict[str, str] = {}
    for country in pycountry.countries:
        name = getattr(country, "common_name", country.name)
        for spelling in name, country.name, getattr(country, "official_name", name):
            names[spelling] = name
    for code in FEDERAL:
        for part in pycountry.subdivisions.get(country_code=code):
            names[part.name] = part.name
            countries[part.name] = part.country.name
    places = {"names": names, "countries": countries}
    TARGET.write_text(json.dumps(places, ensure_ascii=False, indent=1, sort_keys=True) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
