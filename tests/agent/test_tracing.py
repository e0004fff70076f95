import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

from ..mock_models import USAGE


def test_spans_reach_a_collector_only_when_asked_for(mock_models, folder):
    received = []

    class Collector(BaseHTTPRequestHandler):
        def do_POST(self):
            received.append(self.rfile.read(int(self.headers["Content-Length"])))
            self.send_response(200)
            self.end_headers()

    mock_models.script(("sql", {"sql": "SELECT max(customer_name) AS name FROM customers"}), "It is Core [r1].")
    with HTTPServer(("127.0.0.1", 0), Collector) as collector:
        threading.Thread(target=collector.serve_forever, daemon=True).start()
        environment = os.environ | {"OTEL_EXPORTER_OTLP_ENDPOINT": f"http://127.0.0.1:{collector.server_port}"}
        ask = [sys.executable, "-m", "tieout", "ask", "-w", folder]
        subprocess.run([*ask, "how many orders"], env=environment, check=True, capture_output=True)
        assert received == []
        environment |= {"TIEOUT_TRACING": "1", "TIEOUT_MODEL": "openai:main", "TIEOUT_ROUTE": "model"}
        done = subprocess.run([*ask, "Who is last?"], env=environment, check=True, capture_output=True, text=True)
        collector.shutdown()

    assert done.stdout.startswith("It is Core.")
    assert done.stderr == ""
    exports = map(ExportTraceServiceRequest.FromString, received)
    spans = [span for each in exports for span in each.resource_spans[0].scope_spans[0].spans]
    assert [each.name for each in spans] == ["tieout.model", "tieout.sql", "tieout.model", "tieout.turn"]
    assert {each.parent_span_id for each in spans[:-1]} == {spans[-1].span_id}
    assert {each.key: each.value.int_value for each in spans[0].attributes}["gen_ai.usage.input_tokens"] == USAGE[0]
    assert not any(word in each for each in received for word in (b"Core", b"customers", b"Who is"))
