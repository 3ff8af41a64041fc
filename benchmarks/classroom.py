"""Thirty simulated learners on the class's relay: `uv run python -m benchmarks.classroom`. It takes three minutes.

Each is a LangChain agent on a thread. The provider is a rate-limited mock, and a dict replaces the Hub's tokens.
"""

import time
from concurrent.futures import ThreadPoolExecutor
from statistics import median

from course_utils._internal.loopback import serve_on_loopback
from course_utils.classroom.relay import ClassRelay
from course_utils.frameworks.registry import get_adapter
from course_utils.llm.endpoint import Endpoint
from course_utils.scenarios import scenario_named

from .provider import MockProvider

LEARNERS_BY_TOKEN = {f"token{index}": f"learner{index}" for index in range(30)}
REQUESTS_PER_MINUTE = 40


async def authenticate_learner(token: str) -> str | None:
    return LEARNERS_BY_TOKEN.get(token)


def send_concurrent_questions(title: str, questions: list[str], base_url: str, provider: MockProvider) -> None:
    def time_question(token: str, question: str) -> float:
        adapter = get_adapter("langchain")
        agent = adapter.create_agent(scenario_named("travel").brief, Endpoint(base_url, token, "mock", timeout=600))
        start_time = time.perf_counter()
        adapter.run_turn(agent, question)
        return time.perf_counter() - start_time

    provider_start_count = len(provider.request_times)
    with ThreadPoolExecutor(len(LEARNERS_BY_TOKEN)) as executor:
        futures = [executor.submit(time_question, *pair) for pair in zip(LEARNERS_BY_TOKEN, questions, strict=True)]
    durations = [future.result() for future in futures if not future.exception()]
    request_count = len(provider.request_times) - provider_start_count
    print(
        f"{title}: {len(durations)} of {len(futures)} answered, {request_count} calls to the provider, "
        f"{provider.rejected_count} rejected; median {median(durations):.0f} s, maximum {max(durations):.0f} s",
        flush=True,
    )


if __name__ == "__main__":
    provider = MockProvider(reply_seconds=1, requests_per_minute=REQUESTS_PER_MINUTE)
    relay = ClassRelay(provider.create_settings(rate_limit=REQUESTS_PER_MINUTE), authenticate_learner, budget=10)
    base_url = f"{serve_on_loopback(relay.app)}/v1"
    send_concurrent_questions(
        "The same question", ["Is it warm in Lisbon?"] * len(LEARNERS_BY_TOKEN), base_url, provider
    )
    questions = [f"Is it warm where {name} lives?" for name in LEARNERS_BY_TOKEN.values()]
    send_concurrent_questions("Different questions", questions, base_url, provider)
