"""Reasons why a reply is not a usable answer. Each function returns an empty string if its reason does not apply."""

from .log import Exchange, text_of
from .reading import FINAL_ANSWER, parse_arguments


def describe_token_limit(exchange: Exchange) -> str:
    if describe_refusal(exchange):
        return ""
    if exchange.reasoning and not (text_of(exchange.message).strip() or exchange.message.get("tool_calls")):
        return "The model wrote only its reasoning, and no answer. Raise max_tokens, or turn its reasoning off."
    if exchange.finish_reason == "length":
        return "The model's reply was cut off at its limit of tokens (max_tokens, or the context size)."
    return ""


def describe_refusal(exchange: Exchange) -> str:
    if refusal := exchange.message.get("refusal"):
        return f"The model sent a refusal: {refusal}"
    if exchange.finish_reason == "content_filter":
        return "The provider's content filter ended the reply (finish_reason=content_filter)."
    if exchange.finish_reason == "error":
        detail = exchange.reply["choices"][0].get("error") or ""
        return f"The provider failed in the middle of the reply (finish_reason=error). {detail}".strip()
    return ""


def describe_malformed_call(exchange: Exchange) -> str:
    for call in exchange.message.get("tool_calls") or []:
        if call["function"]["name"] != FINAL_ANSWER and not isinstance(parse_arguments(call), dict):
            return f"The arguments of the model's last call to {call['function']['name']} were not a valid JSON object."
    return ""


def describe_ignored_tool_choice(exchange: Exchange) -> str:
    message = exchange.message
    if exchange.request.get("tool_choice") == "required" and not message.get("tool_calls") and text_of(message).strip():
        return (
            f"{exchange.model} ignores tool_choice=required and answers in plain text, so an agent that accepts only "
            "tool calls cannot finish. Use an agent that accepts a text answer, or change COURSE_MODEL."
        )
    return ""
