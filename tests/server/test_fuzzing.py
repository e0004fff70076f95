import os

import schemathesis
from hypothesis import HealthCheck, given, settings
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import response_schema_conformance

from tieout.server import openapi

EXAMPLES = int(os.environ.get("FUZZ_EXAMPLES", "6"))


def test_schemathesis_finds_no_server_error(user, url, ask):
    """Half of the cases use ids that exist, so that they get past the 404."""
    client, tried = user(admin=True), []
    schema = schemathesis.openapi.from_dict(openapi())
    for operation in [each.ok() for each in schema.get_all_operations()]:
        answer = ask(client, "total amount by region") if "_id}" in operation.path else None
        pin = answer and client.post("/api/pins", json={"answer_id": answer["id"]}).json()
        real = answer and {"answer_id": answer["id"], "thread_id": answer["thread_id"], "pin_id": pin["id"]}
        valid, invalid = (operation.as_strategy(generation_mode=mode) for mode in schemathesis.GenerationMode)

        @settings(
            max_examples=EXAMPLES, derandomize=True, deadline=None, database=None, suppress_health_check=HealthCheck
        )
        @given(valid | invalid)
        def fuzz(case):
            if real and len(tried) % 2:  # noqa: B023
                case.path_parameters = {name: real[name] for name in case.path_parameters}  # noqa: B023
            response = case.call(base_url=url, headers={"X-API-Key": client.secret})
            case.validate_response(response, checks=[not_a_server_error, response_schema_conformance])
            tried.append(response.status_code)

        fuzz()
    assert {200, 201, 204, 400, 404, 422} <= set(tried)
