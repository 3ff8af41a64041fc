import json
import operator
import re
from collections import Counter
from datetime import UTC, datetime
from itertools import combinations, product
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st
from tokenizers import Tokenizer, models

from course_utils import ask
from course_utils.frameworks.registry import FRAMEWORKS, get_adapter
from course_utils.llm.embedded.model import ADAPTER
from course_utils.runs.log import text_of
from course_utils.scenarios import SCENARIOS, judge, scenario_named
from training.dataset import (
    PROMPT_FORMAT_WEIGHTS,
    SKILLS,
    generate_episodes,
    generate_examples,
    list_epoch_dialogues,
    render_episode,
)
from training.dialogues import parse_dialogue
from training.packing import pack_token_tree
from training.simulation import escapes_answers
from training.values import DATA_DIRECTORY

EXCLUDED_WORDS = (
    r"coffee|caf[eé]|espresso|travel|vacation|holiday|destination|flight|hotel|hostel|airport|luggage|tourist|trips?\b|"
    r"weather|forecast|temperature|rain|sunny|fog|gala\b|firework|hugging|router|expense|fraud|suspicious|transaction|"
    r"voucher|shop|stores?\b|review|rating|rated|nearest|nearby|closest"
)
NUMBER = r"\d+(?:\.\d+)?"
OPERATORS = {"+": operator.add, "-": operator.sub, "\N{MULTIPLICATION SIGN}": operator.mul, "/": operator.truediv}
TWO_CALL_DIALOGUE = """You help a porter.
key_of(room): The key of a room.
holder_of(key): Who has a key.
- Who can open room <m>? | key_of(<m>) -> KEY-7 | holder_of(KEY-7) -> <person> | Ask <person>."""


@pytest.fixture(scope="module")
def episodes():
    """Three epochs, so that each dialogue is checked with several sets of values."""
    return list(generate_episodes(3 * len(list_epoch_dialogues()), seed=0))


@pytest.fixture(scope="module")
def conversations(episodes):
    return [conversation for _, episode, _, _ in episodes for conversation in episode.conversations]


def iterate_replies(conversation):
    """Yield the context of each reply as a tuple of strings, and the reply: a call as (name, arguments), or text."""
    context = (conversation.instructions, *(f"{tool.name}: {tool.description}" for tool in conversation.tools))
    for turn in conversation.turns:
        context += (turn.question,)
        for call in turn.calls:
            yield context, (call.tool.name, call.arguments)
            context += (f"{call.tool.name} {call.arguments}", str(call.result))
        if turn.answer is not None:
            yield context, turn.answer
            context += (turn.answer,)


def find_numbers(text):
    return [float(number) for number in re.findall(NUMBER, text)]


def find_unsupported_numbers(context, text):
    """The numbers of `text` that are neither known nor one operation away from two known numbers."""
    known, unsupported = {2, *find_numbers(" ".join(context))}, []  # 2 is for halves and averages of two
    for number in find_numbers(re.sub(r"(?m)^\d\. |LIMIT 1\b", "", text)):
        results = (apply(a, b) for a, b in product(known - {0}, repeat=2) for apply in OPERATORS.values())
        if number not in known and number not in results:
            unsupported.append(number)
        known.add(number)
    return unsupported


def render_dialogue(dialogue, prompt_format):
    return render_episode(parse_dialogue(dialogue, Random(0)), prompt_format, Random(0))


def test_every_dialogue_file_is_in_the_mix():
    assert {path.stem for path in (DATA_DIRECTORY / "dialogues").iterdir()} == set(SKILLS)


def test_one_epoch_has_every_agent_with_stock_and_lean_prompts(episodes):
    used_formats = {prompt_format for _, _, prompt_format, _ in episodes[: len(list_epoch_dialogues())]}
    assert used_formats == {name + suffix for name in [*FRAMEWORKS, "llamaindex-react"] for suffix in ("", ":lean")}


def test_training_data_excludes_course_scenarios(episodes):
    scenario_tools = {tool.__name__ for name in SCENARIOS for tool in scenario_named(name).brief.tools}
    assert not scenario_tools & {tool.name for _, episode, _, _ in episodes for tool in episode.tools}
    sources = [path.read_text(encoding="utf-8") for path in DATA_DIRECTORY.rglob("*.t*")]
    words = set(re.findall(r"[^\W\d_]+", " ".join([*sources, *(repr(episode) for _, episode, _, _ in episodes)])))
    assert not [word for word in words if re.match(EXCLUDED_WORDS, word.lower())]


def test_same_seed_gives_same_text():
    first, repeated, other = (list(generate_examples(3, seed)) for seed in (1, 1, 2))
    assert first == repeated != other


def test_prompt_does_not_depend_on_current_date():
    (prompt, _), *_ = render_dialogue(TWO_CALL_DIALOGUE, "beeai")
    assert re.findall(r"\d{4}-\d\d-\d\d", prompt) not in ([], [datetime.now(UTC).date().isoformat()])


def test_contrast_set_variants_have_different_targets(episodes):
    contrast_sets = [group for _, episode, _, _ in episodes for group in episode.groups if len(group) > 1]
    assert len(contrast_sets) > len(episodes) / 3
    for group in contrast_sets:
        assert len(group) <= 4
        targets = [[reply for _, reply in iterate_replies(conversation)] for conversation in group]
        assert all(first != second for first, second in combinations(targets, 2)), group


def test_same_context_never_has_two_targets(episodes):
    for _, episode, _, _ in episodes:
        targets = {}
        for conversation in episode.conversations:
            for context, reply in iterate_replies(conversation):
                assert targets.setdefault(context, reply) == reply, context


def test_numbers_in_answers_come_from_the_context(conversations):
    problems = [
        (reply, numbers)
        for conversation in conversations
        for context, reply in iterate_replies(conversation)
        if isinstance(reply, str) and (numbers := find_unsupported_numbers(context, reply))
    ]
    assert not problems


def test_invented_number_is_detected():
    assert find_unsupported_numbers(["7 planks", "12"], "7 + 12 = 19, plus 50.") == [50]


def test_equations_in_answers_are_correct(conversations):
    answers = "\n".join(turn.answer or "" for conversation in conversations for turn in conversation.turns)
    equations = re.findall(rf"({NUMBER}) ([{re.escape(''.join(OPERATORS))}]) ({NUMBER}) = ({NUMBER})", answers)
    assert len(equations) > 100
    assert not [
        terms for terms in equations if OPERATORS[terms[1]](float(terms[0]), float(terms[2])) != float(terms[3])
    ]


def test_result_line_appears_exactly_when_requested(conversations):
    values = Counter()
    for conversation in conversations:
        for turn in conversation.turns:
            *body, last_line = (turn.answer or "no answer").splitlines()
            is_requested = "Result:" in conversation.instructions + turn.question
            assert last_line.startswith("Result: ") == is_requested, conversation
            assert "Result:" not in "".join(body)
            values["two parts" if ", " in last_line else last_line.removeprefix("Result: ")] += is_requested
    assert min(values[value] for value in ("none", "on", "off", "two parts")) > 20


def test_judging_answers_end_in_a_verdict_that_the_judge_reads(episodes):
    turns = [turn for skill, episode, _, _ in episodes if skill == "judging" for turn in episode.turns]
    verdicts = Counter(verdict for turn in turns for verdict in judge.VERDICT_PATTERN.findall(turn.answer))
    assert verdicts.total() == len(turns) and 0.4 < verdicts["PASS"] / len(turns) < 0.6
    transcripts = [json.loads(turn.question) for turn in turns if turn.question.startswith("{")]
    assert {tuple(transcript) for transcript in transcripts} == {("user_messages", "tool_calls", "answer")}


def test_no_target_needs_an_escaped_quotation_mark(episodes):
    for _, episode, prompt_format, _ in episodes:
        for turn in episode.turns:
            arguments = json.dumps([call.arguments for call in turn.calls], ensure_ascii=False)
            assert "\\" not in arguments + (turn.answer or ""), turn
            assert not ('"' in (turn.answer or "") and escapes_answers(prompt_format)), turn


def test_calls_are_complete(conversations):
    for conversation in conversations:
        for turn in conversation.turns:
            calls_with_results = turn.calls if turn.answer is not None else turn.calls[:-1]
            assert all(call.result is not None for call in calls_with_results), turn
            for call in turn.calls:
                assert call.is_inherited or call.tool.name in {tool.name for tool in conversation.tools}
                assert {argument.name for argument in call.tool.arguments if argument.is_required} <= {*call.arguments}


def test_only_handoffs_and_typed_output_end_without_an_answer(episodes):
    skills = {skill for skill, episode, _, _ in episodes for turn in episode.turns if turn.answer is None}
    assert skills == {"handoffs", "typed_output"}


@pytest.mark.parametrize("prompt_format", PROMPT_FORMAT_WEIGHTS)
def test_prompt_contains_instructions_and_tool_result_before_reply_uses_them(prompt_format):
    first, second, _ = render_dialogue(TWO_CALL_DIALOGUE, prompt_format)
    assert "You help a porter." in first[0]
    assert "key_of" in first[1] and "KEY-7" not in first[0]
    assert "KEY-7" in second[0] and "KEY-7" in second[1]
    assert second[0].endswith("<|im_start|>assistant\n") and second[1].endswith("<|im_end|>")


@pytest.mark.parametrize("skill", SKILLS)
def test_episode_of_each_skill_plays_through_its_framework(skill, episodes):
    """A whole epoch takes minutes. `python -m training` plays it, and raises if an agent leaves its script."""
    _, episode, prompt_format, _ = next(entry for entry in episodes if entry[0] == skill)
    replies = "\n".join(reply for _, reply in render_episode(episode, prompt_format, Random(0)))
    assert all(turn.answer.splitlines()[-1] in replies for turn in episode.turns if turn.answer)
    assert '\\"' not in replies


@pytest.mark.parametrize("framework", ["smolagents", "smolagents-code", "beeai"])
def test_lean_training_prompt_is_the_one_that_ask_sends(framework):
    run = ask("coffee", framework=framework, lean=True, script=[get_adapter(framework).format_final_answer("Done.")])
    (prompt, _), *_ = render_dialogue(TWO_CALL_DIALOGUE, f"{framework}:lean")
    assert prompt.splitlines()[1] == text_of(run.exchanges[0].request["messages"][0]).splitlines()[0]


def test_code_agent_retries_only_after_error_result():
    dialogue = "Help.\nkey_of(room): A key.\n- Attic? | key_of(attic) !! Use LOFT. | key_of(LOFT) -> 7 | It is key 7."
    (_, first), (_, second), _ = render_dialogue(dialogue, "smolagents-code")
    assert "LOFT" not in first and "LOFT" in second


def test_final_tool_call_is_the_last_target():
    dialogue = "Extract.\nfinal_result(age: int): The result.\n- I am 30. | final_result(30)"
    ((_, reply),) = render_dialogue(dialogue, "pydantic-ai")
    assert reply == '<tool_call>{"name": "final_result", "arguments": {"age": 30}}</tool_call><|im_end|>'


def test_inherited_handoff_is_context_only():
    dialogue = 'You bill.\n- Hello. | @transfer_to_billing() -> {"assistant": "billing"} | Which invoice?'
    ((prompt, reply),) = render_dialogue(dialogue, "openai-agents")
    assert '"name": "transfer_to_billing"' in prompt and "<tools>" not in prompt
    assert reply == "Which invoice?<|im_end|>"


def test_superlative_placeholder_selects_the_matching_item():
    for seed in range(10):
        dialogue = "Help.\n- <noun> <m> <noun2> <m2> <noun3> <m3> | <max m noun> <min m>"
        (turn,) = parse_dialogue(dialogue, Random(seed)).turns
        values = {name: int(value) for name, value in re.findall(r"(\w+) (\d+)", turn.question)}
        assert turn.answer == f"{max(values, key=values.get)} {min(values.values())}"


def test_token_where_variants_diverge_is_a_decision():
    tokenizer = Tokenizer(models.BPE({"a": 0, "b": 1, "c": 2}, []))
    tree = pack_token_tree([("ca", "aaa"), ("cb", "bbb"), ("cc", "aab")], tokenizer)
    assert sorted(tree.positions[node] for node in tree.decision_targets) == [2, 2, 2, 4, 4]


@given(st.lists(st.tuples(st.text("ab", max_size=6), st.text("ab", min_size=1, max_size=4)), min_size=1, max_size=5))
def test_token_tree_path_equals_each_target_prefix(pairs):
    pairs = [("c" + prompt, reply) for prompt, reply in pairs]
    tree = pack_token_tree(pairs, Tokenizer(models.BPE({"a": 0, "b": 1, "c": 2}, [])))

    def decode_path(node):
        return "" if node < 0 else decode_path(tree.parents[node]) + "abc"[tree.tokens[node]]

    expected = {prompt + reply[:end] for prompt, reply in pairs for end in range(1, len(reply) + 1)}
    assert {decode_path(node) for node in tree.targets} == expected
    assert all(tree.parents[node] >= tree.shared_prefix_length for node in tree.targets)
    assert tree.positions[: tree.shared_prefix_length] == list(range(tree.shared_prefix_length))


def test_adapter_is_under_size_limit():
    assert ADAPTER.stat().st_size < 20_000_000
