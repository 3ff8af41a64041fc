"""Generates the measured figures in the docs, each between two marker comments, so that none is typed by hand."""

import re
from dataclasses import replace

from course_utils.comparison.results import PUBLISHED_DIRECTORY, Results, load, published
from course_utils.exercises import LESSON_FILES, load_lesson
from course_utils.frameworks.registry import get_title
from course_utils.llm.embedded.card import skill_scores
from course_utils.llm.embedded.model import EMBEDDED_MODEL, describe_download
from course_utils.paths import CHECKOUT_DIRECTORY
from course_utils.settings import Settings
from course_utils.views import scoreboard
from course_utils.views.table import Table

PAGE_PATHS = (
    CHECKOUT_DIRECTORY / "README.md",
    CHECKOUT_DIRECTORY / "docs" / "frameworks.md",
    CHECKOUT_DIRECTORY / "docs" / "embedded-model.md",
)
PROFILES_PATH = PUBLISHED_DIRECTORY / "profiles.jsonl"
MEASURED_SECTION_PATTERN = re.compile(r"(<!-- measured: (\w+) -->).*?(<!-- end -->)", re.DOTALL)
CASES_PER_SKILL = (2, 2, 4)  # for each column of skill_scores()


def format_skill_table() -> str:
    scores = skill_scores()
    trained_case_count = sum(CASES_PER_SKILL[1:])
    rows = [["Skill", *scores.columns, "After: both"], ["---"] * 5]
    for skill, *counts in scores.itertuples():
        rows.append([skill, *map(str, counts), f"{sum(counts[1:]) / trained_case_count:.0%}"])
    totals = [f"{total} of {count * len(scores)}" for total, count in zip(scores.sum(), CASES_PER_SKILL, strict=True)]
    pass_rate = sum(scores.sum().iloc[1:]) / (trained_case_count * len(scores))
    rows.append([f"**{cell}**" for cell in ("All", *totals, f"{pass_rate:.0%}")])
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def format_lesson_table() -> str:
    rows = ["| Lesson | Time | You build |", "|---|---|---|"]
    for number in LESSON_FILES:
        lesson, (path,) = load_lesson(number), CHECKOUT_DIRECTORY.glob(f"notebooks/{number}_*.ipynb")
        rows.append(f"| [{number}. {lesson.title}](notebooks/{path.name}) | {lesson.minutes} min | {lesson.summary} |")
    return "\n".join(rows)


def create_overhead_table(results: Results) -> Table:
    rows = [
        {"Framework": get_title(profile.framework)} | scoreboard.format_profile_cells(profile)
        for profile in results.profiles
    ]
    return Table("Overhead", rows, scoreboard.PROFILE_NOTE.strip())


def generate_sections() -> dict[str, str]:
    stock_results, scores = published(), skill_scores()
    profiles = load(PROFILES_PATH)
    tables = {
        "costs": scoreboard.create_cost_table(replace(stock_results, profiles=[])),
        "overhead": create_overhead_table(profiles),
        "faults": scoreboard.create_fault_table(profiles),
        "signatures": scoreboard.create_signature_table(profiles),
        "scenarios": scoreboard.create_scenario_table(stock_results),
        "passes": scoreboard.create_pass_table(stock_results),
        "savings": scoreboard.create_savings_table(stock_results, published("lean")),
    }
    return {name: f"\n\n{table.markdown}\n\n{table.note}\n" for name, table in tables.items()} | {
        "provenance": f"\n{scoreboard.describe_provenance(stock_results.setup)}\n",
        "profile_provenance": f"\n{scoreboard.describe_environment(profiles.setup)}\n",
        "lessons": f"\n\n{format_lesson_table()}\n\n",
        "skills": f"\n\n{format_skill_table()}\n\n",
        "download": f"\n{describe_download(Settings(model='embedded'))}\n",
        "passed_tasks": f"{sum(not trial.failure for trial in stock_results.trials)} of {len(stock_results.trials)}",
        "passed_cases": f"{scores.sum().iloc[1]} of {CASES_PER_SKILL[1] * len(scores)}",
        "context_tokens": f"{EMBEDDED_MODEL.max_context_tokens:,}",
        "reply_tokens": f"{EMBEDDED_MODEL.max_reply_tokens:,}",
    }


def fill_measured_sections(page: str) -> str:
    sections = generate_sections()
    return MEASURED_SECTION_PATTERN.sub(lambda match: f"{match[1]}{sections[match[2]]}{match[3]}", page)


def write_pages() -> None:
    for path in PAGE_PATHS:
        path.write_text(fill_measured_sections(path.read_text(encoding="utf-8")), encoding="utf-8")


if __name__ == "__main__":
    write_pages()
