"""The few names that lessons import. Each loads on first use, so importing the package is instant."""

from importlib import import_module
from typing import TYPE_CHECKING

from ._internal.privacy import disable_telemetry

if TYPE_CHECKING:
    from .comparison.runner import compare as compare
    from .frameworks.runner import ask as ask
    from .frameworks.smolagents_code.sandbox import SandboxExecutor as SandboxExecutor
    from .llm.endpoint import endpoint as endpoint
    from .runs.registry import watch as watch
    from .runs.reporting import reported as reported
    from .scenarios.judge import llm_judge as llm_judge
    from .scenarios.scenario import Scenario as Scenario
    from .scenarios.task import ExpectedCall as ExpectedCall
    from .scenarios.task import Task as Task
    from .tracing import start_tracing as start_tracing
    from .views.diagram import diagram as diagram
    from .views.doctor import doctor as doctor
    from .views.download_button import download_button as download_button
    from .views.playground import playground as playground
    from .views.practice import check as check
    from .views.practice import hint as hint
    from .views.practice import solution as solution
    from .views.progress import progress as progress
    from .views.quiz import quiz as quiz
    from .views.report_card import report_card as report_card
    from .views.scoreboard import savings as savings
    from .views.scoreboard import scoreboard as scoreboard
    from .views.side_by_side import side_by_side as side_by_side
    from .views.spans import spans as spans
    from .views.timeline import timeline as timeline
    from .views.wire import wire as wire

_MODULES_BY_NAME = {
    "ExpectedCall": ".scenarios.task",
    "SandboxExecutor": ".frameworks.smolagents_code.sandbox",
    "Scenario": ".scenarios.scenario",
    "Task": ".scenarios.task",
    "ask": ".frameworks.runner",
    "check": ".views.practice",
    "compare": ".comparison.runner",
    "diagram": ".views.diagram",
    "doctor": ".views.doctor",
    "download_button": ".views.download_button",
    "endpoint": ".llm.endpoint",
    "hint": ".views.practice",
    "llm_judge": ".scenarios.judge",
    "playground": ".views.playground",
    "progress": ".views.progress",
    "quiz": ".views.quiz",
    "report_card": ".views.report_card",
    "reported": ".runs.reporting",
    "savings": ".views.scoreboard",
    "scoreboard": ".views.scoreboard",
    "side_by_side": ".views.side_by_side",
    "solution": ".views.practice",
    "spans": ".views.spans",
    "start_tracing": ".tracing",
    "timeline": ".views.timeline",
    "watch": ".runs.registry",
    "wire": ".views.wire",
}
__all__ = list(_MODULES_BY_NAME)

disable_telemetry()


def __getattr__(name: str) -> object:
    if name not in _MODULES_BY_NAME:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_MODULES_BY_NAME[name], __name__), name)


def __dir__() -> list[str]:
    return __all__
