"""Turn a turn's events into OpenTelemetry spans. They hold timings and token counts, and no question, SQL or value."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import TYPE_CHECKING

from tieout.errors import ConfigError
from tieout.events import Emit, Event, FinalEvent, SubagentEndEvent, SubagentStartEvent, ToolEndEvent, ToolStartEvent

if TYPE_CHECKING:
    from opentelemetry.trace import Span, Tracer

_COUNTS = {
    "input_tokens": "gen_ai.usage.input_tokens",
    "output_tokens": "gen_ai.usage.output_tokens",
    "rows": "tieout.rows",
}


@contextmanager
def traced(emit: Emit) -> Iterator[Emit]:
    """Passes each event on to `emit`."""
    from opentelemetry.trace import StatusCode, set_span_in_context

    tracer = _tracer()
    turn = tracer.start_span("tieout.turn", attributes={"gen_ai.operation.name": "invoke_agent"})
    open_spans: dict[str | None, Span] = {None: turn}

    def listen(event: Event) -> None:
        match event:
            case ToolStartEvent():
                parent = set_span_in_context(open_spans.get(event.parent, turn))
                open_spans[event.call_id] = tracer.start_span(f"tieout.{event.tool}", parent, attributes=_about(event))
            case SubagentStartEvent():
                open_spans[event.call_id] = tracer.start_span("tieout.research", set_span_in_context(turn))
            case ToolEndEvent() if span := open_spans.pop(event.call_id, None):
                span.set_attributes({name: event.output[key] for key, name in _COUNTS.items() if key in event.output})
                span.set_status(StatusCode.ERROR if event.error else StatusCode.UNSET)
                span.end()
            case SubagentEndEvent() if span := open_spans.pop(event.call_id, None):
                span.end()
            case FinalEvent(answer=answer):
                turn.set_attributes({f"tieout.{name}": getattr(answer, name) for name in ("id", "route", "status")})
                open_spans.pop(None).end()  # Before the answer is delivered, after which a program may exit.
        emit(event)

    try:
        yield listen
    finally:
        for span in list(open_spans.values()):
            span.set_status(StatusCode.ERROR)
            span.end()


def _about(event: ToolStartEvent) -> dict[str, str]:
    if event.tool != "model":
        return {"gen_ai.operation.name": "execute_tool", "gen_ai.tool.name": event.tool}
    provider, _, name = str(event.input["model"]).partition(":")
    return {"gen_ai.operation.name": "chat", "gen_ai.provider.name": provider, "gen_ai.request.model": name}


@cache
def _tracer() -> "Tracer":
    """The application's own provider if it has set one, or else an exporter set up by the OTEL_ variables."""
    from opentelemetry import trace

    if not isinstance(trace.get_tracer_provider(), trace.ProxyTracerProvider):
        return trace.get_tracer("tieout")
    try:
        from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
        from opentelemetry.sdk.resources import Resource
        from opentelemetry.sdk.trace import TracerProvider
        from opentelemetry.sdk.trace.export import BatchSpanProcessor
    except ImportError:
        raise ConfigError('TIEOUT_TRACING needs the "otel" extra: pip install ".[otel]"') from None
    provider = TracerProvider(resource=Resource.create({"service.name": os.environ.get("OTEL_SERVICE_NAME", "tieout")}))
    provider.add_span_processor(BatchSpanProcessor(OTLPSpanExporter()))
    return provider.get_tracer("tieout")
