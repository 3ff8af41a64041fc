"""A user's own scenario: its checks, its errors, and every interface that takes one."""

import asyncio
import functools
import json
import os
from datetime import date
from enum import Enum

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import BaseModel

from course_utils import ExpectedCall, Scenario, Task, ask, compare, llm_judge, playground, report_card, timeline
from course_utils.errors import CourseError
from course_utils.llm.scripts import call
from course_utils.scenarios import resolve_scenario
from course_utils.scenarios.matching import contains_text
from course_utils.settings import load_settings

from .helpers import create_completion, format_final_answer, format_tool_call, post_chat, run_cli

pytestmark = pytest.mark.usefixtures("home")
ORDERS = []
SCENARIO_FILE = '''\
from course_utils import Scenario, Task
from warehouse_data import STOCK

def get_stock(sku: str) -> int:
    """Get the stock of a part."""
    return STOCK[sku]

SCENARIO = Scenario("parts", "Help.", [get_stock], [Task("Hello?", expected_text="Hi there")])
'''


def get_stock(sku: str, warehouse: str = "main") -> int:
    """Get the stock of a part."""
    return {"M8": 140}[sku]


async def place_order(sku: str, quantity: int) -> str:
    """Order a part."""
    await asyncio.sleep(0)
    ORDERS.append((sku, quantity))
    return f"PO-{len(ORDERS)}"


def create_scenario(*tasks, **options):
    return Scenario("inventory", "You manage a warehouse.", [get_stock, place_order], list(tasks), **options)


def grade_script(task, *script, **options):
    scenario = create_scenario(task, **options)
    return scenario.grade(ask(scenario, framework="by-hand", script=script))


def test_conversation_with_undecorated_tools_passes_in_every_framework(framework):
    expected_calls = [
        ExpectedCall("get_stock", {"sku": "M8", "warehouse": "main"}),
        ExpectedCall("place_order", {"quantity": 50}),
    ]
    task = Task(["Are M8 bolts low?", "Order 50."], expected_calls=expected_calls, expected_text=["PO-1"])
    script = [
        format_tool_call(framework, "get_stock", sku="M8"),
        format_final_answer(framework, "There are 140."),
        format_tool_call(framework, "place_order", sku="M8", quantity=50),
        format_final_answer(framework, "Ordered: PO-1."),
    ]
    scenario = create_scenario(task, setup=ORDERS.clear)
    run = ask(scenario, framework=framework, script=script)
    assert scenario.grade(run).problems == ()
    assert [(step.result, step.outcome) for step in run.steps] == [(140, "returned"), ("PO-1", "returned")]
    assert "Are M8 bolts low?" in str(run.exchanges[-1].request["messages"])
    assert "Mock" not in repr(timeline(run))


STOCK_CALL, ORDER_CALL = call("get_stock", {"sku": "M8"}), call("place_order", {"sku": "M8", "quantity": 50})


@pytest.mark.parametrize(
    ("calls", "should_pass"),
    [
        ([STOCK_CALL, ORDER_CALL], True),
        ([ORDER_CALL, STOCK_CALL, call("get_stock", {"sku": "M9"}), ORDER_CALL], True),
        ([ORDER_CALL, STOCK_CALL], False),
        ([STOCK_CALL], False),
        ([STOCK_CALL, call("place_order", {"sku": "M8", "quantity": 5})], False),
        ([STOCK_CALL, call("place_order", {"quantity": 50})], False),  # the framework rejects it, so it never runs
    ],
)
def test_expected_calls_must_run_in_order(calls, should_pass):
    task = Task("Go.", expected_calls=[ExpectedCall("get_stock"), ExpectedCall("place_order", {"quantity": 50})])
    assert grade_script(task, *calls, "Done.").kind == ("" if should_pass else "wrong calls")


def test_call_that_raises_counts_and_a_forbidden_attempt_fails():
    unknown_part_call = call("get_stock", {"sku": "X"})
    assert grade_script(Task("Go.", expected_calls=ExpectedCall("get_stock", {"sku": "X"})), unknown_part_call, "None.")
    assert grade_script(Task("Go.", forbidden_tools="place_order"), call("place_order"), "Done.").kind == "wrong calls"


def test_typed_arguments_equal_their_json_form():
    class Priority(Enum):
        HIGH = "high"

    def schedule_delivery(day: date, priority: Priority) -> str:
        """Schedule a delivery."""
        return "Scheduled"

    arguments = {"day": "2027-01-31", "priority": "high"}
    for expected in (arguments, {"day": date(2027, 1, 31), "priority": Priority.HIGH}):
        task = Task("Go.", expected_calls=[ExpectedCall("schedule_delivery", expected)])
        scenario = Scenario("deliveries", "Help.", [schedule_delivery], [task])
        assert scenario.grade(ask(scenario, script=[call("schedule_delivery", arguments), "Done."]))


@pytest.mark.parametrize(
    ("answer", "expected", "is_match"),
    [
        ("There are **140** left.", "140", True),
        ("There are 140.", 140, True),
        ("It weighs 140kg", "140", True),
        ("1,400.50 euros", "1400.5", True),
        ("Order po\u20111042 is placed", "PO-1042", True),
        ("_Out_ of\nSTOCK", "out of stock", True),
        ("It is \u22125 °C", "-5", True),
        ("\u6b8b\u308a140\u500b", "140", True),
        ("Sizes 10-14 fit", "14", True),
        ("There are 140.", "14", False),
        ("14.5 kg", "14", False),
        ("2.14 kg", "14", False),
        ("1,140 bolts", "140", False),
        ("It is -5 °C", "5", False),
        ("The balance is -$5", "$5", False),
        ("M80 bolts", "M8", False),
        ("M8 bolts", "8", False),
        ("It is unavailable", "available", False),
    ],
)
def test_expected_text_matches_whole_words_and_numbers(answer, expected, is_match):
    assert contains_text(answer, expected) == is_match


@given(st.integers(0, 10**7), st.integers(0, 10**7), st.sampled_from(["{}", "**{}**.", "`{:,}`", "({:.2f})", "- {}!"]))
def test_number_matches_only_itself(number, other_number, template):
    assert contains_text(f"We have {template.format(number)} left", other_number) == (number == other_number)
    assert contains_text(f"We have {template.format(number)} left", number)


@pytest.mark.parametrize(
    ("answer", "kind"),
    [
        ("I looked.\n\n**Result:** Oslo, 12.0", ""),
        ("```\nresult: OSLO, 12.\n```", ""),
        ("Oslo, 12", ""),
        ("Result: Oslo, 12 or 13", "wrong answer"),
        ("Result: Oslo, 12\nResult: Lima, 20", "wrong answer"),
        ("It is 12 in Oslo.", "wrong format"),
        ("Result: Oslo, 12\nAnything else?", "wrong format"),
    ],
)
def test_expected_result_is_the_last_line(answer, kind):
    assert grade_script(Task("Go.", expected_result="Oslo, 12"), answer).kind == kind


def test_scorer_may_yield_or_return_but_not_give_a_boolean():
    scorers = [lambda task, run: None, lambda task, run: "Too long.", lambda task, run: iter(["Rude."])]
    assert grade_script(Task("Go."), "Done.", scorers=scorers).problems == ("Too long.", "Rude.")
    with pytest.raises(CourseError, match="got True"):
        grade_script(Task("Go."), "Done.", scorers=[lambda task, run: True])
    with pytest.raises(CourseError, match=r"test_own_scenario\.py, line \d+: ZeroDivisionError"):
        grade_script(Task("Go."), "Done.", scorers=[lambda task, run: 1 / 0])


@pytest.mark.parametrize(
    ("verdict", "kind"),
    [
        ("Polite.\n**Verdict: PASS**", ""),
        ("It would pass, but is rude.\nVerdict: fail.", "wrong answer"),
        ("Hmm.", "not judged"),
    ],
)
def test_judge_calls_are_counted_separately(provider, verdict, kind):
    provider.reply = lambda request: (200, create_completion("Hi" if request.get("tools") else verdict))
    (trial,) = compare(create_scenario(Task("Go."), scorers=[llm_judge("It is polite.")]), "by-hand").trials
    assert (trial.failure, trial.run["model_calls"], trial.run["prompt_tokens"], trial.judge_calls) == (kind, 1, 7, 1)
    assert "It is polite." in provider.requests[1]["body"]["messages"][0]["content"]


def test_all_listed_tasks_run_unless_a_count_is_given():
    scenario = create_scenario(*(Task(f"Question {index}") for index in range(8)))
    assert [len(scenario.tasks(count)) for count in (None, 3, 100)] == [8, 3, 8]


def test_report_card_and_playground_take_a_scenario(provider):
    scenario = create_scenario(Task(["Hello", "Again"], expected_text="Hi"), Task("Bye", expected_text="Goodbye"))
    card = report_card(lambda question: post_chat().json()["choices"][0]["message"]["content"], scenario=scenario)
    assert (card.passed, [run.model_calls for run in card.runs]) == (1, [2, 1])
    widget = playground(scenario, ("by-hand",))
    widget.run_button.click()
    widget.worker.join(60)
    assert [(run.question, run.model_calls) for run in widget.runs] == [("Hello\nAgain", 2)]


@pytest.fixture
def scenario_path(tmp_path):
    (tmp_path / "warehouse_data.py").write_text("STOCK = {'M8': 140}")
    (tmp_path / "mes pièces.py").write_text(SCENARIO_FILE, encoding="utf-8-sig", newline="\r\n")
    return tmp_path / "mes pièces.py"


def test_commands_take_a_scenario_file(provider, scenario_path):
    assert json.loads(run_cli("ask", scenario_path, "--json").stdout)["answer"] == "Hi there"
    process = run_cli("compare", "--scenario", scenario_path, "--framework", "by-hand", "--repeats", "2")
    assert "2/2" in process.stdout and "Your own tools" in process.stdout and "Mock" not in process.stdout
    assert "about 6 model calls to custom:my-model" in process.stderr


@pytest.mark.parametrize(
    ("old_text", "new_text", "line_number", "cause"),
    [
        ("-> int:", "-> int", 4, "SyntaxError"),
        ("warehouse_data", "missing_module", 2, "missing_module"),
        ('    """Get the stock of a part."""\n', "", 7, "no docstring"),
        ("sku: str", "sku", 8, "no type hint"),
        ("sku: str", "sku: Unknown", 4, "Unknown"),
        ("[get_stock]", "[get_stock, get_stock]", 8, "2 tools are named get_stock"),
        ('expected_text="Hi there"', 'forbidden_tools=["get_stok"]', 8, "get_stok"),
        ('expected_text="Hi there"', 'expect_text="Hi"', 8, "expect_text"),
        ('Task("Hello?", expected_text="Hi there")', '"Hello?"', 8, "must be a Task"),
        (")])", ")], setup=lambda extra: None)", 8, "setup"),
    ],
)
def test_invalid_file_is_reported_with_its_line_before_any_call(
    provider, scenario_path, old_text, new_text, line_number, cause
):
    scenario_path.write_text(SCENARIO_FILE.replace(old_text, new_text))
    with pytest.raises(CourseError) as error:
        compare(scenario_path)
    assert (
        f"{scenario_path}, line {line_number}:" in str(error.value)
        and cause in str(error.value)
        and not provider.requests
    )


def test_each_file_imports_the_module_in_its_own_directory(tmp_path):
    scenarios = []
    for count in (1, 2):
        (directory := tmp_path / str(count)).mkdir()
        (directory / "warehouse_data.py").write_text(f"STOCK = {{'M8': {count}}}")
        (directory / "parts.py").write_text(SCENARIO_FILE)
        scenarios.append(resolve_scenario(directory / "parts.py"))
    assert [scenario.tools[0]("M8") for scenario in scenarios] == [1, 2]


def test_missing_file_or_variable_is_named(scenario_path):
    scenario_path.write_text(SCENARIO_FILE.replace("SCENARIO", "scenario"))
    for path, cause in ((scenario_path, "must define SCENARIO"), ("absent.py", "absent.py")):
        with pytest.raises(CourseError, match=cause):
            resolve_scenario(path)


@pytest.mark.parametrize(
    ("answer", "expected", "is_match"),
    [
        ("Type A-.", "A+", False),
        ("Type **A+**.", "A+", True),
        ("Type A+.", "A", False),
        ("It is > 5 mg.", "<5", False),
        ("It is < 5 mg.", "<5", True),
        ("It costs €5.", "$5", False),
        ("It costs $5.00.", 5, True),
        ("An x-ray.", "x ray", True),
    ],
)
def test_signs_and_symbols_in_the_expected_text_are_compared(answer, expected, is_match):
    assert contains_text(answer, expected) == is_match


class OrderLine(BaseModel):
    sku: str
    quantity: int = 1


@pytest.mark.parametrize("framework_name", ["by-hand", "langchain"])
@pytest.mark.parametrize(("expected", "should_pass"), [({"sku": "M8"}, True), ({"sku": "M8", "quantity": 2}, False)])
def test_expected_arguments_get_their_models_defaults(framework_name, expected, should_pass):
    def add_line(line: OrderLine) -> str:
        """Add a line."""
        return "Added"

    scenario = Scenario("s", "", [add_line], [Task("Q", expected_calls=[ExpectedCall("add_line", {"line": expected})])])
    script = [call("add_line", {"line": {"sku": "M8", "quantity": 1}}), "Done"]
    assert scenario.grade(ask(scenario, framework=framework_name, script=script)).passed == should_pass


def test_async_tool_under_a_plain_decorator_is_awaited(framework):
    @functools.wraps(place_order)
    def logged_order(*args, **kwargs):
        return place_order(*args, **kwargs)

    script = [format_tool_call(framework, "place_order", sku="M8", quantity=1), format_final_answer(framework, "Done")]
    run = ask(Scenario("s", "Help.", [logged_order]), "Order.", framework=framework, script=script)
    assert run.steps[0].result == f"PO-{len(ORDERS)}"


def test_result_is_logged_as_it_was_when_returned():
    line = OrderLine(sku="M8")

    def increment_line() -> OrderLine:
        """Add one."""
        line.quantity += 1
        return line

    script = [call("increment_line", {}), call("increment_line", {}), "Done"]
    run = ask(Scenario("s", "", [increment_line]), "Add.", framework="langchain", script=script)
    assert [step.result.quantity for step in run.steps] == [2, 3]


def test_default_task_is_validated():
    with pytest.raises(CourseError, match="names the tool 'typo'"):
        create_scenario(default_task=Task("Q", forbidden_tools=["typo"]))


def test_scenario_files_dotenv_configures_its_tools_and_not_the_course(env_file, tmp_path):
    variables = "SHOP_KEY=k\nOPENAI_API_KEY=production\nCOURSE_MODEL=openai:gpt-4o\nLANGSMITH_ENDPOINT=x"
    (tmp_path / ".env").write_text(variables)
    env_file.write_text("OPENAI_API_KEY=course")
    source = f"import dotenv, course_utils\ndotenv.load_dotenv({str(tmp_path / '.env')!r})\n"
    source += "SCENARIO = course_utils.Scenario('s', '', [])"
    (tmp_path / "shop.py").write_text(source)
    resolve_scenario(tmp_path / "shop.py")
    settings = load_settings()
    assert (settings.model, settings.get_provider_variable("OPENAI_API_KEY")) == ("embedded", "course")
    assert (os.environ["SHOP_KEY"], os.environ["OPENAI_API_KEY"]) == ("k", "production")
    assert "LANGSMITH_ENDPOINT" not in os.environ and os.environ["PYTHON_DOTENV_DISABLED"] == "1"


def test_scorer_may_be_annotated_with_a_type_that_is_not_imported():
    def find_problems(task: Task, run: Run):  # noqa: F821
        yield "Too long."

    assert grade_script(Task("Q"), "Answer", scorers=[find_problems]).problems == ("Too long.",)
