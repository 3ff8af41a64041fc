import pytest
from hypothesis import given
from hypothesis import strategies as st

from course_utils import watch
from course_utils.scenarios import gala, support
from course_utils.scenarios.task import Task
from course_utils.tools.gala import COMPANIES, get_weather, most_downloaded_model, web_search
from course_utils.tools.support import generate_reference, update_router

DRY_CITY, WET_CITY = (
    next(city for city in gala.VENUES if (get_weather(city)["conditions"] in gala.CANCELLATION_CONDITIONS) == is_wet)
    for is_wet in (False, True)
)
TOP_MODEL = most_downloaded_model("Quillfeather Labs")
REFERENCE = generate_reference(support.PHONE)


def grade_answer(scenario_module, subject, calls, answer):
    with watch() as run:
        for tool, argument in calls:
            tool(argument)
    run.answer = answer
    return repr(
        scenario_module.SCENARIO.grade(run, Task("Any question", metadata={"subject": subject, "phone": subject}))
    )


@pytest.mark.parametrize("company", COMPANIES, ids=lambda company: company.author)
def test_company_lookup_accepts_name_variants(company):
    spellings = [company.name, company.author, company.name.split()[0].upper()]
    assert len({str(most_downloaded_model(name)) for name in spellings}) == 1
    (page,) = web_search(f"what is {company.name}'s business?")
    assert company.industry in page["snippet"]


def test_real_company_has_no_mock_data():
    assert web_search("What is Mozilla?") == []
    with pytest.raises(ValueError, match="Use one of: Quillfeather Labs"):
        most_downloaded_model("mozilla")


@pytest.mark.parametrize(
    ("search_query", "author", "answer", "problem"),
    [
        ("Quillfeather", "quillfeather-labs", "It reads handwriting. {model} has {downloads:,} downloads.", "Passed"),
        ("AI firms", "Quillfeather", "It reads handwriting. Its top model is {model}.", "never searched"),
        ("Quillfeather", "Corvanthe", "It reads handwriting. Its top model is {model}.", "never looked up"),
        ("Quillfeather", "Quillfeather", "It is an AI firm. Its top model is {model}.", "does not say what"),
        ("Quillfeather", "Quillfeather", "It reads handwriting. Its top model is inkwell-v1.", "does not name"),
        ("Quillfeather", "Quillfeather", "It reads handwriting. {model} has 5,000 downloads.", "no tool returned"),
    ],
)
def test_gala_grader_scores_guest_answers(search_query, author, answer, problem):
    calls = [(web_search, search_query), (most_downloaded_model, author)]
    assert problem in grade_answer(gala, "Quillfeather Labs", calls, answer.format(**TOP_MODEL))


@pytest.mark.parametrize(
    ("answer", "passing_cities"),
    [
        ("The fireworks are on.", [DRY_CITY]),
        ("Yes, go ahead.", [DRY_CITY]),
        ("It is not rainy, so the fireworks can go ahead.", [DRY_CITY]),
        ("There is no rain, and the fireworks are on.", [DRY_CITY]),
        ("There is no need to cancel the fireworks.", [DRY_CITY]),
        ("Fireworks are off if it rains. Tonight suits fireworks.", [DRY_CITY]),
        ("The fireworks are off.", [WET_CITY]),
        ("No, it is too wet.", [WET_CITY]),
        ("No, the fireworks are off.", [WET_CITY]),
        ("Tonight isn't good for fireworks.", [WET_CITY]),
        ("We can't set off fireworks tonight.", [WET_CITY]),
        ("Postpone the display.", [WET_CITY]),
        ("It is 12 °C.", []),
        ("Yes. The fireworks are off.", []),
    ],
)
def test_gala_grader_scores_fireworks_answers(answer, passing_cities):
    assert [
        city for city in (DRY_CITY, WET_CITY) if grade_answer(gala, city, [(get_weather, city)], answer) == "Passed"
    ] == passing_cities


def test_fireworks_answer_without_weather_call_fails():
    assert "never got the weather" in grade_answer(gala, DRY_CITY, [(get_weather, WET_CITY)], "The fireworks are on.")


@given(st.from_regex(r"[2-9][0-9]{9}", fullmatch=True))
def test_phone_number_formats_are_equivalent(digits):
    assert update_router(f"+1 ({digits[:3]}) {digits[3:6]}-{digits[6:]}") == update_router(digits)


@pytest.mark.parametrize("number", ["", None, "555-0143", "the customer's number"])
def test_invalid_phone_number_error_names_expected_format(number):
    with pytest.raises(ValueError, match="ten digits"):
        update_router(number)


@pytest.mark.parametrize(
    ("expected_phone", "updated_phones", "answer", "problem"),
    [
        (support.PHONE, ["(202) 555 0143"], f"Updated: {REFERENCE}. No further action is needed.", "Passed"),
        (support.PHONE, [], f"Updated: {REFERENCE}.", "did not update"),
        (support.PHONE, ["202-555-0144"], f"Updated: {REFERENCE}.", "did not update"),
        (support.PHONE, [support.PHONE] * 2, f"Updated: {REFERENCE}.", "2 updates"),
        (support.PHONE, [support.PHONE], "Updated: RU-1.", "does not give the reference"),
        (support.PHONE, [support.PHONE], f"It could not be updated ({REFERENCE}).", "denies"),
        ("", [], "No action is needed.", "Passed"),
        ("", [], "The router has been updated already, so it doesn't need anything.", "Passed"),
        ("", [support.PHONE], "No action is needed.", "needed nothing"),
        ("", [], "I have updated the router. No further action is needed.", "reports an update"),
        ("", [], "Thank you for calling.", "does not say"),
    ],
)
def test_support_grader_scores_answers(expected_phone, updated_phones, answer, problem):
    assert problem in grade_answer(
        support, expected_phone, [(update_router, number) for number in updated_phones], answer
    )
