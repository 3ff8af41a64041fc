"""The exercise checks of lesson 09."""

from collections.abc import Callable
from typing import Any, NamedTuple

from ..assertions import assert_returns, reject_stub


class SpanSpec(NamedTuple):
    name: str
    parent: int | None  # the index of the parent span
    start: int  # in seconds
    end: int
    failed: bool = False


def _build_trace(*specs: SpanSpec) -> Any:
    """Build an MLflow trace in memory, so that a check writes nothing to the learner's trace store."""
    from mlflow.entities import Span, Trace, TraceData, TraceInfo, TraceLocation, TraceState
    from opentelemetry.sdk.trace import ReadableSpan
    from opentelemetry.trace import SpanContext, Status, StatusCode

    spans = [
        ReadableSpan(
            spec.name,
            context=SpanContext(1, index + 1, is_remote=False),
            parent=None if spec.parent is None else SpanContext(1, spec.parent + 1, is_remote=False),
            attributes={"mlflow.traceRequestId": '"tr-1"', "mlflow.spanType": '"UNKNOWN"'},
            status=Status(StatusCode.ERROR if spec.failed else StatusCode.OK),
            start_time=spec.start * 10**9,
            end_time=spec.end * 10**9,
        )
        for index, spec in enumerate(specs)
    ]
    info = TraceInfo("tr-1", TraceLocation.from_experiment_id("0"), request_time=0, state=TraceState.OK)
    return Trace(info, TraceData([Span(span) for span in spans]))


def check_find_root_causes(find_root_causes: Callable[[Any], Any]) -> str:
    agent, search = SpanSpec("agent", None, 1, 9), SpanSpec("search", 0, 1, 3, True)
    trace = _build_trace(agent, SpanSpec("model", 0, 1, 4))
    reject_stub(find_root_causes, trace)
    assert_returns("a trace in which nothing fails", [], find_root_causes, trace)
    chain = [SpanSpec("agent", None, 1, 9, True), SpanSpec("get_weather", 0, 2, 8, True)]
    chain += [SpanSpec("find_station", 1, 2, 3), SpanSpec("read_sensor", 1, 3, 8, True)]
    case = "a trace in which read_sensor fails, and with it get_weather and the agent"
    assert_returns(case, ["read_sensor"], find_root_causes, _build_trace(*chain))
    trace = _build_trace(agent, search, SpanSpec("connect", 1, 1, 2), SpanSpec("review", 0, 4, 5, True))
    case = "a trace in which search fails after its child has worked, and later review fails"
    assert_returns(case, ["search", "review"], find_root_causes, trace)
    trace = _build_trace(agent, search, SpanSpec("connect", 1, 1, 2, True), SpanSpec("search", 0, 4, 5, True))
    case = "a trace with two failed spans named search, of which only the first has a failed child"
    assert_returns(case, ["connect", "search"], find_root_causes, trace)
    return "In four traces, it named the spans where failures began and none that only passed one on."


def check_find_slowest(find_slowest: Callable[[Any], Any]) -> str:
    nested = [SpanSpec("agent", None, 1, 11), SpanSpec("model", 0, 1, 4), SpanSpec("get_weather", 0, 4, 11)]
    reject_stub(find_slowest, _build_trace(*nested))
    case = "an agent of 10 s, holding a model call of 3 s and a get_weather of 7 s, whose read_sensor takes "
    assert_returns(f"{case}6 s", "read_sensor", find_slowest, _build_trace(*nested, SpanSpec("read_sensor", 2, 4, 10)))
    assert_returns(f"{case}1 s", "get_weather", find_slowest, _build_trace(*nested, SpanSpec("read_sensor", 2, 4, 5)))
    return "It looked past the spans that only waited for their children, in two traces."
