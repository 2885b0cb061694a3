"""A secret, and a policy that gives it, for the tests of the vault and of scrubbing."""

import json

# With the signs that URLs, JSON and base64 each treat in their own way.
VALUE = 'sk-live+7Qm/zX=9"f~~~?Kd'


def set_secret(tipstaff, *flags, name="TOKEN", host="api.test", value=VALUE):
    return tipstaff("secret", "set", name, "--host", host, *flags, input=value + "\n")


def giving(tipstaff, *origins, secrets=("TOKEN",), **options):
    """A policy that allows the origins and gives the secrets."""
    extra = f"[sandbox]\nsecrets = {json.dumps(list(secrets))}\n"
    return tipstaff.policy(*origins, extra=extra, **{"default": "allow"} | options)


def placeholder(tipstaff, name="TOKEN"):
    return next(one for one in tipstaff.json("secret", "list") if one["name"] == name)[
        "placeholder"
    ]


def bearer(url, *flags):
    """A shell command that sends the placeholder."""
    return f'curl -sS -H "Authorization: Bearer $TOKEN" {" ".join(flags)} "{url}"'
