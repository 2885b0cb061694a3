#!/usr/bin/env python3
"""Measures the cost of a verdict under 50,000 rules, against its cost under 10."""

import sys

from measuring import Report, call, option_parser


def main() -> int:
    options = option_parser(__doc__).parse_args()
    report = Report(options.json)
    for line in call(options.programs / "bench-verdicts").splitlines()[1:]:
        shape, few, _, many, _, _ = line.split()
        name = f"rules that differ by {shape}"
        report.figure(f"{name}: 10", float(few), "ns")
        report.figure(f"{name}: 50,000", float(many), "ns")
        report.at_most(2, f"{name}: 50,000 against 10", float(many) / float(few))
    return report.status


if __name__ == "__main__":
    sys.exit(main())
