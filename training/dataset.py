"""The training mix: how often each skill's dialogues are used, and in which prompt formats."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count, islice
from random import Random
from typing import TypedDict

from course_utils.frameworks.registry import DEFAULT_FRAMEWORK, FRAMEWORKS

from . import llamaindex_react
from .dialogues import load_dialogues, parse_dialogue
from .episodes import TrainingEpisode
from .rendering import render_exchange
from .simulation import escapes_answers, simulate_episode
from .values import sample_distinct

# A stock prompt states the date. It is replaced, so that a seed gives the same text on any day.
CURRENT_DATE_PATTERN = re.compile(r"(?<=The current date and time is: )\d{4}-\d\d-\d\d")

# Most agents send nearly the same short prompt. The others have their own reply syntax, which needs more steps,
# and a stock prompt that costs several times as much, so their lean prompts take a larger part of those steps.
PROMPT_FORMAT_WEIGHTS = {
    f"{framework}{suffix}": weight
    for framework in [*FRAMEWORKS, llamaindex_react.NAME]
    for suffix, weight in (("", 4), (":lean", 2))
} | {
    "langchain": 8,
    "llamaindex": 10,
    "llamaindex-react": 3,
    "llamaindex-react:lean": 1,
    "smolagents": 7,
    "smolagents:lean": 6,
    "smolagents-code": 8,
    "smolagents-code:lean": 8,
    "beeai": 6,
    "beeai:lean": 6,
}


@dataclass(frozen=True)
class Skill:
    repeat_count: int  # uses of each dialogue in one epoch, each with new values
    prompt_formats: tuple[str, ...] = tuple(PROMPT_FORMAT_WEIGHTS)
    distills_subwords: bool = False  # needs a second forward pass


PLAIN_CHAT = (DEFAULT_FRAMEWORK,)  # with no tools, it sends the instructions and the messages and nothing else
SKILLS = {  # the keys are the file names in data/dialogues/
    "instruction_contrasts": Skill(3),
    "conditions": Skill(3),
    "action_notes": Skill(3),
    "tool_fit": Skill(2),
    "argument_lookup": Skill(2),
    "listing": Skill(2),
    "arithmetic": Skill(2),
    "styles": Skill(2),
    "result_lines": Skill(3),
    "item_selection": Skill(4),
    "name_copying": Skill(4, PLAIN_CHAT, distills_subwords=True),
    "two_part_questions": Skill(3),
    "typed_arguments": Skill(2),
    "delegation": Skill(2),
    "handoffs": Skill(1, ("openai-agents",)),
    "typed_output": Skill(2, ("pydantic-ai", "langchain", "strands")),
    "tool_free": Skill(1, PLAIN_CHAT),
    "routing": Skill(1, PLAIN_CHAT),
    "summaries": Skill(1, PLAIN_CHAT),
    "judging": Skill(2, PLAIN_CHAT),
    "json_output": Skill(1),
    "sql": Skill(1),
    "citations": Skill(1),
    "chained_calls": Skill(1),
    "error_recovery": Skill(1),
    "ambiguous_requests": Skill(1),
    "direct_answers": Skill(1),
    "mixed_skills": Skill(1),
}


class TrainingExample(TypedDict):
    skill: str
    prompt_format: str
    pairs: list[tuple[str, str]]  # prompt and reply, for every model call in one episode


def list_epoch_dialogues() -> list[tuple[str, str]]:
    """The skill and the dialogue of each step of one epoch."""
    return [(name, text) for name, skill in SKILLS.items() for text in load_dialogues(name) * skill.repeat_count]


def generate_episodes(episode_count: int, seed: int) -> Iterator[tuple[str, TrainingEpisode, str, Random]]:
    for index, (skill, dialogue) in enumerate(islice(_shuffle_epochs(seed), episode_count)):
        rng = Random(f"{seed}/{index}")
        episode = parse_dialogue(dialogue, rng)
        yield skill, episode, sample_prompt_format(SKILLS[skill], episode, rng), rng


def generate_examples(episode_count: int, seed: int) -> Iterator[TrainingExample]:
    for skill, episode, prompt_format, rng in generate_episodes(episode_count, seed):
        yield TrainingExample(
            skill=skill, prompt_format=prompt_format, pairs=render_episode(episode, prompt_format, rng)
        )


def render_episode(episode: TrainingEpisode, prompt_format: str, rng: Random) -> list[tuple[str, str]]:
    pairs = map(render_exchange, simulate_episode(episode, prompt_format, rng))
    (date,) = sample_distinct("date", 1, rng)
    return [(CURRENT_DATE_PATTERN.sub(date, prompt), reply) for prompt, reply in pairs]


def sample_prompt_format(skill: Skill, episode: TrainingEpisode, rng: Random) -> str:
    prompt_formats = skill.prompt_formats if episode.tools else PLAIN_CHAT
    # A model that is trained on escaped quotation marks also writes the backslashes in plain text.
    if any('"' in (turn.answer or "") for turn in episode.turns):
        prompt_formats = tuple(name for name in prompt_formats if not escapes_answers(name))
    return rng.choices(prompt_formats, [PROMPT_FORMAT_WEIGHTS[name] for name in prompt_formats])[0]


def _shuffle_epochs(seed: int) -> Iterator[tuple[str, str]]:
    dialogues = list_epoch_dialogues()
    for epoch in count():
        yield from Random(f"{seed}/epoch {epoch}").sample(dialogues, len(dialogues))
