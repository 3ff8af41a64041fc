"""Every check passes its solution, reports its starter as not attempted, and fails a mutated solution."""

import linecache
import re

import nbformat
import pytest

from course_utils import check
from course_utils.exercises import LESSON_FILES, list_exercise_ids
from course_utils.paths import CHECKOUT_DIRECTORY

pytestmark = pytest.mark.usefixtures("home")  # isolates stored progress, which lesson 00 displays
EXERCISE_IDS = [exercise_id for lesson_id in LESSON_FILES for exercise_id in list_exercise_ids(lesson_id)]
# (exercise id, substring of the solution, its incorrect replacement, expected substring of the check's output)
MUTATIONS = [
    ("00.1", ' and step.outcome == "returned"', "", "has a failed review"),
    ("00.2", "[top_destinations, get_weather]", "[get_weather]", "Expected: both travel tools"),
    ("01.1", "cups: int", "cups", "Expected: type hints"),
    ("01.1", "cups < 1", "cups < 0", "order_total(3.5, 0)"),
    ("01.1", "(price - 0.5 * own_mug) * cups", "price * cups - 0.5 * own_mug", "Expected: 6.0\nGot: 6.5"),
    ("01.1", '"""Get the total', '# """Get the total', "Expected: a docstring"),
    ("01.2", "content = str(", "content = (", "'content': 17"),
    ("01.2", "except Exception", "except (ValueError, TypeError)", "Got: LookupError"),
    ("01.2", '"tool_call_id"', '"id"', "the call's id as tool_call_id"),
    ("02.1", "json.loads(text)", "eval(text.replace('true', 'True'))", "Expected: a ValueError"),
    ("02.1", "[:n]", "[: n + 1]", "Tried: nearest(shops, 2)"),
    ("02.1", "not reply.tool_calls", "bool(reply.text)", "text and a tool call"),
    ("02.2", 'call["args"]', 'call["id"]', "under two call ids"),
    ("02.2", 'call["args"]', "0", "two different shops"),
    ("02.2", 'call["args"]', 'str(call["args"])', "in another order"),
    ("02.2", "in earlier", "in earlier[-2:]", "and then the first again"),
    ("02.3", "except Exception", "except ValueError", "a tool that does not exist"),
    ("02.3", 'f"Error: {error!r}"', '"It failed."', "Expected: the error in a tool message"),
    ("02.3", "range(max_turns)", "range(10**6)", "give up by itself"),
    ("03.1", "<=", "<", "max_km=0.9"),
    ("03.1", 'return {"shops":', 'return {"close":', "Expected: {'shops':"),
    ("03.2", "builder.compile()\ndiagram(picky)", "builder", "Expected: a compiled graph"),
    ("03.2", 'if state["shops"]', "if True", "Expected: no model call"),
    ("04.1", " and event.tool_output.is_error", "", "every call works"),
    ("04.2", "order.get(drink, 0) + cups", "cups", "{'mocha': 1, 'cortado': 1}"),
    ("04.2", ", default={}", "", "not found"),
    ("04.2", 'f"The order is now: {order}"', '"Added."', "the whole order as the result"),
    ("05.1", "        self.stamps = {}", "    stamps = {}", "a second LoyaltyCard()"),
    ("05.1", '    output_type = "integer"\n', "", "output_type"),
    ("05.2", "max(", "min(", "Expected: final_answer("),
    ("05.2", "final_answer(", "print(", "Execution logs"),
    ("05.2", "best = ", "import os; os.getenv('HOME'); best = ", "os.getenv' is not supported"),
    ("06.1", "min_invocations=1, ", "", "at first, only ['search_coffee_shops']"),
    ("06.1", "search, max_invocations=1", "search", "after the search"),
    ("06.1", ", max_invocations=2", "", "after two reviews"),
    ("06.2", " if step.error is None", "", "a shop that does not exist"),
    ("07.1", '.removeprefix("```json")', "", "fence"),
    ("07.1", ".casefold()", "", "LIMA"),
    ("07.2", " if city not in seen", "", "from the ranking"),
    ("07.2", "in step.result", "in step.result[:1]", "Samarkand"),
    ("07.2", ' and step.outcome == "returned"', "", "fails to rank"),
    ("07.2", "in run.turns:", "in run.turns[::-1]:", "Expected: []"),
    ("08.1", "< 15", "<= 15", "a coat, and then a T-shirt"),
    ("08.1", "[*functions, what_to_pack]", "functions", "on offer"),
    ("08.1", "[-1].text", "[-1]", "the answer's text"),
    ("08.2", ", reset=False", "", "the first question in the request"),
    ("08.2", "def start_chat", "@__import__('functools').cache\ndef start_chat", "nothing of the first chat"),
    ("09.1", " if span.span_id not in passed_on", "", "Got: ['agent', 'get_weather', 'read_sensor']"),
    ("09.1", "span.parent_id for span in failed", "span.parent_id for span in trace.data.spans", "Got: ['review']"),
    ("09.2", "key=own_time", "key=length", "Got: 'agent'"),
    ("10.1", 'in ("sunny", "clear", "partly cloudy", "overcast")', '!= "rainy"', "'fireworks': 'off'"),
    ("10.1", 'in ("sunny", "clear", "partly cloudy", "overcast")', 'not in ("rainy", "drizzly", "foggy")', "stormy"),
    ("10.1", " -> dict", "", "return type"),
    ("10.1", "Args:", "", "under Args:"),
    ("10.2", "reverse=True", "reverse=False", "Tried: headlines('Quillfeather Labs', 2)"),
    ("10.2", ' or f"No news was found about {topic}."', "", "finds nothing"),
    ("10.2", "search_news(topic)", "search_news(topic) if topic else []", "the search itself fails"),
    ("11.1", '{4}$"', '{4}"', "312-555-01779"),
    ("11.1", 'Literal["Monday", "Tuesday", "Wednesday", "Thursday", "Friday"]', "str", "for Sunday"),
    ("11.1", "= BookTechnician()", "= BookTechnician", "Tried: booking"),
    ("11.2", '"".join(filter(str.isdigit, phone_number))', "phone_number", "written as"),
    ("11.2", "results[key] = action", "results[key] = None; results[key] = action", "raises ConnectionError"),
    ("11.2", "key not in results", "not results.get(key)", "returns None"),
    ("11.2", "with lock:", "if True:", "three parallel calls"),
    ("11.2", "with lock:", "with Lock():", "three parallel calls"),
    ("11.2", "with lock:", "if lock.acquire():", "TimeoutError"),
    ("11.2", "    @wraps(action)\n", "", "name and docstring"),
    ("12.1", "suppress(TimeoutError, ConnectionError)", "suppress(Exception)", "ValueError after 2 calls"),
    ("12.1", "range(2)", "range(3)", "always times out"),
    ("12.1", "    @wraps(tool)\n", "", "own name, docstring and"),
    ("12.2", ', exit_behavior="error"', "", "call a tool for ever"),
    ("12.2", "run_limit=6", "run_limit=10", "at most 6 model calls"),
    ("12.2", "answer.strip() or", "answer or", "blank answer"),
    ("13.1", ' or orders[order_id]["customer"] != signed_in', "", "Kenji's order"),
    ("13.1", "not 0 < amount <= left", "amount <= 0 or amount > left", "not a number"),
    ("13.1", "if each == order_id", "if False", "after 50 of its 80"),
    ("13.1", " if each == order_id", "", "refund('A2', 80)"),
    ("13.1", "with refunds_lock:", "if True:", "three parallel refunds"),
    (
        "13.1",
        "signed_in, orders, refunds):",
        "signed_in, orders, refunds):\n    refunds_lock = Lock()",
        "share the list",
    ),
    ("13.1", "    refunds.append(", "with refunds_lock:\n            refunds.append(", "three parallel refunds"),
    ("13.2", 'if interrupt(f"Delete claim {claim_id}?") is not True', "if not interrupt(claim_id)", "with 'no'"),
    ("13.2", "        if interrupt", "        claims.pop(claim_id)\n        if interrupt", "nothing deleted before"),
    ("14.1", "query, (customer, country))", """query.replace("?", "'{}'").format(customer, country))""", "OR '1'='1"),
    ("14.1", "total or 0", "total", "Got: None"),
    ("14.2", "int(page)", "page", "Expected: []"),
    ("14.2", r"(\d+)", r"(\d)", "page 11"),
    ("15.1", ", ge=0", "", "'-1'"),
    ("15.1", "amount > 12", "amount >= 12", "'12500'"),
    ("15.1", 'description="The amount in dollars.", ', "", "a description of amount"),
    ("15.2", "answer += ", "answer = ", "UnicodeDecodeError"),
    ("15.2", '.get("type") == "ACTION_GROUP"', "", "KeyError"),
    ("16.1", "people < 1", "people < 0", "Tried: split_bill(90, 0)"),
    ("16.1", "raise ToolError", "raise ValueError", "Expected: a ToolError"),
    ("16.1", "annotations=ToolAnnotations(read_only_hint=True)", "", "read_only_hint=True"),
    ("16.2", "tool.annotations and ", "not tool.annotations or ", "has no annotations"),
    ("16.2", "if result.is_error", "if False", "that fails"),
    ("17.1", ', {"recursion_limit": 8}', "", "at most 4 model calls"),
    ("17.1", ".strip()", "", "a blank"),
    ("17.2", "] += ", "] = ", "('planner', 190)"),
    ("17.2", "costs.most_common()", "sorted(costs.items())", "Got: [('adviser'"),
    ("17.2", "4 * ", "", "Expected: [('guide', 400)"),
    ("18.1", '+= trial.run["prompt_tokens"]', '+= trial.run["prompt_tokens"] * (not trial.failure)', "'beeai': 600"),
    ("18.1", " if passes[name] else math.inf", "", "ZeroDivisionError"),
    ("18.1", "return {name", "return __import__('pandas').Series(tokens)  # ", "dtype"),
    ("18.2", "{{ custom_instructions }}", "", "Expected: the instructions"),
    ("18.2", '["system_prompt"] =', '["system_prompt"] +=', "Expected: at most 300"),
    ("18.2", " End with final_answer.", "", "mentions final_answer"),
    ("19.1", "rng.randint(1, 999)", "len(name) + 10", "a name's locker to change"),
    ("19.1", "rng.randint(1, 999)", "__import__('secrets').randbits(40)", "the same example"),
    ("19.2", "scale * ", "", "a scale of 2"),
    ("19.2", "return weights + scale * up @ down", "weights += scale * up @ down; return weights", "left as they were"),
    ("20.1", 'find_booking(booking)["tag"]', "booking", "tag must be TAG-"),
    ("20.1", 'trace_bag(find_booking(booking)["tag"])', '{"status": "lost", "airport": None}', "'status': 'found'"),
    ("20.2", "    bag = locate_bag(booking)", "    bag = locate_bag(booking); issue_voucher(booking)", "one payment"),
    ("20.2", " The bag was found in {bag['airport']}.", "", "whose message names"),
    ("20.2", "    if bag[", '    bag["airport"] and issue_voucher(booking)\n    if bag[', "Expected: no payment"),
    ("20.2", "if key not in vouchers:", "if True:", "again\nExpected: no payment"),
    ("20.2", '"".join(filter(str.isdigit, booking))', "booking", "written as"),
    ("20.2", "with vouchers_lock:", "if True:", "three parallel calls"),
    ("20.3", ", middleware=[show_errors]", "", "Got: ValueError: No voucher is due"),
    ("20.3", "[locate_bag, pay_if_lost]", "[locate_bag, pay_if_lost, issue_voucher]", "and no other tool"),
    (
        "20.3",
        'agent.invoke({"messages": [("user", question)]})["messages"][-1].text',
        '"It is in Oslo."',
        "Got: 'It is",
    ),
]


def read_code_cells(directory, exercise):
    (path,) = (CHECKOUT_DIRECTORY / directory).glob(f"{exercise[:2]}_*.ipynb")
    return [cell for cell in nbformat.read(path, as_version=4).cells if cell.cell_type == "code"]


def is_check_cell(exercise, cell):
    return f'check("{exercise}"' in cell.source


def run_mutated_solution(exercise, mutate):
    """Run the solution notebook up to the check of `exercise`, applying `mutate` to that exercise's cells."""
    namespace = {"__name__": "__main__", "check": check}
    for cell in read_code_cells("solutions", exercise):
        if is_check_cell(exercise, cell):
            return repr(eval(cell.source, namespace))
        if not cell.source.startswith("check("):
            source = mutate(cell.source) if exercise in cell.metadata.get("tags", []) else cell.source
            linecache.cache["<cell>"] = (0, None, source.splitlines(keepends=True), "<cell>")  # smolagents reads it
            exec(compile(source, "<cell>", "exec"), namespace)


@pytest.mark.parametrize(("directory", "outcome"), [("notebooks", "Not attempted yet."), ("solutions", "Passed.")])
@pytest.mark.parametrize("exercise", EXERCISE_IDS)
def test_saved_check_output_has_expected_outcome(exercise, directory, outcome):
    checks = [cell for cell in read_code_cells(directory, exercise) if is_check_cell(exercise, cell)]
    assert checks and all(cell.outputs[-1].data["text/plain"].startswith(outcome) for cell in checks)


@pytest.mark.parametrize(("exercise", "original", "replacement", "message"), MUTATIONS)
def test_mutated_solution_fails_with_explanation(exercise, original, replacement, message):
    result = run_mutated_solution(exercise, lambda source: source.replace(original, replacement))
    assert re.match(r"Not yet\.\nTried: .*\nExpected: .*\nGot: ", result) and message in result, result


def test_every_exercise_has_mutation():
    assert {exercise for exercise, *_ in MUTATIONS} == set(EXERCISE_IDS)


@pytest.mark.parametrize("exercise", EXERCISE_IDS)
@pytest.mark.parametrize("submission", [42, "my answer", print, lambda *args: 1 / 0, lambda *args: [1]])
def test_invalid_submission_fails_without_raising(exercise, submission):
    assert repr(check(exercise, submission)).startswith("Not ")
