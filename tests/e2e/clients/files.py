"""Uses the file tools with pycapnp: a request on each line of its input, and a reply to each.

usage: files.py SCHEMA PORT MOUNT, with an agent's token in $TIPSTAFF_TOKEN. Lines are Python
literals. The mount "sandbox" stands for the scratch folder of a new sandbox.
"""

import ast
import os
import sys
from pathlib import Path

import capnp
import large_calls


def refusal_in(results):
    if results._has("refusal"):
        return {"refused": str(results.refusal.code), "message": results.refusal.message}


async def main(schema, port, mount):
    api = capnp.load(schema, imports=[str(Path(capnp.__file__).parents[1]), "/usr/include"])
    stream = await capnp.AsyncIoStream.create_connection(host="127.0.0.1", port=int(port))
    connection = capnp.TwoPartyClient(stream)
    agent = (
        await connection.bootstrap().cast_as(api.Door).login(os.environ["TIPSTAFF_TOKEN"])
    ).agent
    session = (await agent.openSession()).session

    if mount == "sandbox":
        sandbox = (await session.openSandbox()).sandbox
        opened = await sandbox.files("/workspace/scratch")
    else:
        opened = await session.files(mount)

    for line in sys.stdin:
        reply = refusal_in(opened)
        if not reply:
            results = await opened.files.use(ast.literal_eval(line))
            reply = refusal_in(results) or results.result.to_dict(verbose=True)
        state = (await session.describe()).state
        reply["taint"] = state.taint.cause if state._has("taint") else None
        print(repr(reply), flush=True)


large_calls.run(main(*sys.argv[1:]))
