"""A comparison's charts. Like the diagrams, they are images on a light background, legible in either theme."""

from dataclasses import dataclass
from io import BytesIO

from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from ..comparison.results import Results
from ..comparison.summary import compute_mean_cost, filter_passed_trials, group_by_agent, summarize_trials

BLUE, GREEN, BACKGROUND = "#3b82f6", "#22a05e", "#fafbfc"


@dataclass(frozen=True, repr=False)
class Chart:
    text: str
    png: bytes

    def __repr__(self) -> str:
        return f"[Chart] {self.text}"

    def _repr_png_(self) -> bytes:
        return self.png


def token_chart(results: Results) -> Chart:
    """One subplot per scenario, with the prompt tokens of a passed task in each framework."""
    groups, scenarios = group_by_agent(results), results.setup.scenarios
    figure = _create_figure(results)
    (subplots,) = figure.subplots(1, len(scenarios), sharex=True, sharey=True, squeeze=False)
    for scenario, axes in zip(scenarios, subplots, strict=True):
        passed_groups = [
            [trial for trial in filter_passed_trials(group) if trial.scenario == scenario] for group in groups.values()
        ]
        counts = [(compute_mean_cost(trials) or {}).get("prompt_tokens") for trials in passed_groups]
        bars = axes.barh(list(map(_escape_math, groups)), [count or 0 for count in counts], color=BLUE)
        labels = [
            "none passed" if not trials else "unknown" if count is None else f"{count:,.0f}"
            for trials, count in zip(passed_groups, counts, strict=True)
        ]
        axes.bar_label(bars, labels, padding=3, fontsize=9)
        axes.set(title=_escape_math(scenario), xticks=[], xmargin=0.5, frame_on=False)
    return _render_chart(figure, "Prompt tokens of a task that passed")


def pass_chart(results: Results) -> Chart:
    """Each framework's pass rate, with its confidence interval."""
    figure = _create_figure(results)
    axes = figure.subplots()
    for label, trials in group_by_agent(results).items():
        metrics = summarize_trials(trials)
        axes.plot(metrics["interval"], [_escape_math(label)] * 2, color=GREEN, alpha=0.35, linewidth=7)
        axes.plot([metrics["passed"] / metrics["tasks"]], [_escape_math(label)], "o", color=GREEN)
    axes.set(xlim=(-0.02, 1.02), ymargin=0.15, frame_on=False)
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    axes.grid(axis="x", alpha=0.3)
    return _render_chart(figure, "Tasks passed, with 95% intervals")


def _escape_math(text: str) -> str:
    return text.replace("$", r"\$")  # matplotlib parses text between two dollar signs


def _create_figure(results: Results) -> Figure:
    return Figure((9, 1.1 + 0.3 * len(group_by_agent(results))), facecolor=BACKGROUND, layout="constrained")


def _render_chart(figure: Figure, title: str) -> Chart:
    figure.suptitle(title, fontweight="bold")
    figure.axes[0].invert_yaxis()  # the first framework on top, as in the tables
    image = BytesIO()
    figure.savefig(image, format="png", dpi=100)
    return Chart(title, image.getvalue())
