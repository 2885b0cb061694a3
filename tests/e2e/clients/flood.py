"""Sends many calls at once with pycapnp, and prints how often each answer came, as JSON.

usage: flood.py SCHEMA PORT KIND COUNT SIZE, with an agent's token in $TIPSTAFF_TOKEN
"""

import asyncio
import collections
import json
import os
import sys
from pathlib import Path

import capnp
import large_calls


async def log_in(api, port):
    stream = await capnp.AsyncIoStream.create_connection(host="127.0.0.1", port=int(port))
    connection = capnp.TwoPartyClient(stream)
    door = connection.bootstrap().cast_as(api.Door)
    return connection, await door.login(os.environ["TIPSTAFF_TOKEN"])


def words_for(results):
    if results._has("refusal"):
        return results.refusal.message
    if "ruling" in results.schema.fieldnames:
        return f"{results.ruling.verdict.outcome} {results.ruling.explanation}".strip()[:300]
    return "done"


async def outcome(call):
    try:
        return words_for(await call)
    except capnp.KjException as fault:
        return f"fault: {fault.description}"


async def main(schema, port, kind, count, size):
    api = capnp.load(schema, imports=[str(Path(capnp.__file__).parents[1]), "/usr/include"])
    count, size = int(count), int(size)
    if kind == "login":
        logins = [await log_in(api, port) for _ in range(count)]
        return [words_for(results) for _, results in logins]

    _connection, login = await log_in(api, port)
    session = (await login.agent.openSession()).session
    if kind == "hold":
        held = [await session.plugins() for _ in range(count)]
        return [words_for(results) for results in held]

    files = (await session.files("")).files if kind in ("read", "write") else None
    numbers = "1234567," * (size // 8)
    make = {
        "ask": lambda n: session.ask({"tool": "look", "arguments": f"[{numbers}{n}]"}),
        "question": lambda n: session.ask({"tool": "deploy", "arguments": f"[{n}]"}),
        "nested": lambda n: session.ask({"tool": "look", "arguments": "[" * size + "]" * size}),
        "report": lambda n: session.report("a page", "word " * (size // 5)),
        "screen": lambda n: session.screen("word " * (size // 5)),
        "read": lambda n: files.use({"read": {"path": "large"}}),
        "write": lambda n: files.use({"write": {"path": "large", "content": b"x" * size}}),
    }[kind]
    print("sending", file=sys.stderr, flush=True)
    return await asyncio.gather(*[outcome(make(number)) for number in range(count)])


print(json.dumps(collections.Counter(large_calls.run(main(*sys.argv[1:])))))
