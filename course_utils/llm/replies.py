"""Answers a request from a script, a recording or the live model, and logs the exchange."""

import re
from collections.abc import AsyncIterator

from .._internal.json_types import Json
from ..errors import ModelError, RequestRejectedError
from ..runs.defects import describe_ignored_tool_choice, describe_refusal
from ..runs.log import Exchange, Source, text_of
from ..runs.run import Run
from .backends.class_relay import CACHE_HIT_FIELD
from .live import LiveCall
from .pending_notice import pending_notice
from .recordings import COURSE_RECORDINGS, compute_request_key
from .scripts import create_scripted_reply
from .streaming import split_into_chunks

AGENT_FEEDBACK = re.compile(r"^(Error|Observation):", re.MULTILINE)


async def generate_reply(request: Json, run: Run, agent: str = "") -> AsyncIterator[Json]:
    """Yield the reply's chunks if `request` asks for a stream; otherwise the whole reply, as the only item."""
    run.begin_model_call()
    exchange, sent_length = _find_stored_exchange(request, run), 0
    if exchange is None:
        _reject_repeated_unusable_reply(request, run)
        call = LiveCall(request, run)
        with pending_notice.show_while_pending(run):
            async for chunk in call.stream_text():
                yield chunk
        source: Source = "recorded" if call.reply.pop(CACHE_HIT_FIELD, False) else "live"
        exchange = Exchange(request, call.reply, source, run.settings.model, translations=call.translations)
        sent_length = call.sent_length
    exchange.agent = agent
    run.add_entry(exchange)
    _store_exchange(exchange, run)
    for item in split_into_chunks(exchange.reply, sent_length) if request.get("stream") else [exchange.reply]:
        yield item


def _find_stored_exchange(request: Json, run: Run) -> Exchange | None:
    if run.active_cassette and (exchange := run.active_cassette.find_exchange(request, run.settings.model)):
        return exchange
    if script := run.active_script:
        return Exchange(request, create_scripted_reply(script), "scripted", "scripted")
    if run.settings.can_replay and (exchange := COURSE_RECORDINGS.find_exchange(request, run.settings.model)):
        return exchange
    if run.settings.replay == "only":
        _log_request_key(request, run)
        raise ModelError(
            f"There is no recording of {run.settings.model} for this request, and COURSE_REPLAY=only forbids a live "
            "reply. Set COURSE_REPLAY=auto or, if you changed a lesson, run `course record`."
        )
    return None


def _reject_repeated_unusable_reply(request: Json, run: Run) -> None:
    """Some agents answer an unusable reply with their own feedback, and repeat that until the budget is spent."""
    if AGENT_FEEDBACK.search(text_of(request["messages"][-1])):
        causes = [describe_refusal(item) or describe_ignored_tool_choice(item) for item in run.exchanges[-2:]]
        if len(causes) == 2 and all(causes):
            raise RequestRejectedError(causes[-1])


def _store_exchange(exchange: Exchange, run: Run) -> None:
    if run.active_cassette:
        run.active_cassette.add_exchange(exchange)
    if run.settings.recording_log and exchange.model == "embedded":
        if exchange.source == "live":
            COURSE_RECORDINGS.add_exchange(exchange)
        _log_request_key(exchange.request, run)


def _log_request_key(request: Json, run: Run) -> None:
    """`course record` reads which recordings a lesson needs."""
    if run.settings.recording_log:
        with run.settings.recording_log.open("a", encoding="ascii") as recording_log:
            print(compute_request_key(request), file=recording_log)
