"""The console's calls without a browser, so that any header can be left out or changed."""

import hmac
import json
import re
from dataclasses import dataclass
from email.message import Message
from http.client import HTTPConnection
from urllib.parse import urlsplit

from harness import PATIENCE, REPOSITORY

SOURCES = REPOSITORY / "adapters" / "console"
# From the source, so that a new route is tested without anybody remembering to.
ROUTES = sorted(
    {
        name
        for file in SOURCES.glob("*.cpp")
        for name in re.findall(r'"/api/(\w+)"', file.read_text())
    }
)
OPEN_ROUTES = ("hello", "login")
PRIVATE_ROUTES = [route for route in ROUTES if route not in OPEN_ROUTES]


@dataclass
class Reply:
    status: int
    headers: Message
    text: str

    @property
    def json(self):
        return json.loads(self.text)


def code_of(link):
    return link.partition("#login=")[2]


class ConsoleClient:
    def __init__(self, url, headers=None):
        self.port = urlsplit(url).port
        self.address = f"127.0.0.1:{self.port}"
        self.headers = {"Host": self.address, "Origin": f"http://{self.address}"} | (headers or {})
        self.key = None

    @classmethod
    def logged_in(cls, tipstaff):
        link = tipstaff.json("console")["url"]
        client = cls(link)
        assert client.log_in(code=code_of(link)).status == 200
        return client

    def request(self, method, path, body=None, headers=None):
        """In `headers`, None leaves one out and a list repeats it."""
        connection = HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE)
        connection.putrequest(method, path, skip_host=True)
        fields = self.headers | {"Content-Length": len(body or "")} | (headers or {})
        for name, values in fields.items():
            for value in values if isinstance(values, list) else [values]:
                if value is not None:
                    connection.putheader(name, value)
        connection.endheaders(body)

        response = connection.getresponse()
        reply = Reply(response.status, response.headers, response.read().decode())
        connection.close()
        return reply

    def call(self, route, headers=None, **parameters):
        return self.request("POST", f"/api/{route}", json.dumps(parameters).encode(), headers)

    def token(self, origin=None):
        message = f"{origin or self.headers['Origin']} {self.call('hello').json['boot']}"
        return hmac.new(self.key.encode(), message.encode(), "sha256").hexdigest()

    def log_in(self, **proof):
        reply = self.call("login", **proof)
        if reply.status == 200:
            self.key = reply.json["key"]
            self.headers["Cookie"] = reply.headers["Set-Cookie"].partition(";")[0]
            self.headers["X-Tipstaff-Token"] = self.token()
        return reply
