"""Runs the leap program, and turns its messages into warnings and exceptions."""

from __future__ import annotations

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import warnings
from collections.abc import Iterable, Iterator
from typing import IO, Any, Union

AnyPath = Union[str, "os.PathLike[str]"]
Rows = list[dict[str, Any]]

_BATCH_BYTES = 1 << 18


class LeapError(Exception):
    """leap failed, or has no such figure."""


class LeapWarning(UserWarning):
    """Something weakens a figure."""


def find() -> str:
    path = shutil.which("leap")
    if not path:
        raise LeapError(
            "the program `leap` is not on the PATH, and pip does not install it; "
            "install it with `make install` or from its Debian package, or add "
            "its build/bin to PATH"
        )
    return os.path.abspath(path)


def options(**values: object) -> list[str]:
    """Gives `--name=value` for each value that is not None."""
    return [
        f"--{name.replace('_', '-')}="
        f"{os.fspath(value) if isinstance(value, os.PathLike) else value}"
        for name, value in values.items()
        if value is not None
    ]


def warnings_in(said: bytes) -> list[str]:
    return re.findall(r"(?m)^leap: warning: (.*)", said.decode(errors="replace"))


def failure(said: bytes, status: int) -> LeapError:
    """The exception for a leap that ended with `status`, and `said` this."""
    errors = re.findall(r"(?m)^leap: error: (.*)", said.decode(errors="replace"))
    ending = f"signal {-status}" if status < 0 else f"status {status}"
    lines = errors or [f"leap ended with {ending}"]
    lines += [f"warning: {warning}" for warning in warnings_in(said)]
    # A remedy names the option as a caller in Python gives it.
    return LeapError(re.sub(r"--rate (?=[0-9])", "rate=", "\n".join(lines)))


def warn(messages: Iterable[str]) -> None:
    """Gives each message once, as from the line that called this package."""
    level = 1
    while sys._getframe(level - 1).f_globals.get("__package__") == __package__:
        level += 1
    for message in dict.fromkeys(messages):
        warnings.warn(message, LeapWarning, stacklevel=level)


def call(
    arguments: list[str], warned: list[str], out: IO[bytes] | None = None
) -> bytes:
    """Returns leap's output, unless it goes to `out`. Adds to `warned`."""
    done = subprocess.run(
        [find(), *arguments],
        stdin=subprocess.DEVNULL,
        stdout=out or subprocess.PIPE,
        stderr=subprocess.PIPE,
    )
    if done.returncode:
        raise failure(done.stderr, done.returncode)
    warned += warnings_in(done.stderr)
    return done.stdout


def report(arguments: list[str], warned: list[str]) -> Iterator[Rows]:
    """Yields a table of `leap report` in batches, since its rows take much memory.

    It is read as JSON, since TSV does not tell the text NA from a missing value.
    """
    with tempfile.TemporaryFile() as table:
        call(["report", "--format=json", *arguments], warned, table)
        table.seek(0)
        table.readline()  # the array's "[", after which each row has a line
        while lines := table.read(_BATCH_BYTES) + table.readline():
            if text := lines.decode(errors="replace").rstrip(",]\n"):
                yield json.loads(f"[{text}]")
