"""Read the OpenAPI schema into what the API page shows: each route with its inputs, replies and a call."""

import json
import re
import shlex
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote, urlencode

Schema = Mapping[str, Any]

# By a part of the path. The first that fits wins.
_TOPICS = (
    ("Find, check and read", r"/unrecognized|/api/(check|read|ask)$"),
    ("Lists of drugs", r"/api/lists|/screenings|/ask/"),
    ("Long searches", r"/api/runs"),
    ("Decisions and exports", r"/decisions|/export"),
    ("Watching", r"/api/(watch|inbox)"),
    ("Uploads and labels", r"/api/(uploads|labels)"),
    ("Stored results", r"/api/(drugs|document|names)"),
    ("The server", r""),
)
# What a call has for a required value, by name. Any other is written in capitals, to be filled in.
_SAMPLES: dict[str, Any] = {
    "name": "Lipitor",
    "drug": "Lipitor",
    "term": "hair loss",
    "effect": "hair loss",
    "effect_id": "hair-loss",
    "q": "hair",
    "texts": ["Lipitor gave me hiccups."],
    "entries": [1],
}
_TYPES = {"string": "text", "integer": "whole number", "boolean": "true or false", "binary": "file"}


@dataclass(frozen=True, slots=True)
class Value:
    """A parameter, or a field of a body."""

    name: str
    # "path", "query", "body" or "reply".
    place: str
    kind: str
    required: bool
    default: str | None
    description: str


@dataclass(frozen=True, slots=True)
class Route:
    method: str
    path: str
    description: str
    inputs: list[Value]
    takes_file: bool
    outputs: list[Value]
    # Each status with its meaning.
    replies: dict[str, str]
    call: str


class Reference:
    def __init__(self, schema: Schema, address: str, *, token: bool) -> None:
        """Calls go to the server at `address`, and with `token` they have an Authorization header."""
        self._schema = schema
        self._address = address.rstrip("/")
        self._token = token

    def topics(self) -> dict[str, list[Route]]:
        topics: dict[str, list[Route]] = {name: [] for name, _ in _TOPICS}
        for path, methods in self._schema["paths"].items():
            topic = next(name for name, pattern in _TOPICS if re.search(pattern, path))
            topics[topic] += (self._route(method.upper(), path, each) for method, each in methods.items())
        return topics

    def _route(self, method: str, path: str, operation: Schema) -> Route:
        parameters = [
            self._value(each["name"], each["in"], each["schema"] | each, required=each["required"])
            for each in operation.get("parameters", ())
        ]
        body = operation.get("requestBody", {})
        first_reply = next(iter(operation["responses"].values()))
        return Route(
            method=method,
            path=path,
            description=operation.get("description", ""),
            inputs=[*parameters, *self._fields(body, "body")],
            takes_file=_takes_file(operation),
            outputs=self._fields(first_reply, "reply"),
            replies={status: _meaning(reply) for status, reply in sorted(operation["responses"].items())},
            call=self._call(method, path, operation),
        )

    def _fields(self, message: Schema, place: str) -> list[Value]:
        """Of a body with several forms: the fields that all share, and then each form's own."""
        forms = [
            [
                self._value(name, place, field, required=name in form.get("required", ()))
                for name, field in form["properties"].items()
            ]
            for form in self._forms(message)
        ]
        shared = [field for form in forms[:1] for field in form if all(field in other for other in forms)]
        return [*shared, *(field for form in forms for field in form if field not in shared)]

    def _forms(self, message: Schema) -> Iterator[Schema]:
        schema = message.get("content", {}).get("application/json", {}).get("schema", {})
        return (form for form in self._choices(schema.get("items", schema)) if form.get("properties"))

    def _choices(self, schema: Schema) -> list[Schema]:
        """The schemas that a value may have, without null, and with references followed."""
        if "$ref" in schema:
            return [self._schema["components"]["schemas"][schema["$ref"].rpartition("/")[2]]]
        if several := schema.get("anyOf") or schema.get("oneOf"):
            return [each for one in several if one.get("type") != "null" for each in self._choices(one)]
        return [schema]

    def _value(self, name: str, place: str, schema: Schema, *, required: bool) -> Value:
        default = (
            None if schema.get("default") in (None, "", []) else json.dumps(schema["default"]).strip('"')
        )
        return Value(name, place, self._kind(schema), required, default, schema.get("description", ""))

    def _kind(self, schema: Schema) -> str:
        return " or ".join(dict.fromkeys(map(self._one_kind, self._choices(schema))))

    def _one_kind(self, schema: Schema) -> str:
        if allowed := _allowed(schema):
            return " | ".join(map(str, allowed))
        if schema.get("type") == "array":
            return f"list of {self._kind(schema['items'])}" if "items" in schema else "list"
        kind: str = schema.get("format") or schema.get("type", "any")
        return _TYPES.get(kind, kind)

    def _call(self, method: str, path: str, operation: Schema) -> str:
        """A curl command with a value for everything that is required."""
        needed = [each for each in operation.get("parameters", ()) if each["required"]]
        values = {each["name"]: self._sample(each["name"], each["schema"]) for each in needed}
        if _takes_file(operation):
            values["name"] = "FILE.xml" if "label" in path else "FILE.csv"
        address = self._address + path.format_map({name: quote(str(value)) for name, value in values.items()})
        query = urlencode({each["name"]: values[each["name"]] for each in needed if each["in"] == "query"})
        verb = "" if method == "GET" else f"-X {method} "
        lines = [f"curl {verb}{shlex.quote(f'{address}?{query}' if query else address)}"]
        if self._token and operation.get("security"):
            lines.append('-H "Authorization: Bearer $TOKEN"')
        if _takes_file(operation):
            lines.append(f"--data-binary @{values['name']}")
        if form := next(self._forms(operation.get("requestBody", {})), None):
            body = {name: self._sample(name, form["properties"][name]) for name in form.get("required", ())}
            lines += ["-H 'Content-Type: application/json'", f"-d {shlex.quote(json.dumps(body))}"]
        return " \\\n  ".join(lines)

    def _sample(self, name: str, schema: Schema) -> Any:
        allowed = _allowed(self._choices(schema)[0])
        return allowed[0] if allowed else _SAMPLES.get(name, name.upper())


def _meaning(reply: Schema) -> str:
    """FastAPI's own words stand where a route gives none."""
    words: str = reply["description"]
    return {"Successful Response": "It worked.", "Validation Error": "A value cannot be used."}.get(
        words, words
    )


def _allowed(schema: Schema) -> list[Any]:
    return [schema["const"]] if "const" in schema else list(schema.get("enum", ()))


def _takes_file(operation: Schema) -> bool:
    return "application/octet-stream" in operation.get("requestBody", {}).get("content", {})
