"""Repeats the published comparison on the embedded model: `uv run python -m benchmarks.comparison`.

It needs `uv run course download`, and several hours on two cores. Run it again to resume after an interruption.
"""

import shutil
from pathlib import Path

from course_utils.comparison.results import PUBLISHED_DIRECTORY
from course_utils.comparison.runner import Comparison
from course_utils.settings import load_settings
from training.base_model import start_base_model_server

from .published_tables import write_pages

SEED = 18  # not used while the model was trained or the lean prompts were chosen


def run_comparison(name: str, comparison: Comparison, output_directory: Path, include_profiles: bool = False) -> None:
    if not (output_path := output_directory / f"{name}.jsonl").exists():
        comparison.run(lambda count: print(f"{name}: {count} of {len(comparison.specs)}", flush=True), include_profiles)
        shutil.copyfile(comparison.path, output_path)


if __name__ == "__main__":
    settings = load_settings(model="embedded", replay="off", tools="mock")
    output_directory = settings.home / "comparisons" / "to-publish"
    output_directory.mkdir(parents=True, exist_ok=True)
    run_comparison("stock", Comparison(tasks=10, seed=SEED, settings=settings), output_directory, include_profiles=True)
    run_comparison("lean", Comparison(tasks=5, seed=SEED, lean=True, settings=settings), output_directory)
    untrained_comparison = Comparison(
        frameworks=["langchain"], tasks=2, seed=SEED, jobs=1, settings=start_base_model_server()
    )
    run_comparison("untrained", untrained_comparison, output_directory)
    shutil.copytree(output_directory, PUBLISHED_DIRECTORY, dirs_exist_ok=True)
    shutil.rmtree(output_directory)
    write_pages()
