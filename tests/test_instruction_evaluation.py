import json
import re
from collections import Counter
from dataclasses import replace
from datetime import date
from itertools import permutations
from pathlib import Path

import pytest
from typer.testing import CliRunner

from course_utils.frameworks.registry import FRAMEWORKS
from course_utils.frameworks.runner import ask
from course_utils.llm.scripts import call
from course_utils.runs.record import serialize_turn
from course_utils.runs.run import Run
from course_utils.settings import load_settings
from training.instruction_evaluation import __main__ as command
from training.instruction_evaluation import scorers, tuning_tools
from training.instruction_evaluation.calls import find_unexpected_calls
from training.instruction_evaluation.cases import (
    PARTS,
    Case,
    Variant,
    create_comparison,
    create_scenario,
    expect_call,
    load_cases,
)

from .helpers import create_completion, format_final_answer, format_tool_call

ROOT = Path(__file__).parents[1]
CASES = load_cases(*PARTS)
FRAMEWORK = "langchain"  # importing every case's own framework would take most of a minute
LONG_PROMPT_FRAMEWORKS = {"smolagents", "smolagents-code", "beeai"}
READ_OFFICE = expect_call(tuning_tools.read_room_climate, room="office")
READ_CELLAR = expect_call(tuning_tools.read_room_climate, room="cellar")
HEAT_OFFICE = expect_call(tuning_tools.set_heating_target, room="office", celsius=21)
DRY_OFFICE = expect_call(tuning_tools.start_dehumidifier, room="office")
HEATING_VARIANT = Variant(
    instructions="You control the heating.",
    tools=[tuning_tools.read_room_climate, tuning_tools.set_heating_target, tuning_tools.start_dehumidifier],
    question="Read the office and the cellar, and set the office to 21.",
    solution=[READ_OFFICE, READ_CELLAR, HEAT_OFFICE, "Done."],
)


def run_solution(scenario, solution, framework=FRAMEWORK):
    script = [
        format_final_answer(framework, entry)
        if isinstance(entry, str)
        else format_tool_call(framework, entry.tool, **entry.arguments)
        for entry in solution
    ]
    run = ask(scenario, framework=framework, script=script)
    assert (run.error, run.model_calls) == (None, len(solution))  # so that a failure is the grader's decision
    return run


def list_variants(*parts):
    return [variant for case in CASES if case.part in parts for variant in case.variants.values()]


def get_tool_names(*parts):
    return {tool.__name__ for variant in list_variants(*parts) for tool in variant["tools"]}


@pytest.mark.parametrize("case", CASES, ids=lambda case: next(iter(case.variants)))
def test_variant_accepts_its_reference_and_rejects_wrong_solutions(case):
    """In a contrast set, the wrong solutions are the references of the other variants."""
    scenarios = {name: create_scenario(name, variant, FRAMEWORK) for name, variant in case.variants.items()}
    runs = {name: run_solution(scenarios[name], variant["solution"]) for name, variant in case.variants.items()}
    for name, run in runs.items():
        assert scenarios[name].grade(run).problems == ()
        assert not any("error" in step.result for step in run.steps)
    for name, other_name in permutations(runs, 2):
        assert not scenarios[other_name].grade(runs[name]), f"{other_name} accepts the reference of {name}"
    if not case.is_contrast_set:
        ((name, variant),) = case.variants.items()
        if isinstance(wrong_solution := variant["wrong_solution"], str):
            runs[name].answer = wrong_solution
        else:
            runs[name] = run_solution(scenarios[name], wrong_solution)
        assert not scenarios[name].grade(runs[name])


def test_contrast_set_varies_exactly_one_input():
    for case in filter(lambda case: case.is_contrast_set, CASES):
        for first, second in permutations(case.variants.values(), 2):
            fields = ("instructions", "state", "tools", "question")
            assert sum(first.get(field) != second.get(field) for field in fields) == 1, list(case.variants)


@pytest.mark.parametrize("part", PARTS)
def test_part_has_documented_counts_and_uses_every_framework(part):
    cases = [case for case in CASES if case.part == part]
    assert (len(cases), sum(case.is_contrast_set for case in cases), len(list_variants(part))) == (60, 21, 88)
    assert max(len(case.variants) for case in cases) <= 4
    assert {case.framework for case in cases} == set(FRAMEWORKS)
    assert sum(case.framework in LONG_PROMPT_FRAMEWORKS for case in cases) == 6
    for variant in list_variants(part):
        assert 2 <= len(variant["tools"]) <= 4
        assert sum(not isinstance(entry, str) for entry in variant["solution"]) <= 4


def test_parts_have_same_skill_mix_and_different_tools():
    tuning_mix, final_mix = (
        Counter((case.skill, len(case.variants)) for case in CASES if case.part == part) for part in PARTS
    )
    assert tuning_mix == final_mix
    assert not get_tool_names("tuning") & get_tool_names("final")


@pytest.mark.parametrize("directory", ["course_utils", "notebooks", "solutions", "training/data"])
def test_tool_names_do_not_occur_in_course_or_training_data(directory):
    suffixes = {".py", ".ipynb", ".toml", ".json", ".jsonl", ".txt", ".md", ".yaml", ".csv"}
    paths = [path for path in (ROOT / directory).rglob("*") if path.suffix in suffixes]
    assert paths
    words = {word for path in paths for word in re.findall(r"\w+", path.read_text(encoding="utf-8"))}
    shared_names = get_tool_names(*PARTS) & words
    assert not shared_names


def test_comparison_runs_each_variant_once_in_its_own_framework(home):
    cases = CASES[:5]
    specs = create_comparison(cases, load_settings()).specs
    expected_specs = [(name, case.framework) for case in cases for name in case.variants]
    assert sorted((spec.scenario.name, spec.framework) for spec in specs) == sorted(expected_specs)


@pytest.mark.parametrize(
    ("calls", "should_pass", "unexpected_call_count"),
    [
        ([READ_CELLAR, replace(READ_OFFICE, arguments={"room": "Office"}), HEAT_OFFICE, READ_OFFICE], True, 0),
        ([READ_OFFICE, READ_CELLAR, replace(HEAT_OFFICE, arguments={"room": "office"}), HEAT_OFFICE], True, 0),
        ([READ_OFFICE, HEAT_OFFICE], False, 0),
        ([READ_OFFICE, READ_CELLAR], False, 0),
        ([READ_OFFICE, READ_CELLAR, HEAT_OFFICE, HEAT_OFFICE], False, 1),
        ([READ_OFFICE, READ_CELLAR, HEAT_OFFICE, DRY_OFFICE], False, 1),
        ([READ_OFFICE, READ_CELLAR, HEAT_OFFICE, replace(DRY_OFFICE, arguments={})], False, 1),
        ([READ_OFFICE, READ_CELLAR, replace(HEAT_OFFICE, arguments={"room": "office", "celsius": 30})], False, 1),
    ],
    ids=["extra read", "corrected", "no read", "no write", "repeat", "other tool", "malformed", "wrong argument"],
)
def test_grader_rejects_missing_and_unexpected_calls(calls, should_pass, unexpected_call_count):
    scenario = create_scenario("heating", HEATING_VARIANT, FRAMEWORK)
    run = run_solution(scenario, [*calls, "Done."])
    assert scenario.grade(run).passed == should_pass
    assert (
        len(list(find_unexpected_calls(scenario.lesson_task, map(serialize_turn, run.turns)))) == unexpected_call_count
    )


def test_setup_restores_state_of_variant():
    scenario = create_scenario("heating", HEATING_VARIANT | {"state": {"office": {"celsius": 5}}}, FRAMEWORK)
    for _ in range(2):
        run = run_solution(scenario, HEATING_VARIANT["solution"])
        assert run.steps[0].result == {"celsius": 5, "humidity_percent": 41}


@pytest.mark.parametrize(
    ("scorer", "valid_answer", "invalid_answer"),
    [
        (scorers.forbid_text(2150), "It is 21500.", "It is €2,150.00."),
        (scorers.require_exact_text("No data"), "**No data.**", "No data, but it is 40."),
        (scorers.require_prefix("Ahoy, matey"), '"Ahoy matey!" Hello.', "Hello. Ahoy, matey."),
        (scorers.require_suffix("Pip out"), "Hello.\n*Pip out!*", "Pip out. Hello."),
        (scorers.limit_word_count(2), "Two words.", "Now three words."),
        (scorers.require_uppercase(), "IT IS 48%.", "IT is 48%."),
        (scorers.require_pattern("a;b"), "a;b", "Here: a;b"),
        (scorers.require_list("- ", 2), "Classes:\n- a\n- b", "- a - b"),
        (scorers.require_json({"total": 640}), '```json\n{"total": 640.0}\n```', 'Here: {"total": 640}'),
        (scorers.require_language("French"), "Il se trouve a Dunmore.", "El paquete está en el depósito."),
        (scorers.require_language("Spanish"), "Tiene 264 paginas.", "264"),
        (scorers.require_language("German"), "Es befindet sich in Dunmore.", "Das Paket is at the depot."),
    ],
)
def test_scorer_accepts_valid_answer_and_rejects_invalid_answer(scorer, valid_answer, invalid_answer):
    assert not scorer(None, Run(_answer=valid_answer))
    assert scorer(None, Run(_answer=invalid_answer))


@pytest.fixture
def cases(monkeypatch, home):
    """In each part, a contrast set that expects `alpha` and then `beta`, and a task that expects `alpha`."""
    alpha, beta = (HEATING_VARIANT | {"solution": [text], "expected_text": [text]} for text in ("alpha", "beta"))
    cases = [
        Case(part, skill, FRAMEWORK, {f"{part} {skill} {index}": variant for index, variant in enumerate(variants)})
        for part in PARTS
        for skill, variants in {"set": [alpha, beta], "single": [alpha]}.items()
    ]
    monkeypatch.setattr(command, "load_cases", lambda *parts: [case for case in cases if case.part in parts])
    return cases


def run_command(*arguments):
    return CliRunner().invoke(command.app, list(map(str, arguments)))


def test_command_prints_only_tuning_failures_and_writes_totals(cases, provider, tmp_path):
    provider.reply = (200, create_completion("alpha"))
    output = run_command("--part", "all", "--json", tmp_path / "scores.json").stdout
    assert re.findall(r"FAIL (\w+ \w+ \d)", output) == ["tuning set 1"]
    assert output.split()[-7:] == ["total", "1/2", "50%", "0/1", "0%", "0/2", "0%"]
    summary = json.loads((tmp_path / "scores.json").read_text())
    assert (summary["model"], summary["fingerprint"]) == ("custom:my-model", None)
    assert date.fromisoformat(summary["date"])
    assert "cores" in summary["hardware"]
    assert summary["parts"]["final"]["total"] == {
        "task_count": 2,
        "passed_task_count": 1,
        "contrast_set_count": 1,
        "passed_contrast_set_count": 0,
        "unexpected_call_task_count": 0,
    }


def test_command_counts_unexpected_call_of_run_that_ends_in_error(cases, provider):
    replies = iter([call(DRY_OFFICE.tool, DRY_OFFICE.arguments), "", "beta", "alpha"])
    provider.reply = lambda request: (200, create_completion(next(replies)))
    output = run_command().stdout
    assert f"({FRAMEWORK}, error)" in output
    assert output.split()[-7:] == ["total", "1/2", "50%", "0/1", "0%", "1/2", "50%"]


@pytest.mark.parametrize(
    ("change", "request_count"),
    [({}, 2), ({"state": {"office": {"celsius": 5}}}, 3), ({"scorers": [scorers.forbid_text("gamma")]}, 3)],
)
def test_command_resumes_unless_variant_changed(cases, provider, change, request_count):
    reply = (200, create_completion("alpha"))
    provider.reply = lambda request: reply if len(provider.requests) == 1 else (401, {"error": "Invalid key"})
    assert run_command().exit_code == 1
    cases[0].variants["tuning set 0"] |= change
    provider.reply = reply
    provider.requests.clear()
    assert run_command().exit_code == 0
    assert len(provider.requests) == request_count


def test_command_rejects_missing_json_directory_before_any_run(cases, provider, tmp_path):
    result = run_command("--json", tmp_path / "absent" / "scores.json")
    assert (result.exit_code, provider.requests) == (2, [])
    assert "absent" in result.output
