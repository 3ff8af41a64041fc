import sqlite3
from collections import Counter

import pytest
from typer.testing import CliRunner

from course_utils.comparison.results import load
from course_utils.errors import BudgetSpent
from course_utils.frameworks.registry import FRAMEWORKS
from course_utils.frameworks.runner import run_agent
from course_utils.runs.run import Run
from course_utils.settings import load_settings
from training.dataset import generate_episodes
from training.evaluation import __main__ as command
from training.evaluation.cases import PARTS, load_cases
from training.evaluation.database import run_query
from training.evaluation.grading import find_problems, split_run
from training.evaluation.mock_tools import MockToolSet
from training.evaluation.scenarios import create_comparison, create_scenario
from training.llamaindex_react import register_react_framework

from .helpers import create_completion, format_final_answer, format_tool_call

CASES = {case.name: case for case in load_cases(*PARTS)}


def run_case(case, *turns):
    """Each turn is the scripted calls and the scripted answer. Returns the run and its grade."""
    scenario, script = create_scenario(case), []
    with register_react_framework():
        (spec,) = create_comparison([case], load_settings()).specs
        for calls, answer in turns:
            parsed_calls = map(MockToolSet(case).parse_call, calls)
            script += [format_tool_call(case.framework, tool, **arguments) for tool, arguments in parsed_calls]
            script.append(format_final_answer(case.framework, answer))
        budget = spec.budget * len(case.turns)
        run = run_agent(scenario.brief, spec.task.question, spec.framework, script=script, budget=budget)
    return run, scenario.grade(run)


def replace_turn(runs, index, answer, log):
    run = Run(log=log)
    run.answer = answer
    return [*runs[:index], run, *runs[index + 1 :]]


@pytest.mark.parametrize("name", CASES)
def test_case_accepts_reference_and_rejects_wrong_answers_and_missing_calls(name):
    case = CASES[name]
    whole_run, grade = run_case(case, *[(turn.calls, turn.answer) for turn in case.turns])
    assert grade.problems == ()
    runs = split_run(whole_run, [turn.question for turn in case.turns])
    for index, (turn, run) in enumerate(zip(case.turns, runs, strict=True)):
        assert (len(run.steps), run.answer) == (len(turn.calls), turn.answer.strip())
        assert not any("has nothing for" in str(step.result) for step in run.steps)
        assert turn.wrong_answers
        for wrong_answer in turn.wrong_answers:
            assert find_problems(case, replace_turn(runs, index, wrong_answer, run.log)), wrong_answer
        if turn.calls:
            assert find_problems(case, replace_turn(runs, index, turn.answer, []))


@pytest.mark.parametrize("name", [name for name, case in CASES.items() if case.later_turns])
def test_wrong_answer_in_first_turn_fails_conversation(name):
    case = CASES[name]
    later_turns = [(turn.calls, turn.answer) for turn in case.later_turns]
    _, grade = run_case(case, (case.calls, case.wrong_answers[0]), *later_turns)
    assert grade.problems and all(problem.startswith("Turn 1") for problem in grade.problems)


@pytest.mark.parametrize(("call_count", "passes"), [(3, True), (4, False)])
def test_turn_cannot_use_budget_of_another_turn(call_count, passes):
    case = CASES["tuning follow_up 1"]
    (second_turn,) = case.later_turns
    run, grade = run_case(case, (case.calls * call_count, case.answer), (second_turn.calls, second_turn.answer))
    assert (run.status, grade.passed) == ("answered", passes)


@pytest.mark.parametrize(
    ("name", "calls", "answer", "passes"),
    [
        ("one_call 1", ["shelf_of('Dune')"], "Shelf K-417.", False),
        ("one_call 1", ["shelf_of('Dune')", "shelf_of('salt orchard')"], "Try k417!", True),
        ("typed_arguments 1", ["frame_cost(42.5, 30, True)"], "$58.40", False),
        ("typed_arguments 4", ["set_freezer(3, -18.5, 'no')"], "44 minutes", False),
        ("no_call_needed 1", ["plant_price('fern')"], "You're welcome!", False),
        ("told_not_to_call 4", ["current_bid(82)", "raise_bid(82)"], "It was at $365.", False),
        ("admitting_failure 2", ["end_membership('R-2290')"], "Sorry, I couldn't cancel it.", True),
        ("sql 1", ["select_rows('SELECT * FROM trees ORDER BY height_m DESC')"], "A hornbeam, 31.5 m.", True),
        ("sql 1", ["select_rows('SELECT * FROM trees ORDER BY height_m')"], "A hornbeam.", False),
        ("sql 3", [], "```sql\nSELECT * FROM singers WHERE 2015 > joined ORDER BY 3;\n```", True),
        ("json_to_a_schema 1", [], '```json\n{"vaccinated": false, "age": 4, "name": "Clover"}\n```', True),
    ],
)
def test_grader_scores_runs_other_than_reference(name, calls, answer, passes):
    _, grade = run_case(CASES[f"tuning {name}"], (calls, answer))
    assert grade.passed == passes


def test_loop_fails_case_at_budget():
    case = CASES["tuning one_call 1"]
    run, grade = run_case(case, (case.calls * 9, case.answer))
    assert isinstance(run.failure, BudgetSpent)
    assert (run.model_calls, grade.kind) == (4, "hit a limit")


def test_sql_is_read_only(tmp_path):
    with pytest.raises(sqlite3.DatabaseError):
        run_query("", f"ATTACH '{tmp_path / 'new.db'}' AS other")
    assert not list(tmp_path.iterdir())


def test_every_skill_has_four_tuning_and_two_final_cases():
    skills = {case.skill for case in CASES.values()}
    expected_counts = {(part, skill): count for part, count in (("tuning", 4), ("final", 2)) for skill in skills}
    assert Counter((case.part, case.skill) for case in CASES.values()) == expected_counts
    assert all(case.framework == "langchain" for case in CASES.values() if not case.tools)


def test_tool_names_are_disjoint_from_training_data():
    training_tools = {tool.name for _, episode, _, _ in generate_episodes(2000, 0) for tool in episode.tools}
    shared_tools = training_tools & {name for case in CASES.values() for name in MockToolSet(case).stubs}
    assert not shared_tools


def test_comparison_runs_each_case_once_in_its_own_framework():
    with register_react_framework():
        specs = create_comparison(list(CASES.values()), load_settings()).specs
    assert sorted((spec.scenario.name, spec.framework) for spec in specs) == sorted(
        (name, case.framework) for name, case in CASES.items()
    )
    assert "llamaindex-react" not in FRAMEWORKS


@pytest.fixture
def cases(monkeypatch, home):
    """The command loads only one case of each part."""
    selected_cases = [CASES["tuning classifying 1"].model_copy(), CASES["final classifying 1"]]
    monkeypatch.setattr(command, "load_cases", lambda *parts: [case for case in selected_cases if case.part in parts])
    return selected_cases


def run_command():
    return CliRunner().invoke(command.app, ["--part", "all"])


def test_command_prints_only_tuning_answers_and_writes_comparison_log(cases, provider, home):
    provider.reply = (200, create_completion("accessibility"))
    output = run_command().stdout
    assert output.count("accessibility") == 1
    assert output.split()[-3:] == ["total", "1/2", "50%"]
    (log_path,) = home.glob("comparisons/*.jsonl")
    assert [trial.scenario for trial in load(log_path).trials] == [case.name for case in cases]


@pytest.mark.parametrize(("change", "request_count"), [("nothing", 1), ("case", 2), ("model", 2)])
def test_command_resumes_unless_case_or_model_changed(cases, provider, monkeypatch, change, request_count):
    reply = (200, create_completion("accessibility"))
    provider.reply = lambda request: reply if len(provider.requests) == 1 else (401, {"error": "Invalid key"})
    assert run_command().exit_code == 1
    if change == "case":
        cases[0].expected_text = ["another label"]
    if change == "model":
        monkeypatch.setenv("COURSE_MODEL", "custom:another")
    provider.reply = reply
    provider.requests.clear()
    assert run_command().exit_code == 0
    assert len(provider.requests) == request_count


def test_command_stores_no_trial_without_model(cases, home):
    result = run_command()  # the tests allow only recordings, and there is none
    assert result.exit_code == 1
    assert "no recording" in result.output
    assert not list(home.rglob("*.jsonl"))
