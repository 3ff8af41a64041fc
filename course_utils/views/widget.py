"""The base class of widgets. It has a static form, for pages where widgets do not load, such as GitHub's."""

from collections.abc import Callable
from contextvars import Context
from threading import Thread
from typing import Any

from ipywidgets import Button, VBox

from ..runs.registry import is_detached
from .view import View


class Widget(VBox):
    static_view: View | str
    worker: Thread

    def run_on_click(self, button: Button, function: Callable[[], None]) -> None:
        """Call `function` on a thread, so that the kernel stays responsive. It must enable `button` again."""

        def start_worker(_button: Button) -> None:
            if button.disabled:  # a second click, which was queued while the kernel was busy
                return
            button.disabled = True
            context = Context()
            context.run(is_detached.set, True)  # its runs are not part of whichever cell runs next
            self.worker = Thread(target=function, daemon=True, context=context)
            self.worker.start()

        button.on_click(start_worker)

    def _repr_mimebundle_(self, **options: Any) -> dict[str, Any]:
        html = {"text/html": self.static_view.html} if isinstance(self.static_view, View) else {}
        return {**super()._repr_mimebundle_(**options), "text/plain": str(self.static_view), **html}
