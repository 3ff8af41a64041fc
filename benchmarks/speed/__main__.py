"""Run `uv run python -m benchmarks.speed` on an idle Linux or macOS machine. Arguments select from SUITES."""

import sys

from .commands import time_commands
from .lessons import time_lessons
from .scaling import time_scaling

SUITES = {"commands": time_commands, "lessons": time_lessons, "scaling": time_scaling}

if unknown_names := set(sys.argv[1:]) - set(SUITES):
    sys.exit(f"There is no suite named {unknown_names.pop()!r}. Choose from: {', '.join(SUITES)}.")
for suite in sys.argv[1:] or SUITES:
    SUITES[suite]()
