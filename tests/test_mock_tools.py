import pytest
from hypothesis import given
from hypothesis import strategies as st

from course_utils.tools.coffee import coffee_shop_review, search_coffee_shops
from course_utils.tools.travel import DESTINATIONS, get_weather, top_destinations

addresses = st.from_regex(r"[1-9][0-9]{0,3} [A-Za-z]{3,9} St, [A-Za-zé]{3,9}", fullmatch=True)


@given(addresses)
def test_shops_ignore_address_case_and_spacing(address):
    reformatted = f"  {address.upper().replace(', ', ',').replace(' ', '   ')}. "
    assert search_coffee_shops(reformatted) == search_coffee_shops(address)


@given(addresses)
def test_shops_have_distinct_ratings_and_are_sorted_by_distance(address):
    shops = search_coffee_shops(address)
    assert len({coffee_shop_review(shop["name"].lower(), address)["rating"] for shop in shops}) == 3
    assert shops == sorted(shops, key=lambda shop: shop["distance_km"])


def test_different_addresses_return_different_shops():
    assert len({str(search_coffee_shops(f"{number} Elm St")) for number in range(200)}) == 200


@pytest.mark.parametrize(("n", "count"), [(1, 1), (2, 2), (3, 3), (10, 3), ("2", 2)])
def test_search_returns_at_most_three_shops(n, count):
    assert len(search_coffee_shops("1 Elm St", n)) == count


@pytest.mark.parametrize("region", DESTINATIONS)
def test_each_region_has_two_ranked_cities(region):
    assert [destination["rank"] for destination in top_destinations(region.upper().removeprefix("THE "))] == [1, 2]


def test_weather_normalizes_city_name():
    assert len({get_weather(city)["temperature_c"] for city in ("Malmö", " malmo ", "Malmö, Sweden")}) == 1


@pytest.mark.parametrize(
    ("tool", "arguments", "expected_message"),
    [
        (search_coffee_shops, ["  "], "address must be text"),
        (search_coffee_shops, [None], "address must be text"),
        (search_coffee_shops, ["1 Elm St", 0], "from 1 to 3"),
        (search_coffee_shops, ["1 Elm St", "three"], "from 1 to 3"),
        (coffee_shop_review, ["Invented Cafe", "1 Elm St"], "Use a name from search_coffee_shops"),
        (
            coffee_shop_review,
            ["Foggy Saucer Esppresso", "1 E 161st St, Bronx, NY 10451"],
            "mean 'Foggy Saucer Espresso'",
        ),
        (top_destinations, ["Mars"], "Use one of: Europe"),
        (get_weather, [{"city": "Oslo"}], "city must be text"),
    ],
)
def test_invalid_arguments_raise_actionable_errors(tool, arguments, expected_message):
    with pytest.raises(ValueError, match=expected_message):
        tool(*arguments)
