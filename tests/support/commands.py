"""Running commands in this process, and the files that they read and write."""

import json

from typer.testing import CliRunner

from gaugeblock_service.cli.app import app


def gaugeblock(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), env={"COLUMNS": "200"}, catch_exceptions=False)


def words(text):
    return " ".join(text.split())


def write_rows(path, rows):
    path.write_text("".join(f"{row if isinstance(row, str) else json.dumps(row)}\n" for row in rows))
    return path


def load_rows(path):
    return [json.loads(line) for line in path.read_bytes().splitlines()]
