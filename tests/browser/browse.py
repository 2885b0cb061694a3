"""Calls a new session's Browser capability with pycapnp: [METHOD, ARGUMENT...] on each line.

usage: browse.py SCHEMA PORT, with an agent's token in $TIPSTAFF_TOKEN
"""

import asyncio
import json
import os
import sys
from pathlib import Path

import capnp


async def main(schema, port):
    api = capnp.load(schema, imports=[str(Path(capnp.__file__).parents[1]), "/usr/include"])
    stream = await capnp.AsyncIoStream.create_connection(host="127.0.0.1", port=int(port))
    connection = capnp.TwoPartyClient(stream)
    door = connection.bootstrap().cast_as(api.Door)

    agent = (await door.login(os.environ["TIPSTAFF_TOKEN"])).agent
    session = (await agent.openSession()).session
    browser = (await session.browser()).browser

    for line in sys.stdin:
        method, *arguments = json.loads(line)
        results = await getattr(browser, method)(*arguments)
        print(json.dumps(results.to_dict(), default=bytes.hex), flush=True)


asyncio.run(capnp.run(main(*sys.argv[1:])))
