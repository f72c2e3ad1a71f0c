"""leap.measure(): the energy of a block, from inside a script or a notebook."""

from __future__ import annotations

import os
import time
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import leap

from . import program, sampler
from .program import AnyPath, LeapError
from .rounding import rounded
from .run import Run, load


class Measurement:
    """A block that leap measures; `measure()` makes one.

    Its figures are those of one row of `leap report`, and exist once the block has
    ended. One that leap does not have raises LeapError.
    """

    def __init__(
        self,
        tag: str | None,
        work: float | None,
        rail: str | None,
        output: AnyPath | None,
        options: list[str],
    ) -> None:
        name = f"{int(time.time())}-python-{os.urandom(3).hex()}"
        self.folder = Path(output or Path("leap-runs", name)).absolute()
        self._makes_parent = not output
        self._has_own_tag = tag is not None
        # Blocks that overlap may have one tag, so the description tells them apart.
        self._caliper = leap.caliper(
            "block" if tag is None else tag, f"leap.measure {name}", work=work
        )
        self._wanted_rail = rail
        self._options = options
        self._state = "has not begun"
        self._row: dict[str, Any] = {}
        self._run: Run | None = None

    def __enter__(self) -> Measurement:
        if self._state != "has not begun":
            raise RuntimeError("this measurement is used; call leap.measure() again")
        program.find()
        if self._makes_parent:
            self.folder.parent.mkdir(exist_ok=True)
        self._sampler = sampler.Sampler(self.folder, self._options)
        # An enclosing run gets this caliper too, and must not average it with its own.
        taken = {each.tag for each in list(leap._open_calipers)}
        number = 1
        while self._caliper.tag in taken and not self._has_own_tag:
            number += 1
            self._caliper.tag = f"block-{number}"
        self._state = "has not ended"
        self._caliper.__enter__()
        return self

    def __exit__(self, kind: object, error: BaseException | None, _: object) -> None:
        if self._sampler not in sampler.active:
            return  # in a forked child; the parent ends it
        self._state = "could not be measured"
        try:
            try:
                self._caliper.__exit__(kind, error, None)
                self._record_unclosed()
            finally:
                warned = self._sampler.stop(self._caliper._failed)
            self._read_row(warned)
        except LeapError as failure:
            if error is None:
                raise
            # The block's own exception is the one that its caller expects.
            warned = [str(failure)]
        else:
            warned += self._doubts(raised=error is not None)
        program.warn(warned)

    def _record_unclosed(self) -> None:
        """Notes the calipers that began in the block and go on, in this run alone."""
        for each in list(leap._open_calipers):
            if each._start_ns > self._caliper._start_ns:
                leap._append(self._sampler.control, each._line("NA"))

    def _read_row(self, warned: list[str]) -> None:
        rail = program.options(rail=self._wanted_rail)
        rows = {
            row["rail"]: row
            for batch in program.report([*rail, str(self.folder)], warned)
            for row in batch
            if row["description"] == self._caliper.description
        }
        if not rows:
            raise LeapError(f"{self.folder}: leap ended before the block did")
        first = next(iter(rows))
        self._row = rows[self._wanted_rail or ("total" if "total" in rows else first)]
        if len(rows) > 1 and "total" not in rows and not self._wanted_rail:
            warned.append(
                f"the rails {', '.join(rows)} have no total, so the figures are "
                f"those of {first} alone; choose one with rail="
            )

    def _doubts(self, raised: bool) -> list[str]:
        """The warnings that a bare number needs, since it carries no label."""
        doubts = []
        chosen = any(o.startswith(("--device=", "--board=")) for o in self._options)
        if self.simulated and not chosen:
            doubts.append(
                "leap found no sensor, so these figures are simulated; "
                "see `leap devices`"
            )
        if set(self.flags) - ({"failed"} if raised else set()):
            doubts.append(
                f'{self.folder.name}: the figures of "{self._caliper.tag}" are flagged '
                f"{','.join(self.flags)}; see the flags in docs/accuracy.md"
            )
        return doubts

    def _cell(self, column: str) -> Any:
        if not self._row:
            raise LeapError(f"the block {self._state}, so it has no figures")
        return self._row.get(column)

    def _figure(self, column: str, remedy: str = "") -> float:
        if "outside" in self.flags:
            raise LeapError(f"{self.folder}: the samples do not cover the whole block")
        if self._cell(column) is None:
            raise LeapError(f"{self.folder}: rail {self.rail} has no {column}{remedy}")
        return float(self._cell(column))

    @property
    def joules(self) -> float:
        """All that the rail drew during the block."""
        return self._figure("energy_j", "; for a rail of current alone, use .coulombs")

    @property
    def error_joules(self) -> float:
        """The bound on the error of `joules`."""
        return self._figure("energy_err_j")

    @property
    def net_joules(self) -> float:
        """`joules` less the idle baseline."""
        return self._figure("net_j", "; that needs joules, and idle=SECONDS")

    @property
    def net_error_joules(self) -> float:
        """The bound on the error of `net_joules`."""
        return self._figure("net_err_j", "; that needs joules, and idle=SECONDS")

    @property
    def coulombs(self) -> float:
        """The charge, on a rail that has a current."""
        return self._figure("charge_c", "; choose a rail with a current, by rail=")

    @property
    def error_coulombs(self) -> float:
        """The bound on the error of `coulombs`."""
        return self._figure("charge_err_c")

    @property
    def watts(self) -> float:
        """The mean power."""
        return self._figure("mean_w")

    @property
    def seconds(self) -> float:
        """How long the block took."""
        return float(self._cell("duration_s"))

    @property
    def flags(self) -> tuple[str, ...]:
        """What weakens the figures, such as "short". It is empty if nothing does."""
        return tuple(flag for flag in self._cell("flags").split(",") if flag != "ok")

    @property
    def rail(self) -> str:
        """The rail that the figures are of."""
        return str(self._cell("rail"))

    @property
    def simulated(self) -> bool:
        """Whether the figures come from the virtual board."""
        return bool(self._cell("source") == "simulated")

    @property
    def run(self) -> Run:
        """The whole run, as `load()` gives it. Only this needs pandas."""
        self._cell("run")
        self._run = self._run or load(self.folder)
        return self._run

    def __repr__(self) -> str:
        if not self._row:
            return f"<leap.Measurement: the block {self._state}>"
        row = self._row
        shown = [("", "energy_j", "energy_err_j", "J")]
        if row["energy_j"] is None:
            shown = [("", "charge_c", "charge_err_c", "C")]
        shown.append(("net ", "net_j", "net_err_j", "J"))
        parts = [
            name + rounded(row[value], row[error], unit)
            for name, value, error, unit in shown
            if row[value] is not None and "outside" not in self.flags
        ]
        parts.append(rounded(self.seconds, None, "s"))
        if self.flags:
            parts.append(f"flagged {','.join(self.flags)}")
        return (
            f"<leap.Measurement on {self.rail}"
            f"{' (simulated)' if self.simulated else ''}: {', '.join(parts)}>"
        )


def measure(
    tag: str | None = None,
    *,
    device: str | Iterable[str] = (),
    board: AnyPath | None = None,
    rate: float | None = None,
    sync: str | None = None,
    meter_rate: float | None = None,
    idle: float | None = None,
    label: str | None = None,
    output: AnyPath | None = None,
    rail: str | None = None,
    work: float | None = None,
) -> Measurement:
    """Measures the block of a `with` statement, and the calipers within it.

    tag, work: those of the block's own caliper; the tag is "block" by default
    rail:      the rail of the figures; by default the total, or the first
    the rest:  as the options of `leap acquire`; `device` may be a list
    """
    options = [
        f"--device={each}" for each in ([device] if isinstance(device, str) else device)
    ]
    options += program.options(
        board=board, rate=rate, sync=sync, meter_rate=meter_rate, idle=idle, label=label
    )
    return Measurement(tag, work, rail, output, options)
