"""A harness that asks Tipstaff before each tool call, with nothing but an HTTP client.

It reads lines such as `deploy {"env": "prod"}`, which stand in for a model's tool calls.
$TIPSTAFF_URL is the listener, and $TIPSTAFF_TOKEN the agent's token. docs/http.md has the recipe.
"""

import json
import os
import sys
import urllib.error
import urllib.request
from typing import Any

# The listener is on loopback, so a proxy in the environment must not be given the token.
OPENER = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def post(token: str, route: str, **fields: Any) -> Any:
    request = urllib.request.Request(
        f"{os.environ['TIPSTAFF_URL']}/api/v1/{route}",
        json.dumps(fields).encode(),
        {"Authorization": f"Bearer {token}"},
    )
    with OPENER.open(request, timeout=90) as response:
        return json.load(response)


def authorize(session: str, **call: Any) -> Any:
    """The last word on a call, which may take as long as a person does."""
    ruling = post(session, "session/ask", **call)
    if ruling["outcome"] != "ask":
        return ruling

    print(ruling["explanation"], flush=True)
    while post(session, "session/wait", approval=ruling["approval"])["status"] == "pending":
        pass
    return post(session, "session/spend", approval=ruling["approval"], **call)


def use_tool(session: str, tool: str, arguments: Any) -> str:
    """What the model is to read."""
    ruling = authorize(session, tool=tool, arguments=arguments)
    if ruling["outcome"] != "allow":
        return str(ruling["explanation"])

    output = f"ran {tool}"  # The real tool goes here.
    post(session, "session/finish", attempt=ruling["attempt"])
    return str(post(session, "session/report", source=tool, text=output)["text"])


def main() -> None:
    session = post(os.environ["TIPSTAFF_TOKEN"], "agent/openSession")["token"]
    for line in filter(str.strip, sys.stdin):
        tool, _, arguments = line.strip().partition(" ")
        print(use_tool(session, tool, json.loads(arguments or "{}")), flush=True)
    post(session, "session/close")


if __name__ == "__main__":
    try:
        main()
    except urllib.error.HTTPError as refusal:
        sys.exit(f"refused: {json.load(refusal)['error']}")
    except OSError as error:
        sys.exit(f"refused, because Tipstaff cannot be reached: {error}")
