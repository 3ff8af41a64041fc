"""The button in lesson 00 that downloads the embedded model."""

from html import escape

from ipywidgets import HTML, Button, FloatProgress, HBox, Layout

from ..llm.embedded.model import describe_download, get_weights_path
from ..settings import load_settings
from .widget import Widget

READY_MESSAGE = "The model is on this machine. Questions that have no recording are answered live."


class DownloadButton(Widget):
    static_view = "[Download the model]  Run this cell to get the button, or run `uv run course download`."

    def __init__(self) -> None:
        self.settings = load_settings()
        is_downloaded = get_weights_path(self.settings).is_file()
        self.button = Button(description="Download the model", button_style="primary", disabled=is_downloaded)
        self.button.layout.width = "180px"
        self.progress_bar = FloatProgress(max=1, layout=Layout(visibility="hidden"))
        self.status = HTML(escape(READY_MESSAGE if is_downloaded else describe_download(self.settings)))
        self.run_on_click(self.button, self._run_download)
        super().__init__([HBox([self.button, self.progress_bar]), self.status])

    def _run_download(self) -> None:
        self.progress_bar.layout.visibility = "visible"
        try:
            from ..llm.embedded.download import download_model

            download_model(load_settings(), self._show_progress)
            self.status.value = READY_MESSAGE
        except Exception as error:  # nothing else would show an error raised in this thread
            self.status.value, self.button.disabled = escape(str(error)), False
        self.progress_bar.layout.visibility = "hidden"

    def _show_progress(self, stage: str, completed: int, total: int) -> None:
        self.status.value, self.progress_bar.value = escape(stage), round(completed / total, 2)


def download_button() -> DownloadButton:
    """Show a button that downloads the embedded model. Nothing is downloaded until it is clicked."""
    return DownloadButton()
