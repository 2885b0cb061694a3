"""An MCP server that does as it is told, for what no well-behaved server would do.

It lists tools.json, a tool to a page if `paged` exists, and notes each line in received.txt. A call
gets the result in its arguments, after the raw lines under "first". If list.json exists, it is the
whole answer to tools/list.
"""

import json
import os
import sys
from pathlib import Path


def result_of(method, params):
    if method == "initialize":
        about = {"capabilities": {"tools": {}}, "serverInfo": {"name": "scripted", "version": "1"}}
        return about | {"protocolVersion": params["protocolVersion"]}
    if method == "tools/list":
        tools = json.loads(Path("tools.json").read_text())
        if not Path("paged").exists():
            return {"tools": tools}
        at = int(params.get("cursor", 0))
        more = {"nextCursor": str(at + 1)} if at + 1 < len(tools) else {}
        return {"tools": tools[at : at + 1]} | more

    order = params.get("arguments", {})
    for line in order.get("first", []):
        print(line, flush=True)
    if "exit" in order:
        sys.exit(order["exit"])
    text = os.environ.get(order.get("variable", ""), "done")
    return order.get("result", {"content": [{"type": "text", "text": text}]})


for line in sys.stdin:
    with open("received.txt", "a") as received:
        received.write(line)
    request = json.loads(line)
    if request.get("method") == "server/discover":
        error = {"code": -32601, "message": "no such method"}
        print(json.dumps({"jsonrpc": "2.0", "id": request["id"], "error": error}), flush=True)
    elif request.get("method") == "tools/list" and Path("list.json").exists():
        answer = json.loads(Path("list.json").read_text())
        print(json.dumps({"jsonrpc": "2.0", "id": request["id"]} | answer), flush=True)
    elif "id" in request and "method" in request:
        result = result_of(request["method"], request.get("params", {}))
        if result is not None:
            print(json.dumps({"jsonrpc": "2.0", "id": request["id"], "result": result}), flush=True)
