"""Runs the travel scenario, which takes two dependent tool calls, in each framework on the chosen model."""

from collections.abc import Iterator

from ..errors import NonRetryableModelError
from ..frameworks.registry import DEFAULT_FRAMEWORK, FRAMEWORKS
from ..frameworks.runner import run_agent
from ..llm.catalogue import PROVIDERS
from ..llm.embedded.model import describe_download, get_weights_path
from ..runs.defects import describe_ignored_tool_choice
from ..runs.log import Exchange
from ..runs.run import Run
from ..scenarios.travel import SCENARIO
from ..settings import Settings
from .finding import Finding

MODEL_CALL_BUDGET = 6  # twice the model calls that the task requires


def check_model(settings: Settings) -> Iterator[Finding]:
    if settings.can_replay:
        yield _check_recordings(settings)
    if settings.replay == "only":
        yield Finding(
            "Note" if settings.can_replay else "Problem",
            "Model",
            "Not tried, because COURSE_REPLAY=only forbids a live reply.",
        )
    elif settings.can_replay and settings.is_local and not get_weights_path(settings).is_file():
        advice = "The lessons work without it. To ask questions of your own, run `uv run course download`."
        yield Finding("Note", "Model", f"The embedded model is not downloaded. {advice} {describe_download(settings)}")
    else:
        yield from _check_frameworks(settings)
    if (entry := PROVIDERS.get(settings.provider)) and entry.note:
        yield Finding("Note", entry.title, entry.note)


def _check_recordings(settings: Settings) -> Finding:
    run = _run_task(DEFAULT_FRAMEWORK, settings, replay="only")
    if run.status == "answered":
        return Finding("OK", "Recordings", f"{run.title} ran the travel scenario on them.")
    advice = "If you have changed the course's package or its libraries, revert the change."
    return Finding("Problem", "Recordings", f"They do not match this installation's requests. {advice}")


def _check_frameworks(settings: Settings) -> Iterator[Finding]:
    yield Finding("Note", "Model", f"Running {len(FRAMEWORKS)} agents on {settings.model}, with about 3 calls each.")
    exchanges: list[Exchange] = []
    for framework in FRAMEWORKS:
        run = _run_task(framework, settings, replay="off")
        if isinstance(run.failure, NonRetryableModelError):  # it would be the same in every framework
            yield Finding("Problem", "Model", str(run.failure))
            return
        exchanges += run.exchanges
        yield _describe_run(run)
    if any(map(describe_ignored_tool_choice, exchanges)):
        effect = "An agent of your own that accepts only tool calls, as in lesson 05, may stop with an error."
        yield Finding("Note", "Model", f"It ignores tool_choice=required, and answers in plain text. {effect}")
    if any(exchange.prompt_tokens is None for exchange in exchanges):
        yield Finding("Note", "Model", "It reports no token counts, so they are shown as unknown.")


def _describe_run(run: Run) -> Finding:
    translations = dict.fromkeys(translation for exchange in run.exchanges for translation in exchange.translations)
    suffix = f" Translated: {'; '.join(translations)}." if translations else ""
    if run.error:
        return Finding("Problem", run.title, run.error + suffix)
    if not any(step.outcome == "returned" for step in run.steps):
        advice = "Choose a model that can call tools, and check that its server has tool calling turned on."
        return Finding(
            "Problem", run.title, f"The model made no usable tool call. It said: {run.answer[:200]!r}. {advice}{suffix}"
        )
    if not (grade := SCENARIO.grade(run)):
        return Finding(
            "Note", run.title, f"Tool calls work, but the model failed the task. {' '.join(grade.problems)}{suffix}"
        )
    return Finding("OK", run.title, f"Passed with {run.model_calls} model calls in {run.seconds:.1f} s.{suffix}")


def _run_task(framework: str, settings: Settings, replay: str) -> Run:
    settings = settings.model_copy(update={"replay": replay, "tools": "mock"})
    return run_agent(
        SCENARIO.brief, SCENARIO.lesson_task.question, framework, budget=MODEL_CALL_BUDGET, settings=settings
    )
