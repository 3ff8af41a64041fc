"""Shows a line in the running notebook cell while a live reply is pending, and clears it afterwards."""

import asyncio
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from ..runs.run import Run

DELAY_SECONDS = 2  # a faster reply leaves the cell's output untouched


class PendingNotice:
    """A cell has one line, whatever the number of its calls. It is used only on the relay's event loop."""

    def __init__(self) -> None:
        self._pending_count = 0
        self._cell_number: int | None = None
        self._display_handle: Any = None

    @contextmanager
    def show_while_pending(self, run: Run) -> Iterator[None]:
        shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
        if not hasattr(shell, "kernel") or run.is_detached:  # a widget shows its own progress
            yield
            return
        timer = asyncio.get_running_loop().call_later(DELAY_SECONDS, self._show_line, shell, run.settings.model)
        self._pending_count += 1
        try:
            yield
        finally:
            timer.cancel()
            self._pending_count -= 1
            if self._display_handle and not self._pending_count:
                self._display_handle.update({"text/plain": "", "text/html": ""}, raw=True)

    def _show_line(self, shell: Any, model: str) -> None:
        from IPython.display import DisplayHandle

        line = {"text/plain": f"Waiting for a live reply from {model}..."}
        if self._cell_number == shell.execution_count:
            self._display_handle.update(line, raw=True)
        else:
            self._cell_number, self._display_handle = shell.execution_count, DisplayHandle()
            self._display_handle.display(line, raw=True)


pending_notice = PendingNotice()
