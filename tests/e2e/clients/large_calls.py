"""An event loop on which pycapnp can send large calls.

pycapnp 2.0.0 frees a message once asyncio would take more, and from Python 3.12 asyncio keeps no
copy of what is still unsent. So this loop takes more only when nothing is left.
"""

import asyncio

import capnp


class DrainingLoop(asyncio.SelectorEventLoop):
    async def create_connection(self, *arguments, **options):
        transport, protocol = await super().create_connection(*arguments, **options)
        transport.set_write_buffer_limits(high=0)
        return transport, protocol


def run(main):
    with asyncio.Runner(loop_factory=DrainingLoop) as runner:
        return runner.run(capnp.run(main))
