"""Gets a reply from the live model, in that provider's dialect, and infers the dialect from its errors."""

import json
from collections.abc import AsyncIterator

from .._internal.json_types import Json
from ..errors import RequestRejectedError
from ..runs.run import Run
from .dialects.dialect import Dialect
from .dialects.inference import OPTION_SYNONYMS, infer_rules
from .dialects.normalization import UNOPENED_REASONING, AnswerTextFilter, normalize_reply
from .dialects.rules import Rule
from .retry import send_with_retry
from .streaming import StreamAccumulator, create_chunk

_dialects: dict[tuple[str, str, str], Dialect] = {}


class LiveCall:
    """One model call. `reply` and `translations` are set once `stream_text` has finished."""

    def __init__(self, request: Json, run: Run) -> None:
        self.request, self.run = request, run
        # A rule that was learned under other options could drop an option that the user has since set.
        key = (run.settings.model, run.settings.base_url, json.dumps(run.settings.model_options))
        self.dialect = _dialects.setdefault(key, Dialect(run.backend.initial_rules))
        self.reply: Json = {}
        self.translations: list[str] = []
        self.sent_length = 0  # of the text that `stream_text` has yielded

    async def stream_text(self) -> AsyncIterator[Json]:
        """Yield the answer's text as chunks, if the request asks for a stream. Tool calls wait for the whole reply."""
        options = self.run.settings.model_options
        request = self._merge_options(options)
        candidate_rules: list[Rule] = []
        attempted_rules: set[Rule] = set()
        last_error_body = None
        while True:
            provider_request, self.translations = self.dialect.translate_request(request, candidate_rules)
            try:
                async for chunk in self._stream_reply(provider_request):
                    yield chunk
                break
            except RequestRejectedError as error:
                if error.body == last_error_body:  # the last rule made no difference
                    candidate_rules.pop()
                    provider_request, _ = self.dialect.translate_request(request, candidate_rules)
                rules = (
                    infer_rules(error.body, provider_request, options, self.dialect.reply_fields) if error.body else []
                )
                rule = next((rule for rule in rules if rule not in attempted_rules), None)
                if rule is None or self.sent_length:
                    raise
                attempted_rules.add(rule)
                candidate_rules.append(rule)
                last_error_body = error.body
        self.dialect.rules += [rule for rule in candidate_rules if rule not in self.dialect.rules]
        option_changes = [
            f"set {name}={json.dumps(value)} from COURSE_MODEL_OPTIONS" for name, value in options.items()
        ]
        self.translations = list(dict.fromkeys(option_changes + self.translations))

    def _merge_options(self, options: Json) -> Json:
        request = self.request | {"model": self.run.settings.model_id}
        for name in options.keys() & OPTION_SYNONYMS:
            request.pop(OPTION_SYNONYMS[name], None)
        if request.get("stream"):
            request["stream_options"] = {"include_usage": True}
        return {name: value for name, value in (request | options).items() if options.get(name, True) is not None}

    async def _stream_reply(self, provider_request: Json) -> AsyncIterator[Json]:
        stop = None if provider_request.get("stop") else self.request.get("stop")
        stop_sequences = [stop] if isinstance(stop, str) else stop or []
        can_forward = self.request.get("stream") and not (stop_sequences or self.dialect.needs_buffering)
        accumulator, text_filter, reply, current_attempt = StreamAccumulator(), AnswerTextFilter(), None, 0
        async for attempt, item in send_with_retry(provider_request, self.run, lambda: self.sent_length > 0):
            if attempt != current_attempt:
                accumulator, text_filter, current_attempt = StreamAccumulator(), AnswerTextFilter(), attempt
            if any("message" in choice and "delta" not in choice for choice in item["choices"]):
                reply = item
                continue
            accumulator.add_chunk(item)
            if can_forward and (text := text_filter.extract_new_text(accumulator.message["content"])):
                yield create_chunk(item, ({} if self.sent_length else {"role": "assistant"}) | {"content": text})
                self.sent_length += len(text)

        reply = reply or accumulator.to_reply()
        self.reply = normalize_reply(reply, stop_sequences, self.translations)
        original_message, normalized_message = (item["choices"][0]["message"] for item in (reply, self.reply))
        if isinstance(original_message.get("content"), str) and UNOPENED_REASONING.match(original_message["content"]):
            self.dialect.needs_buffering |= not original_message["content"].lstrip().startswith("<")
        # The client already has the forwarded text.
        if not (normalized_message.get("content") or "").startswith(text_filter.text):
            normalized_message["content"] = original_message["content"]
        self.dialect.cache_reply(original_message, normalized_message)
