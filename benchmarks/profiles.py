"""Measures each framework alone, for the docs: `uv run python -m benchmarks.profiles`. It needs no model."""

from dataclasses import replace

from course_utils.comparison.profiles import measure_profile
from course_utils.comparison.results import LogEntry, append_entry
from course_utils.comparison.runner import Comparison

from .published_tables import PROFILES_PATH, write_pages

if __name__ == "__main__":
    setup = replace(Comparison().setup, model="scripted", scenarios=[], tasks=0)
    profiles = [measure_profile(framework) for framework in setup.frameworks]
    PROFILES_PATH.unlink(missing_ok=True)
    for profile in profiles:
        append_entry(PROFILES_PATH, setup, LogEntry(profile=profile))
    write_pages()
