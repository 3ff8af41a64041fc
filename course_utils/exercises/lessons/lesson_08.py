"""The exercise checks of lesson 08. The checks accept any framework whose actions are tool calls."""

from collections.abc import Callable
from typing import Any

from ...llm.scripts import call
from ...runs.log import text_of
from ..assertions import assert_true, get_tool_names, play_script, reject_stub, try_call

RANKING = call("top_destinations", {"region": "Asia"})


def check_plan_trip(plan_trip: Callable[[str], Any]) -> str:
    question = "Where in Asia should I go, and what should I pack?"
    with play_script(RANKING, answer="Kanazawa."):
        reject_stub(plan_trip, question)
    packing_calls = [call("what_to_pack", {"temperature_c": degrees}) for degrees in (14.9, 15)]
    case = "scripted replies that get a ranking and the weather, and call what_to_pack at 14.9 and 15 degrees"
    with play_script(RANKING, call("get_weather", {"city": "Kanazawa"}), *packing_calls, answer="Kanazawa.") as run:
        answer = try_call(case, "the agent's answer", plan_trip, question)
    assert_true(run.exchanges, case, "an agent on this lesson's endpoint", "no model call")
    tools, expected = get_tool_names(run.exchanges[0]), ["get_weather", "top_destinations", "what_to_pack"]
    assert_true(set(expected) <= set(tools), case, f"{expected} on offer", tools)
    results = [str(step.result).lower() for step in run.steps[-2:]]
    is_correct = "coat" in results[0] and "t-shirt" in results[-1] and "coat" not in results[-1]
    assert_true(is_correct, case, "a coat, and then a T-shirt", results)
    assert_true(answer == "Kanazawa.", case, "the answer's text, 'Kanazawa.'", answer)
    return "Your agent offered all three tools, ran yours at two temperatures, and returned the answer as text."


def check_start_chat(start_chat: Callable[[], Any]) -> str:
    reject_stub(start_chat)

    def send_message(chat: Any, question: str, answer: str) -> str:
        case = f"chat({question!r}), on scripted replies"
        with play_script(RANKING, answer=answer) as run:
            actual = try_call(case, repr(answer), chat, question)
        assert_true(run.exchanges and actual == answer, case, f"the answer's text, {answer!r}", actual)
        messages = [message for message in run.exchanges[0].request["messages"] if message["role"] != "system"]
        calls = [item["function"]["arguments"] for message in messages for item in message.get("tool_calls") or []]
        return " | ".join([*map(text_of, messages), *calls])

    first, second = (try_call("start_chat()", "a function", start_chat) for _ in range(2))
    send_message(first, "I like gardens.", "Try Kanazawa.")
    prompt = send_message(first, "And the runner-up?", "Samarkand.")
    for phrase, label in (("I like gardens", "question"), ("Try Kanazawa", "answer")):
        assert_true(phrase in prompt, "a second question in one chat", f"the first {label} in the request", prompt)
    prompt = send_message(second, "Hello.", "Hello there.")
    assert_true("I like gardens" not in prompt, "a question in another chat", "nothing of the first chat", prompt)
    return "One chat remembered its first question and answer, and another knew nothing of them."
