"""However a provider splits, orders and labels a stream, the relay reads the same message from it."""

import json
from itertools import accumulate

from hypothesis import given, settings
from hypothesis import strategies as st

from course_utils import watch
from course_utils.llm.dialects.normalization import AnswerTextFilter
from course_utils.llm.streaming import StreamAccumulator, create_chunk

from .helpers import encode_events, post_chat

TEXT_STRATEGY = st.text(st.characters(exclude_categories=["Cs"], exclude_characters="<"), max_size=30)
CALLS_STRATEGY = st.lists(
    st.tuples(st.sampled_from(["add", "subtract"]), st.dictionaries(TEXT_STRATEGY, TEXT_STRATEGY, max_size=2)),
    max_size=3,
)
# How a fragment identifies its call. With some conventions, only the order does.
CONVENTIONS = [
    "standard",
    "index from one",
    "id in every fragment",
    "no index",
    "index always zero",
    "index per fragment",
]
INTERLEAVABLE_CONVENTIONS = CONVENTIONS[:3]


def split_text(text, rng):
    indexes = sorted(rng.randint(0, len(text)) for _ in range(rng.randint(0, 4)))
    return [text[start:end] for start, end in zip([0, *indexes], [*indexes, None], strict=True)]


def create_fragments(calls, convention, repeats_name, rng):
    queues, fragment_count = [], 0
    for call_index, (name, arguments) in enumerate(calls):
        queues.append([])
        for fragment_index, part in enumerate(
            ["", *filter(None, split_text(json.dumps(arguments, ensure_ascii=False), rng))]
        ):
            is_first, fragment_count = fragment_index == 0, fragment_count + 1
            indexes = {"standard": call_index, "index from one": call_index + 1, "index always zero": 0}
            index = (indexes | {"index per fragment": fragment_count}).get(convention)
            has_name = is_first or (repeats_name and convention != "index per fragment")
            fragment = {"function": {"arguments": part} | ({"name": name} if has_name else {})}
            fragment |= {} if index is None else {"index": index}
            fragment |= {"id": f"call{call_index}"} if is_first or convention == "id in every fragment" else {}
            queues[-1].append(fragment)
    if convention not in INTERLEAVABLE_CONVENTIONS:
        return [fragment for queue in queues for fragment in queue]
    fragments = [queue.pop(0) for queue in queues]
    while queues := [queue for queue in queues if queue]:
        fragments.append(rng.choice(queues).pop(0))
    return fragments


def read_message(chunks):
    accumulator = StreamAccumulator()
    for chunk in chunks:
        accumulator.add_chunk(chunk)
    return accumulator.to_reply()["choices"][0]["message"]


def test_any_stream_gives_the_same_message_in_the_log_and_at_the_client(provider):
    @settings(max_examples=150)
    @given(
        TEXT_STRATEGY,
        CALLS_STRATEGY,
        st.sampled_from(CONVENTIONS),
        st.booleans(),
        st.booleans(),
        st.randoms(use_true_random=False),
    )
    def assert_same_message(text, calls, convention, repeats_name, has_reasoning, rng):
        text = f"A{text}\u2028"
        deltas = [{"content": part} for part in split_text("<think>Hmm.</think>\n" * has_reasoning + text, rng)]
        call_deltas = [{"tool_calls": [item]} for item in create_fragments(calls, convention, repeats_name, rng)]
        deltas = rng.choice([deltas + call_deltas, call_deltas + deltas])
        chunks = [*(create_chunk({}, delta) for delta in deltas), create_chunk({}, {}, "stop")]
        events = "".join(f"data: {json.dumps(chunk, ensure_ascii=False)}\n\n" for chunk in chunks)
        provider.reply = (200, events.encode(), "text/event-stream")
        with watch() as run:
            lines = post_chat(stream=True).text.split("\n\n")[:-2]
        client_message = read_message(json.loads(line.removeprefix("data: ")) for line in lines)
        for message in (run.exchanges[0].message, client_message):
            functions = [call["function"] for call in message.get("tool_calls", [])]
            assert [(function["name"], json.loads(function["arguments"])) for function in functions] == calls
            assert (message["content"], message.get("reasoning_content")) == (text, "Hmm." if has_reasoning else None)

    assert_same_message()


def test_filter_streams_answer_text_and_omits_reasoning():
    text_filter, parts = AnswerTextFilter(), ["<th", "ink>a > b", " so</think", ">", "\n", "It is", " 5 < 6."]
    new_texts = [text_filter.extract_new_text(content) for content in accumulate(parts)]
    assert new_texts == ["", "", "", "", "", "It is", " 5 < 6."]


def test_whole_calls_with_no_id_and_no_index_stay_separate(provider):
    fragments = [{"function": {"name": "add", "arguments": json.dumps({"a": value})}} for value in (1, 2)]
    chunks = [create_chunk({}, {"tool_calls": [fragment]}, "stop") for fragment in fragments]
    provider.reply = (200, encode_events(chunks), "text/event-stream")
    calls = post_chat().json()["choices"][0]["message"]["tool_calls"]
    assert [call["function"] for call in calls] == [fragment["function"] for fragment in fragments]
    assert len({call["id"] for call in calls}) == 2


def test_fragments_of_a_signed_reasoning_block_are_joined():
    block = {"type": "reasoning.text", "index": 0}
    fragments = [block | {"text": "Let me "}, block | {"text": "think."}, block | {"text": "", "signature": "s"}]
    message = read_message(create_chunk({}, {"reasoning_details": [fragment]}) for fragment in fragments)
    assert message["reasoning_details"] == [block | {"text": "Let me think.", "signature": "s"}]
