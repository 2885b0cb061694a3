"""Playwright's JavaScript API, from Python: `page.getByRole("button", name="Deny").click()`."""

import json
import shutil
import subprocess
from pathlib import Path


class Remote:
    """An object in driver.mjs. Keyword arguments become its last, and a property is called too."""

    def __init__(self, driver, number):
        self._driver = driver
        self._number = number

    def __getattr__(self, name):
        def call(*parameters, **options):
            parameters = [*parameters, options] if options else parameters
            print(
                json.dumps({"object": self._number, "name": name, "parameters": parameters}),
                file=self._driver.stdin,
                flush=True,
            )
            reply = json.loads(self._driver.stdout.readline() or '{"error": "the driver ended"}')
            assert "error" not in reply, reply["error"]
            return Remote(self._driver, reply["object"]) if "object" in reply else reply["value"]

        return call


def start_driver():
    chromium = shutil.which("chromium")
    assert chromium, "no chromium on PATH: run tools/test"
    return subprocess.Popen(
        ["node", Path(__file__).with_name("driver.mjs"), chromium],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        encoding="utf-8",
    )
