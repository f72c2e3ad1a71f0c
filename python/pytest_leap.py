"""A pytest plugin that makes a caliper of each test, while leap is measuring.

pytest loads this in every project, and a project may have a module `leap` of its
own. Nothing of leap's is therefore imported until it is needed.
"""

from __future__ import annotations

import hashlib
import os
import threading
import time
import warnings
from collections.abc import Generator
from time import clock_gettime_ns
from typing import TYPE_CHECKING, Any

import pytest

if TYPE_CHECKING:
    from _leap.measurement import Measurement

# A quote counts twice towards a tag's 1000 bytes.
_LONGEST_WHOLE_BYTES = 1000
_CUT_BYTES = 480


def _tag_of(node_id: str) -> str:
    tag = f"./{node_id}" if node_id.lstrip().startswith("@") else node_id
    data = tag.encode(errors="backslashreplace")
    if len(data) + tag.count('"') <= _LONGEST_WHOLE_BYTES:
        return data.decode()
    digest = hashlib.sha256(data).hexdigest()[:16]
    return f"{data[:_CUT_BYTES].decode(errors='ignore')}~{digest}"


def _now_ns() -> int:
    """Reads a clock that the tests' own mocks of `time` do not reach."""
    return clock_gettime_ns(time.CLOCK_MONOTONIC)


class _Calipers:
    """Times each test's own function, and records it once its verdict is known."""

    def __init__(self) -> None:
        import leap

        self._caliper = leap.caliper
        self._times_ns: tuple[int, int] | None = None
        self._failed = self._skipped = False

    @pytest.hookimpl(hookwrapper=True, trylast=True)
    def pytest_runtest_call(self) -> Generator[None, None, None]:
        start_ns = _now_ns()
        yield
        self._times_ns = start_ns, _now_ns()

    # Only the report shows how a test of unittest, or one marked xfail, came out.
    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_makereport(
        self, item: pytest.Item
    ) -> Generator[None, Any, None]:
        report = (yield).get_result()
        if report.when == "setup":
            self._times_ns = None
            self._failed = False
        if report.when == "call":
            self._skipped = report.skipped  # subtests come first, and the test last
        self._failed |= report.failed
        if report.when == "teardown" and self._times_ns:
            self._record(item, *self._times_ns)

    def _record(self, item: pytest.Item, start_ns: int, end_ns: int) -> None:
        if self._skipped and not self._failed:
            return
        caliper = self._caliper(_tag_of(item.nodeid))
        caliper._thread = threading.get_native_id()
        caliper._start_ns = start_ns
        caliper._end(end_ns, self._failed)

    def pytest_terminal_summary(self, terminalreporter: Any) -> None:
        if (terminalreporter.config.getoption("numprocesses", None) or 0) > 1:
            terminalreporter.write_line(
                "leap: warning: the tests ran in parallel, so each one's energy "
                "includes that of others; use -n 0"
            )


class _Session:
    """Measures all the tests, for --leap."""

    def __init__(self, config: pytest.Config) -> None:
        from _leap.measurement import measure
        from _leap.program import LeapError

        self._lines: list[str] = []
        self._measurement: Measurement | None = None
        try:
            self._measurement = measure(
                "pytest",
                device=config.getoption("leap_device"),
                board=config.getoption("leap_board"),
                idle=config.getoption("leap_idle"),
                output=config.getoption("leap_output"),
            ).__enter__()
        except LeapError as error:
            raise pytest.UsageError(f"leap: {error}") from error

    def _end(self, passed: bool) -> bool:
        """Completes the run, if it is under way. Returns False if leap failed."""
        from _leap import program

        measurement, self._measurement = self._measurement, None
        if not measurement:
            return True
        try:
            with warnings.catch_warnings(record=True) as caught:
                warnings.simplefilter("always", program.LeapWarning)
                measurement.__exit__(None, None if passed else Exception(), None)
            warned = [str(each.message) for each in caught]
            folder = str(measurement.folder)
            text = program.call(["report", "--brief", folder], warned)
        except program.LeapError as error:
            self._lines = [f"leap: error: {error}"]
            return False
        self._lines = text.decode(errors="replace").splitlines()
        self._lines += [f"leap: warning: {each}" for each in dict.fromkeys(warned)]
        return True

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        passed = not session.exitstatus
        if not self._end(passed) and passed:
            session.exitstatus = pytest.ExitCode.INTERNAL_ERROR

    def pytest_terminal_summary(self, terminalreporter: Any) -> None:
        terminalreporter.section("energy")
        for line in self._lines:
            terminalreporter.write_line(line)

    def pytest_unconfigure(self) -> None:
        self._end(passed=False)


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("leap", "energy, by leap")
    group.addoption("--leap", action="store_true", help="measure each test's energy")
    group.addoption(
        "--leap-device",
        action="append",
        default=[],
        metavar="DEVICE",
        help="as `leap acquire -d`; may be repeated",
    )
    group.addoption("--leap-board", metavar="FILE", help="as `leap acquire -b`")
    group.addoption("--leap-idle", metavar="SECONDS", help="as `leap acquire --idle`")
    group.addoption("--leap-output", metavar="RUN", help="as `leap acquire -o`")


# This is before xdist starts its workers, which find leap in their environment.
@pytest.hookimpl(tryfirst=True)
def pytest_sessionstart(session: pytest.Session) -> None:
    config = session.config
    if config.getoption("collectonly") or config.getoption("setuponly"):
        return
    if config.getoption("leap") and not hasattr(config, "workerinput"):
        config.pluginmanager.register(_Session(config))
    if os.environ.get("LEAP_CONTROL"):
        config.pluginmanager.register(_Calipers())
