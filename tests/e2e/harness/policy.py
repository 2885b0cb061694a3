"""Policies that make the tests' loopback origins reachable under their names."""

import json


def rule(host, action, **keys):
    """One [[network.rule]]. `host` is a pattern or an Origin."""
    return _table("[[network.rule]]", host=getattr(host, "host", host), action=action, **keys)


def policy_text(*origins, rules=(), default="ask", extra="", top="", **network):
    """`network` adds keys to [network]. `top` is TOML to put first, and `extra` to put last."""
    keys = {"default": default}
    if origins:
        keys["allow_private"] = [f"127.0.0.1:{origin.port}" for origin in origins]
    if authorities := {str(origin.authority.certificate) for origin in origins if origin.authority}:
        keys["upstream_ca"] = sorted(authorities)

    names = {json.dumps(origin.host): "127.0.0.1" for origin in origins}
    tables = [_table("[network]", **keys | network), _table("[network.hosts]", **names), *rules]
    return "\n".join(filter(None, [top, *tables, extra]))


def _table(header, **keys):
    return f"{header}\n" + "".join(f"{key} = {json.dumps(value)}\n" for key, value in keys.items())
