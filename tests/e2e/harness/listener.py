"""A client of the HTTP listener that holds every exchange against docs/openapi.yaml."""

import functools
import http.client
import json
import re
from dataclasses import dataclass
from urllib.parse import urlencode

import jsonschema
import yaml

from harness import REPOSITORY
from harness.waiting import PATIENCE

PRAX = '[http.prax]\nagent = "prax"\n'


@functools.cache
def description():
    return yaml.safe_load((REPOSITORY / "docs/openapi.yaml").read_text())


def resolved(node):
    while "$ref" in node:
        node = functools.reduce(dict.get, node["$ref"].split("/")[1:], description())
    return node


def operations():
    """(method, path, operation) for all that is described."""
    return [
        (method.upper(), path, operation)
        for path, methods in description()["paths"].items()
        for method, operation in methods.items()
    ]


def validate(value, schema):
    whole = schema | {"components": description()["components"]}
    jsonschema.Draft202012Validator(whole).validate(value)


@dataclass
class Reply:
    status: int
    headers: http.client.HTTPMessage
    body: bytes

    @property
    def json(self):
        return json.loads(self.body)


class Listener:
    """`listener("POST", path, token, body)` gives the Reply, and `ok` the JSON of a 200."""

    def __init__(self, tipstaff):
        self.tipstaff = tipstaff
        self.find()

    def find(self):
        """Starts the daemon if none runs, and looks up its port."""
        self.tipstaff("agent", "list")
        self.port = self.tipstaff.json("status")["httpPort"]

    def connect(self):
        return http.client.HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE)

    def __call__(self, method, path, /, token=None, body=None, headers=None, **query):
        headers = dict(headers or {})
        if token is not None and path.startswith("/api/external/"):
            headers["X-API-Key"] = token
        elif token is not None:
            headers["Authorization"] = f"Bearer {token}"

        connection = self.connect()
        sent = json.dumps(body).encode() if isinstance(body, dict) else body
        connection.request(method, f"{path}?{urlencode(query)}" if query else path, sent, headers)
        response = connection.getresponse()
        reply = Reply(response.status, response.headers, response.read())
        connection.close()

        _hold_to_description(method, path.partition("?")[0], body, reply)
        return reply

    def ok(self, *arguments, **options):
        reply = self(*arguments, **options)
        assert reply.status == 200, reply
        return reply.json

    def own(self, token, route, /, **fields):
        return self.ok("POST", f"/api/v1/{route}", token, fields)


def _hold_to_description(method, path, body, reply):
    def fits(template):
        return re.fullmatch(template.replace("{id}", "[^/]+").replace("{path}", ".+"), path)

    template = next(filter(fits, description()["paths"]), None)
    if template is None or reply.status in (405, 413):
        assert reply.status in (404, 405, 413), f"{path} is not described"
        return
    if template.endswith("{path}") or b"need [http.prax]" in reply.body:
        return

    operation = description()["paths"][template][method.lower()]
    if reply.status == 200 and isinstance(body, dict):
        validate(body, operation["requestBody"]["content"]["application/json"]["schema"])

    responses = operation["responses"]
    assert reply.status != 200 or "200" in responses
    response = resolved(responses.get(str(reply.status)) or responses["default"])
    content = response["content"][reply.headers["Content-Type"]]
    if "schema" in content:
        validate(reply.json, content["schema"])
