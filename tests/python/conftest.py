"""What the tests of the Python package share. tests/cli/python.bats runs them."""

import csv
import io
import subprocess

import pytest


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def cli():
    """Runs leap, and gives its TSV or CSV as a list of rows of text."""

    def rows(*arguments):
        command = ["leap", *map(str, arguments)]
        text = subprocess.run(command, check=True, capture_output=True).stdout.decode()
        delimiter = "," if arguments[0] == "export" else "\t"
        return list(csv.DictReader(io.StringIO(text, newline=""), delimiter=delimiter))

    return rows
