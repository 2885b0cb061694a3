"""Storing site credentials. tests/browser has the logins themselves."""

import json

import pytest

PASSWORD = "c0rrect horse&battery"


def store(tipstaff, *arguments, **options):
    return tipstaff("credential", "set", *arguments, input=PASSWORD + "\n", **options)


def test_a_credential_is_listed_and_removed_without_its_password(tipstaff):
    store(tipstaff, "https://Shop.test/login", "--user", "ada", "--alias", "sso.test")
    store(tipstaff, "shop.test", "--user", "ada")
    store(tipstaff, "shop.test", "--user", "bob")

    assert tipstaff.json("credential", "list") == [
        {"site": "shop.test", "username": "ada", "aliases": ["sso.test"]},
        {"site": "shop.test", "username": "bob", "aliases": []},
    ]
    assert tipstaff.json("secret", "list") == []
    assert "horse" not in tipstaff("credential", "list").stdout + json.dumps(tipstaff.log())

    assert "--user" in tipstaff("credential", "rm", "shop.test", status=1).stderr
    tipstaff("credential", "rm", "shop.test", "--user", "ada")
    tipstaff("credential", "rm", "shop.test")
    assert tipstaff.json("credential", "list") == []
    assert list((tipstaff.home / "vault").iterdir()) == []


@pytest.mark.parametrize(
    "arguments, cause",
    [
        ("github.io --user ada", "public suffix"),
        ("shop.test --user ada --alias co.uk", "public suffix"),
        ("*.shop.test --user ada", "give the domain"),
        ("http://shop.test --user ada", "HTTPS"),
        ("shop.test horse --user ada", "standard input"),
    ],
)
def test_a_bad_credential_is_refused_with_its_cause(tipstaff, arguments, cause):
    refused = store(tipstaff, *arguments.split(), status=1)

    assert cause in refused.stderr
    assert "horse" not in refused.stderr
