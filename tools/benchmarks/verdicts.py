#!/usr/bin/env python3
"""Measures tool verdicts a second over Cap'n Proto, against an empty call."""

import functools
import sys
from statistics import median

import calling
from measuring import Report, daemon, interleave, option_parser, ratio

IN_FLIGHT = (32, 1)
SECONDS = 0.4


def main() -> int:
    options = option_parser(__doc__, rounds=7).parse_args()
    report = Report(options.json)
    with (
        daemon(options.programs) as usual,
        daemon(options.programs, 'durability = "strict"\n') as strict,
    ):
        daemons = {"verdicts": usual, "strict verdicts": strict}
        tokens = {name: one.add_agent("bench", calling.POLICY) for name, one in daemons.items()}

        for in_flight in IN_FLIGHT:
            contestants = {
                name: functools.partial(
                    calling.rates, one, tokens[name], in_flight, SECONDS, "empty", "ask"
                )
                for name, one in daemons.items()
            }
            for name, pairs in interleave(contestants, options.rounds).items():
                empty, asked = zip(*pairs, strict=True)
                row = f"{in_flight} in flight: {name}"
                if daemons[name] is usual:
                    report.figure(f"{in_flight} in flight: empty calls", median(empty), "a second")
                report.figure(row, median(asked), "a second")
                if daemons[name] is usual:
                    report.at_least(1 / 3, f"{row} against empty calls", ratio(asked, empty))
                else:
                    report.figure(f"{row} against empty calls", ratio(asked, empty), "times")
    return report.status


if __name__ == "__main__":
    sys.exit(main())
