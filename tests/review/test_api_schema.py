"""The OpenAPI schema, and the page that is made from it."""

import re
import shlex

import pytest

from labelgap.web.reference import Reference


@pytest.fixture
def schema(client):
    return client.get("/openapi.json").json()


def routes_of(schema, address="http://localhost", token=True):
    return [route for routes in Reference(schema, address, token=token).topics().values() for route in routes]


def test_every_route_parameter_and_field_of_a_body_is_described(schema):
    operations = [(path, each) for path, methods in schema["paths"].items() for each in methods.values()]
    parameters = [(path, each) for path, operation in operations for each in operation.get("parameters", ())]
    assert len(parameters) > 80
    assert [path for path, operation in operations if not operation.get("description")] == []
    assert [(path, each["name"]) for path, each in parameters if not each.get("description")] == []
    fields = [
        (route.path, each) for route in routes_of(schema) for each in route.inputs if each.place == "body"
    ]
    assert len(fields) > 20
    assert [(path, field.name) for path, field in fields if not field.description] == []


def test_every_route_that_needs_a_token_says_so(schema):
    assert schema["components"]["securitySchemes"]["Bearer"]["scheme"] == "bearer"
    assert {route.path for route in routes_of(schema) if "Bearer" not in route.call} == {"/health", "/ready"}


def test_each_call_that_reads_and_has_nothing_to_fill_in_works(schema, client):
    address = str(client.base_url)
    calls = [
        shlex.split(route.call) for route in routes_of(schema, address, token=False) if route.method == "GET"
    ]
    # Those that would search online are left to the browser's test, whose server is offline.
    urls = [url for _, url in calls if not re.search(r"[/=][A-Z_]{2,}|unrecognized|/check|/ask", url)]
    assert len(urls) > 15
    assert [url for url in urls if client.get(url).status_code != 200] == []
