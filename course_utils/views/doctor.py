"""`course doctor` as a button. It runs only on a click, because a hosted model bills the calls."""

from ipywidgets import HTML, Button, Layout

from ..diagnostics import Finding, run_diagnostics
from .view import View, render_view
from .widget import Widget

OUTCOME_COLOURS = {"OK": "good", "Note": "question", "Problem": "bad"}


def render_findings(findings: list[Finding]) -> View:
    lines = [f"{finding.state:<8}{finding.subject}: {finding.text}" for finding in findings]
    return View("\n".join(lines), render_view("doctor.html", findings=findings, colours=OUTCOME_COLOURS))


class DoctorButton(Widget):
    static_view = "[Check my setup]  Run this cell to get the button, or run `uv run course doctor`."

    def __init__(self) -> None:
        self.button = Button(description="Check my setup", button_style="primary", layout=Layout(width="180px"))
        self.report = HTML()
        self.run_on_click(self.button, self._run_checks)
        super().__init__([self.button, self.report])

    def _run_checks(self) -> None:
        findings: list[Finding] = []
        for finding in run_diagnostics():
            findings.append(finding)
            self.report.value = render_findings([*findings, Finding("Note", "Working", "One moment.")]).html
        self.report.value, self.button.disabled = render_findings(findings).html, False


def doctor() -> DoctorButton:
    """Show a button that checks the installation, and runs each framework once on the chosen model."""
    return DoctorButton()
