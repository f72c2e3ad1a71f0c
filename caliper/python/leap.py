"""Energy calipers for workloads that leap measures.

    with leap.caliper("load", work=len(rows)):
        load(rows)

    @leap.caliper("step")
    def step(): ...

    for _ in leap.loop("lookup"):
        table[key]

Outside leap they record nothing. This file works by itself. With the package
`_leap` beside it, or installed by pip, it also has `load` and `measure`.
"""

from __future__ import annotations

import atexit
import functools
import importlib.util
import inspect
import itertools
import math
import os
import threading
import time
from collections.abc import Generator, Iterator
from typing import TYPE_CHECKING, Any, Callable, TypeVar, cast

if TYPE_CHECKING:
    from _leap.measurement import Measurement as Measurement
    from _leap.measurement import measure as measure
    from _leap.program import LeapError as LeapError
    from _leap.program import LeapWarning as LeapWarning
    from _leap.run import Run as Run
    from _leap.run import load as load

__all__ = ["Caliper", "caliper", "loop"]

# These are imported at their first use, so that calipers need none of it.
_MODULE_OF = {
    "Measurement": "measurement",
    "measure": "measurement",
    "LeapError": "program",
    "LeapWarning": "program",
    "Run": "run",
    "load": "run",
}

_Function = TypeVar("_Function", bound=Callable[..., Any])

# Each caliper goes to all of these files, and leap.measure() adds to them.
_controls = [path for path in [os.environ.get("LEAP_CONTROL")] if path]
# Those that leap.measure() has made, here or in a parent.
_block_controls = {os.environ.get("LEAP_BLOCK_CONTROL")}
# The limit on a tag, and on a description. It keeps a line under PIPE_BUF, so
# that lines which several processes write to the pipe do not mix.
_LONGEST_TEXT_BYTES = 1000
# libleap's loop has the same numbers, and caliper/loop.c gives their reasons.
_RESOLUTIONS = 20
_SHORTEST_BATCH_NS = 100_000_000
_UNKNOWN_SENSOR_BATCH_NS = 1_000_000_000
_UNMEASURED_BATCH_NS = 10_000_000
_LONGEST_RESOLUTION_NS = 3_600_000_000_000
_STRIDES = 32

_open_calipers: set[Caliper] = set()


def __dir__() -> list[str]:
    return [*globals(), *(_MODULE_OF if importlib.util.find_spec("_leap") else ())]


# Hidden from type checkers, which would take any misspelt name for one of these.
if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        if name not in _MODULE_OF:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        if not importlib.util.find_spec("_leap"):
            raise ImportError(
                f"{__file__} alone has only calipers; for leap.{name}, install "
                "leap's source folder with pip, or put PREFIX/share/leap/python "
                "on PYTHONPATH"
            )
        return getattr(importlib.import_module(f"_leap.{_MODULE_OF[name]}"), name)


def _open_control(path: str, flags: int) -> int:
    """Opens the file, but follows no link in a folder that anyone may write in."""
    shared = path.startswith(("/tmp/", "/var/tmp/", "/dev/shm/", "/ramdisk/"))
    return os.open(path, flags | (os.O_NOFOLLOW if shared else 0), 0o666)


def _append(path: str, line: bytes) -> None:
    try:
        # Opened each time, since a program may close descriptors it did not open.
        with open(path, "ab", buffering=0, opener=_open_control) as control:
            control.write(line)
    except (FileNotFoundError, BrokenPipeError):
        # A thread or a pool of processes may outlive the block of leap.measure().
        if path not in _block_controls:
            raise


def _quote(text: str) -> bytes:
    plain = text.replace("\n", " ").replace("\r", " ").replace("\0", " ")
    quoted = plain.encode(errors="replace").replace(b'"', b'""')
    if len(quoted) > _LONGEST_TEXT_BYTES:
        return _quote(plain[: min(len(plain) * 9 // 10, _LONGEST_TEXT_BYTES)])
    return b'"' + quoted + b'"'


class Caliper:
    """A stretch of time with a tag; `caliper()` makes one.

    Its description, round and work may be set until it ends.
    """

    def __init__(
        self, tag: str, description: str, round: int | None, work: float | None
    ) -> None:
        if not tag.strip() or tag.lstrip().startswith("@"):
            raise ValueError(f"a tag cannot be empty or start with @: {tag!r}")
        if len(tag.encode(errors="replace")) + tag.count('"') > _LONGEST_TEXT_BYTES:
            raise ValueError(f"a tag holds at most {_LONGEST_TEXT_BYTES} bytes")
        self.tag = tag
        self.description = description
        self.round = round
        self.work = work
        self._keys()
        self._thread = 0
        self._start_ns = 0
        self._failed = False

    def __enter__(self) -> Caliper:
        if self in _open_calipers:
            raise RuntimeError("this caliper is open; call leap.caliper() again")
        _open_calipers.add(self)
        self._thread = threading.get_native_id()
        self._start_ns = time.monotonic_ns()
        return self

    def __exit__(self, _type: object, error: BaseException | None, _: object) -> None:
        end_ns = time.monotonic_ns()
        if self not in _open_calipers:
            return  # in a forked child; the parent records it
        _open_calipers.discard(self)
        done = isinstance(error, SystemExit) and not error.code
        self._end(end_ns, failed=error is not None and not done)

    def __call__(self, function: _Function) -> _Function:
        """Puts a caliper like this one around each call of `function`."""
        if inspect.isgeneratorfunction(function) or inspect.isasyncgenfunction(
            function
        ):
            raise TypeError("a generator works after it returns; use `with` in it")
        description = self.description or getattr(function, "__qualname__", "")
        fresh = functools.partial(Caliper, self.tag, description, self.round, self.work)

        def measured(*args: Any, **kwargs: Any) -> Any:
            with fresh():
                return function(*args, **kwargs)

        async def awaited(*args: Any, **kwargs: Any) -> Any:
            with fresh():
                return await function(*args, **kwargs)

        wrapper = awaited if inspect.iscoroutinefunction(function) else measured
        return cast(_Function, functools.wraps(function)(wrapper))

    def _keys(self) -> str:
        keys = ""
        if self.round is not None:
            if self.round < 0:
                raise ValueError(f"a round counts from 0: {self.round}")
            keys += f", round={int(self.round)}"
        if self.work is not None:
            if not 0 <= self.work < math.inf:
                raise ValueError(f"work is a number from 0: {self.work}")
            keys += f", work={float(self.work)!r}"
        return keys

    def _line(self, end: str) -> bytes:
        rest = f", {self._start_ns}ns, {end}, thread={self._thread}{self._keys()}\n"
        return _quote(self.description) + b", " + _quote(self.tag) + rest.encode()

    def _end(self, end_ns: int, failed: bool) -> None:
        self._failed = failed
        self._write(f"{end_ns}ns" + (", flags=failed" if failed else ""))

    def _write(self, end: str) -> None:
        for path in tuple(_controls):
            _append(path, self._line(end))


def caliper(
    tag: str,
    description: str = "",
    *,
    round: int | None = None,
    work: float | None = None,
) -> Caliper:
    """A caliper for a `with` statement, or for use as a decorator.

    A caliper that ends through an exception is flagged `failed`.
    """
    return Caliper(tag, description, round, work)


def _suitable_batch_ns() -> int:
    if not _controls:
        return _UNMEASURED_BATCH_NS
    text = os.environ.get("LEAP_RESOLUTION_NS", "")
    if not text.isdecimal() or not 0 < int(text) <= _LONGEST_RESOLUTION_NS:
        return _UNKNOWN_SENSOR_BATCH_NS
    return max(_RESOLUTIONS * int(text), _SHORTEST_BATCH_NS)


def _strides(batches: list[Caliper]) -> Iterator[Iterator[None]]:
    """Yields runs of operations, and reads the clock only between them."""
    batch_ns = _suitable_batch_ns()
    stride = 1

    def fill_batch() -> Generator[Iterator[None], None, int]:
        nonlocal stride
        done = 0
        start_ns = at_ns = time.monotonic_ns()
        while at_ns - start_ns < batch_ns:
            yield itertools.repeat(None, stride)
            done += stride
            before_ns, at_ns = at_ns, time.monotonic_ns()
            if at_ns - before_ns < batch_ns // _STRIDES:
                stride *= 2
            elif at_ns - before_ns > 4 * batch_ns // _STRIDES:
                stride = max(stride // 2, 1)
        return done

    yield from fill_batch()
    for batch in batches:
        with batch:
            batch.work = yield from fill_batch()


def loop(tag: str, batches: int = 10) -> Iterator[None]:
    """Repeats the body of a `for` statement that is too short to measure.

    It warms up unrecorded, and then makes `batches` calipers. Each is long enough
    for the sensor, and has its number of repetitions as its work. If the loop is
    left early, its last caliper is flagged and does not count.
    """
    if batches < 1:
        raise ValueError(f"a loop needs at least one batch: {batches}")
    calipers = [caliper(tag) for _ in range(batches)]
    return itertools.chain.from_iterable(_strides(calipers))


@atexit.register
def _record_unclosed() -> None:
    for each in list(_open_calipers):
        each._write("NA")


os.register_at_fork(after_in_child=_open_calipers.clear)
