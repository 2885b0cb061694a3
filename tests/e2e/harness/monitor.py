"""A scraper of the daemon's metrics, with Prometheus's own parser."""

import http.client
import socket

from prometheus_client.parser import text_string_to_metric_families

from harness.waiting import PATIENCE, wait_for


class Monitor:
    def __init__(self, tipstaff, settings=""):
        with socket.create_server(("127.0.0.1", 0)) as reserved:
            self.port = reserved.getsockname()[1]
        tipstaff.settings(f"[ports]\nmetrics = {self.port}\n{settings}")
        self.token = tipstaff.json("token", "auditor", "prometheus")["token"]

    def get(self, path, token=None, method="GET"):
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE)
        connection.request(
            method, path, headers={"Authorization": f"Bearer {token}"} if token else {}
        )
        response = connection.getresponse()
        answer = response.status, response.read().decode()
        connection.close()
        return answer

    def text(self):
        status, text = self.get("/metrics", self.token)
        assert status == 200, text
        return text

    def scrape(self):
        """By names such as "sessions" and "verdicts_total allow"."""
        return {
            " ".join([sample.name.removeprefix("tipstaff_"), *sample.labels.values()]): sample.value
            for family in text_string_to_metric_families(self.text())
            for sample in family.samples
        }

    def wait_for(self, wanted):
        wait_for(lambda: wanted.items() <= self.scrape().items(), lambda: (wanted, self.scrape()))
