"""Asks, waits and spends with pycapnp, knowing nothing of Tipstaff but its schema.

usage: ask.py SCHEMA PORT TOOL ARGUMENTS, with the token in $TIPSTAFF_TOKEN
"""

import asyncio
import os
import sys
from pathlib import Path

import capnp


async def answered(call):
    results = await call
    if results._has("refusal"):
        sys.exit(f"refused: {results.refusal.message}")
    return results


async def main(schema, port, tool, arguments):
    api = capnp.load(schema, imports=[str(Path(capnp.__file__).parents[1]), "/usr/include"])
    stream = await capnp.AsyncIoStream.create_connection(host="127.0.0.1", port=int(port))
    connection = capnp.TwoPartyClient(stream)
    door = connection.bootstrap().cast_as(api.Door)

    agent = (await answered(door.login(os.environ["TIPSTAFF_TOKEN"]))).agent
    session = (await answered(agent.openSession())).session

    call = {"tool": tool, "arguments": arguments}
    verdict = (await answered(session.ask(call))).ruling.verdict
    print("ask:", verdict.outcome, flush=True)

    status = "pending"
    while status == "pending":
        status = (await answered(session.wait(verdict.approval, 50))).progress.status
        print("wait:", status, flush=True)

    for _ in range(2):
        spent = (await answered(session.spend(verdict.approval, call))).ruling.verdict
        print("spend:", spent.outcome, spent.reason, flush=True)


asyncio.run(capnp.run(main(*sys.argv[1:])))
