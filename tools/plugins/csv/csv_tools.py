"""A Tipstaff plugin. The tool's name is its argument, and the tool's arguments are its input."""

import csv
import json
import re
import sqlite3
import sys
from pathlib import Path
from typing import Any

WORKSPACE = Path("/workspace")
MOST_ROWS = 1000

# A leading zero marks a code, such as a postal one, and so does a length that no integer holds.
INTEGER = re.compile(r"-?(0|[1-9]\d{0,17})")
REAL = re.compile(INTEGER.pattern + r"(\.\d+)?([eE][-+]?\d+)?")


def read_rows(path: str) -> list[list[str]]:
    with (WORKSPACE / path).open(newline="", encoding="utf-8-sig") as file:
        delimiter = max(",;\t", key=file.readline().count)
        file.seek(0)
        return [row for row in csv.reader(file, delimiter=delimiter, strict=True) if any(row)]


def type_of(values: list[str]) -> str:
    filled = [value for value in values if value]
    for name, pattern in (("INTEGER", INTEGER), ("REAL", REAL)):
        if filled and all(map(pattern.fullmatch, filled)):
            return name
    return "TEXT"


def load(path: str) -> sqlite3.Connection:
    table = read_rows(path)
    if not table:
        raise ValueError(f"{path} is empty")
    header, *rows = table
    for number, row in enumerate(rows, 1):
        if len(row) != len(header):
            raise ValueError(f"row {number} has {len(row)} fields, and the header {len(header)}")

    columns = [
        '"{}" {}'.format(name.replace('"', '""'), type_of([row[at] for row in rows]))
        for at, name in enumerate(header)
    ]
    database = sqlite3.connect(":memory:")
    database.execute(f"CREATE TABLE data ({', '.join(columns)})")
    database.executemany(
        f"INSERT INTO data VALUES ({', '.join('?' * len(header))})",
        ([value or None for value in row] for row in rows),
    )
    return database


def describe(path: str) -> dict[str, Any]:
    database = load(path)
    return {
        "columns": dict(database.execute("SELECT name, type FROM pragma_table_info('data')")),
        "rows": database.execute("SELECT count(*) FROM data").fetchone()[0],
    }


def query(path: str, sql: str) -> dict[str, Any]:
    database = load(path)
    database.execute("PRAGMA query_only = true")
    cursor = database.execute(sql)
    rows = cursor.fetchmany(MOST_ROWS + 1)
    return {
        "columns": [column[0] for column in cursor.description or ()],
        "rows": rows[:MOST_ROWS],
        "more": len(rows) > MOST_ROWS,
    }


def main() -> None:
    tools: dict[str, Any] = {"describe": describe, "query": query}
    try:
        print(json.dumps(tools[sys.argv[1]](**json.load(sys.stdin)), ensure_ascii=False))
    except (OSError, TypeError, ValueError, csv.Error, sqlite3.Error) as problem:
        sys.exit(str(problem))


if __name__ == "__main__":
    main()
