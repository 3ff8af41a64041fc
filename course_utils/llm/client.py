"""One request to the course's model, for tools and services that call it directly."""

from typing import Any

from openai import OpenAI
from openai.types.chat.chat_completion import Choice

from .endpoint import endpoint


def request_completion(messages: Any, **options: Any) -> Choice:
    llm = endpoint()
    with OpenAI(base_url=llm.base_url, api_key=llm.api_key, timeout=llm.timeout, max_retries=0) as client:
        reply = client.chat.completions.create(model=llm.model, messages=messages, temperature=0, **options)
    choice: Choice = reply.choices[0]
    return choice
