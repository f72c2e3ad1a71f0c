"""Keeps a `leap acquire` sampling for as long as this process wants it."""

from __future__ import annotations

import contextlib
import json
import os
import re
import subprocess
import tempfile
import threading
from pathlib import Path

import leap

from . import program

_VARIABLES = ("LEAP_CONTROL", "LEAP_CALIPERS", "LEAP_RESOLUTION_NS")
# leap's workload. That it starts shows that leap is sampling. It ends at a line of
# input, or fails at the end of input, which is how leap learns that we were killed.
# Ctrl-C is for the block to handle. leap stays in our process group all the same,
# so that it records a Ctrl-Z as a pause.
_STAND_IN = (
    "trap '' INT QUIT; printf '%s\\0' "
    + " ".join(f'"${name}"' for name in _VARIABLES)
    + "; read -r line"
)
# In run.json these would describe the stand-in, and pass for the block's own.
_FACTS = (
    "user_s",
    "system_s",
    "max_rss_kib",
    "read_bytes",
    "written_bytes",
    "minor_faults",
    "major_faults",
    "voluntary_switches",
    "involuntary_switches",
    "others_cpu_s",
)

# Those that are sampling, oldest first, and the environment from before them.
active: list[Sampler] = []
_earlier_environment: dict[str, str | None] = {}
_lock = threading.Lock()


def _export_newest() -> None:
    """Points the programs that we start at the newest sampler, if there is one."""
    variables = active[-1].variables if active else _earlier_environment
    for name, value in variables.items():
        if value:
            os.environ[name] = value
        else:
            os.environ.pop(name, None)


def _replace(path: Path, content: bytes) -> None:
    draft = path.with_name(f"{path.name}~")
    draft.write_bytes(content)
    draft.replace(path)


class Sampler:
    """From its making until `stop()`, samples and calipers go into `folder`."""

    def __init__(self, folder: Path, options: list[str]) -> None:
        if not hasattr(leap, "_controls"):
            raise program.LeapError(
                f"{leap.__file__} hides the installed module, and can only make "
                "calipers; remove it, or take its folder off PYTHONPATH"
            )
        self.folder = folder
        command = [program.find(), "acquire", f"--output={folder}", *options]
        # Nobody would empty a pipe while the block runs.
        self._said = tempfile.TemporaryFile()  # noqa: SIM115
        # The resolution of an enclosing run must not pass for the user's choice.
        environment = dict(os.environ)
        if leap._controls:
            environment.pop("LEAP_RESOLUTION_NS", None)
        self._process = subprocess.Popen(
            [*command, "--", "/bin/sh", "-c", _STAND_IN, "leap.measure"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._said,
            bufsize=0,
            env=environment,
        )
        try:
            values = self._await_stand_in()
        except BaseException:
            self._process.terminate()
            self._finish()
            raise
        if not values:
            raise program.failure(self._finish(), self._process.returncode)
        self.control = values[0]
        self.variables: dict[str, str | None] = dict(
            zip(_VARIABLES, values), LEAP_BLOCK_CONTROL=self.control
        )
        with _lock:
            if not active:
                _earlier_environment.update(
                    {name: os.environ.get(name) for name in self.variables}
                )
            active.append(self)
            leap._block_controls.add(self.control)
            leap._controls.append(self.control)
            _export_newest()

    def _await_stand_in(self) -> list[str]:
        """Returns the values of _VARIABLES, or nothing if leap has ended."""
        assert self._process.stdout
        told = b""
        while told.count(b"\0") < len(_VARIABLES):
            more = self._process.stdout.read(4096)
            if not more:
                return []
            told += more
        return os.fsdecode(told).split("\0")

    def _finish(self, last_input: bytes = b"") -> bytes:
        """Ends the stand-in and waits for leap. Returns what leap has said."""
        with self._said:
            self._process.communicate(last_input)
            self._said.seek(0)
            return self._said.read()

    def stop(self, failed: bool) -> list[str]:
        """Completes the run. Returns leap's warnings, or raises LeapError."""
        with _lock:
            active.remove(self)
            leap._controls.remove(self.control)
            _export_newest()
        said = self._finish(b"\n")
        with contextlib.suppress(FileNotFoundError):
            self._drop_facts()
            if failed:
                self._drop_command()
        if self._process.returncode:
            raise program.failure(said, self._process.returncode)
        return program.warnings_in(said)

    def _drop_facts(self) -> None:
        path = self.folder / "run.json"
        info = json.loads(path.read_text("utf-8", "surrogateescape"))
        for entry in info.get("runs", ()):
            entry.update(dict.fromkeys(_FACTS))
        text = json.dumps(info, indent="\t", ensure_ascii=False) + "\n"
        _replace(path, text.encode("utf-8", "surrogateescape"))

    def _drop_command(self) -> None:
        """Keeps the stand-in from counting as a workload that succeeded.

        To flag it instead would also flag each caliper that ended well.
        """
        path = self.folder / "Energy_Caliper_Control_File"
        lines = re.sub(
            rb'(?m)^(?="/bin/sh -c .*, @command, )', b"# ", path.read_bytes()
        )
        _replace(path, lines + b"# edited\n")


def _let_go_in_child() -> None:
    """A child that kept the stand-in's input would keep leap alive after us."""
    global _lock
    _lock = threading.Lock()
    for sampler in active:
        assert sampler._process.stdin
        sampler._process.stdin.close()
    active.clear()


os.register_at_fork(after_in_child=_let_go_in_child)
