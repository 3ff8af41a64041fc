"""Choose a scenario and some frameworks, edit the question, and see each run's steps as they execute."""

from concurrent.futures import wait
from typing import Any

from ipywidgets import HTML, Button, Checkbox, Dropdown, HBox, Layout, Textarea

from .._internal.concurrency import run_in_thread
from ..errors import CourseError
from ..frameworks.base import AgentConfig
from ..frameworks.registry import FRAMEWORKS, get_adapter, get_title
from ..frameworks.runner import run_agent
from ..runs.run import Run
from ..scenarios import SCENARIOS, ScenarioSource, resolve_scenario, scenario_named
from ..scenarios.scenario import Scenario
from .practice import render_notice
from .timeline import timeline
from .widget import Widget

REDRAW_SECONDS = 0.2
TURN_SEPARATOR = "\n---\n"  # between the turns of a conversation, in the question box


class Playground(Widget):
    static_view = (
        "[Playground]  Run this cell to choose a scenario and frameworks, edit the question, and watch them work."
    )

    def __init__(self, scenario: Scenario, frameworks: tuple[str, ...]) -> None:
        self._scenarios = {name: scenario_named(name) for name in SCENARIOS} | {scenario.name: scenario}
        for name in frameworks:
            get_adapter(name)
        self.scenario = Dropdown(description="Scenario", options=list(self._scenarios), value=scenario.name)
        self.question = Textarea(description="Question", layout=Layout(width="auto"))
        self.instructions = Textarea(description="Instructions", layout=Layout(width="auto"))
        self.frameworks = {
            name: Checkbox(name in frameworks, description=get_title(name), indent=False, layout=Layout(width="auto"))
            for name in FRAMEWORKS
        }
        self.run_button = Button(description="Run", button_style="primary")
        self.stop_button = Button(description="Stop", disabled=True)
        self.error_message = HTML()
        self.columns = HBox(layout=Layout(flex_flow="row wrap", grid_gap="12px"))
        self.runs: list[Run] = []
        self._is_stopping = False

        self._load_scenario()
        self.scenario.observe(self._load_scenario, "value")
        self.run_on_click(self.run_button, self._run_and_report_errors)
        self.stop_button.on_click(self._request_stop)
        choices = HBox(list(self.frameworks.values()), layout=Layout(flex_flow="row wrap", grid_gap="0 12px"))
        buttons = HBox([self.run_button, self.stop_button])
        super().__init__(
            [self.scenario, self.question, self.instructions, choices, buttons, self.error_message, self.columns]
        )

    def _load_scenario(self, _change: Any = None) -> None:
        scenario = self._scenarios[self.scenario.value]
        questions = scenario.lesson_task.questions if scenario.dataset or scenario.default_task else []
        self.question.value, self.instructions.value = TURN_SEPARATOR.join(questions), scenario.instructions

    def _request_stop(self, _button: Button) -> None:
        self._is_stopping = self.stop_button.disabled = True

    def _run_and_report_errors(self) -> None:
        self.error_message.value, self.runs, self._is_stopping, self.stop_button.disabled = "", [], False, False
        try:
            self._run_frameworks_sequentially()
        except Exception as error:  # nothing else would show an error raised in this thread
            self.error_message.value = render_notice("It could not run", str(error), "bad").html
            self.columns.children = self.columns.children[: len(self.runs)]
        finally:
            self.run_button.disabled, self.stop_button.disabled = False, True

    def _run_frameworks_sequentially(self) -> None:
        """A local model is no faster with concurrent requests."""
        scenario = self._scenarios[self.scenario.value]
        config = AgentConfig(self.instructions.value.strip(), scenario.tools)
        question = self.question.value.strip()
        columns = {
            name: HTML(render_notice(get_title(name), "Waiting.", "question").html, layout=Layout(flex="1 1 380px"))
            for name, checkbox in self.frameworks.items()
            if checkbox.value
        }
        if not columns:
            raise CourseError("Select at least one framework.")
        if not question:
            raise CourseError("The question is empty.")
        self.columns.children = list(columns.values())
        for name, column in columns.items():
            if self._is_stopping:
                column.value = render_notice(get_title(name), "Not run: you stopped the playground.", "question").html
            else:
                scenario.run_setup()
                self.runs.append(self._run_agent_with_updates(config, question.split(TURN_SEPARATOR), name, column))

    def _run_agent_with_updates(self, config: AgentConfig, questions: list[str], framework: str, column: HTML) -> Run:
        started_runs: list[Run] = []
        future = run_in_thread(lambda: run_agent(config, questions, framework, on_start=started_runs.append))
        while not wait([future], REDRAW_SECONDS).done:
            for run in started_runs:
                if self._is_stopping:
                    run.stop()
                column.value = timeline(run).html
        column.value = timeline(future.result()).html
        return future.result()


def playground(
    story: ScenarioSource = "coffee", frameworks: tuple[str, ...] = ("langchain", "llamaindex")
) -> Playground:
    """Show the playground, with this scenario and these frameworks chosen. Nothing runs until you press Run."""
    return Playground(resolve_scenario(story), frameworks)
