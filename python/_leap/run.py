"""leap.load(): a run's tables and samples, as the leap program gives them."""

from __future__ import annotations

import json
import math
import os
import re
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from . import program
from .program import AnyPath, LeapError

if TYPE_CHECKING:
    from pandas import DataFrame, Series

# The flags that keep a caliper out of the summary.
_LEFT_OUT_FLAGS = frozenset({"failed", "warmup", "outside", "unclosed"})
# Warnings about what this module does not need, or makes up for.
_NEEDLESS_OF_TABLES = re.compile(r"the run's own tables were not updated")
_NEEDLESS_OF_SAMPLES = re.compile(
    r"sessions, and this is of the first alone|are of several commands; `leap report"
)


def _counted(regions: DataFrame, summary: DataFrame) -> Series[bool]:
    """Says of each row of `regions` whether it counts in the summary.

    Where the summary sums each iteration, one caliper that is left out takes its
    whole sum with it, and a caliper between iterations belongs to no sum.
    """
    flags = regions["flags"]
    sound = flags.isin(
        [each for each in flags.unique() if _LEFT_OUT_FLAGS.isdisjoint(each.split(","))]
    )
    summed = regions["run"].isin(summary["run"][summary["unit"] == "iteration"])
    in_sum = summed & regions["iteration"].notna()
    if not in_sum.any():
        return sound
    keys = [regions[name].factorize()[0] for name in ("run", "command", "tag", "rail")]
    group = sound.groupby(keys).ngroup()
    whole = sound.groupby([group, regions["iteration"].fillna(0)]).transform("all")
    return (in_sum & whole) | (sound & ~group.isin(group[in_sum]))


def _sessions(folder: Path) -> list[Path]:
    """Lists a run's sessions, but for those that later ones have wholly replaced."""
    later = {
        int(match[1]): path
        for path in folder.iterdir()
        if (match := re.fullmatch(r"session-([0-9]+)", path.name))
    }
    kept: list[Path] = []
    replaced = math.inf
    for number in sorted(later.keys() - {0, 1}, reverse=True):
        try:
            text = (later[number] / "run.json").read_text("utf-8", "replace")
            first = json.loads(text).get("first_iteration", 1)
        except (OSError, ValueError):
            continue  # leap leaves this session out too, and has warned
        if first < replaced:
            kept.insert(0, later[number])
            replaced = first
    return [folder, *kept] if replaced > 1 else kept


class Run:
    """The results of one run or several; `load()` makes it.

    regions:   a row for each caliper and rail, as in regions.tsv
    summary:   a row for each command, tag and rail, as in summary.tsv
    simulated: whether any of it comes from the virtual board
    folders:   the runs' folders
    """

    def __init__(
        self, folders: list[Path], pool: bool, left_out: bool, options: dict[str, str]
    ) -> None:
        from . import frames

        # Samples may be asked for from another directory.
        self.folders = [folder.absolute() for folder in folders]
        self._pool = pool
        self._left_out = left_out
        self._options = options
        arguments = [*program.options(**options), *["--pool"] * pool, "--"]
        arguments += map(str, folders)
        self._warned: list[str] = []
        rows = frames.table(program.report(arguments, self._warned))
        self.summary: DataFrame = frames.table(
            program.report(["--summary", *arguments], self._warned)
        )
        self.simulated = bool((self.summary["source"] == "simulated").any())
        # The program may be of a release that has no sessions.
        if "session" not in rows:
            rows["session"] = 1

        rows["counted"] = _counted(rows, self.summary)
        self._calipers = rows[
            ["run", "session", "tag", "rep", "command", "iteration", "counted"]
        ]
        if not left_out:
            rows = rows[rows.pop("counted")]
        self.regions: DataFrame = rows.reset_index(drop=True)
        program.warn(w for w in self._warned if not _NEEDLESS_OF_TABLES.search(w))

    def __repr__(self) -> str:
        calipers = self._calipers.groupby(["run", "tag", "rep"])["counted"].any()
        return (
            f"<leap.Run {', '.join(self._calipers['run'].unique())}"
            f"{' (simulated)' if self.simulated else ''}: {calipers.sum()} calipers "
            f"that count, {(~calipers).sum()} that the summary leaves out>"
        )

    def _captures(self) -> list[tuple[str, int, Path]]:
        """Lists the `run` and the `session` of each capture, and its folder."""
        counts = self._calipers.groupby("run", sort=False)["session"].max()
        studies = [self.folders] if self._pool else [[one] for one in self.folders]
        found = []
        for (name, count), folders in zip(counts.items(), studies):
            sessions = [each for folder in folders for each in _sessions(folder)]
            if "control" in self._options:
                sessions = folders  # its times belong to the first capture
            # A run's last session may be unusable, which only leap can tell.
            if len(sessions) < count or (len(sessions) > count and len(folders) > 1):
                raise LeapError(
                    f"{name}: has {len(sessions)} sessions, but its tables have "
                    f"{count}; for samples, load each run by itself"
                )
            found += [(str(name), i + 1, sessions[i]) for i in range(count)]
        return found

    def samples(
        self,
        tag: str | None = None,
        *,
        rate: float | None = None,
        quantity: str | Iterable[str] | None = None,
    ) -> DataFrame:
        """Returns each rail's watts over time, as `leap export` gives them.

        tag:      only the time within this tag's calipers, and not the whole capture
        rate:     average down to this many rows a second
        quantity: "power", "current" or "voltage", or a list of them

        Lost samples are NaN. Each `run` and `session` has its own clock.
        """
        from . import frames

        if quantity is not None and not isinstance(quantity, str):
            quantity = ",".join(quantity)
        options = program.options(
            tag=tag, rate=rate, quantity=quantity, **self._options
        )
        calipers = (
            self._calipers[self._calipers["tag"] == tag]
            .groupby(["run", "session", "rep"], as_index=False)
            .agg({"command": "first", "iteration": "first", "counted": "any"})
        )
        wanted = calipers if self._left_out else calipers[calipers["counted"]]
        # Without a caliper to go by, leap's error names the tags that there are.
        guide = wanted if len(wanted) else calipers[:1]
        holders = set(zip(guide["run"], guide["session"]))
        warned: list[str] = []
        parts = []
        for name, session, folder in self._captures():
            if holders and (name, session) not in holders:
                continue
            with tempfile.TemporaryFile() as csv:
                program.call(["export", *options, str(folder)], warned, csv)
                csv.seek(0)
                part = frames.samples(csv)
            if tag is not None:
                own = (calipers["run"] == name) & (calipers["session"] == session)
                part = self._label(part, calipers[own])
            parts.append(part.assign(run=name, session=session))
        if len(calipers) and not len(wanted):
            warned.append(
                f'no caliper of "{tag}" counts; for its samples, load the run '
                "with left_out=True"
            )
        # load() has given some of these, where they may start with a relative path.
        program.warn(
            warning
            for warning in warned
            if not warning.endswith(tuple(self._warned))
            and not _NEEDLESS_OF_SAMPLES.search(warning)
        )
        return frames.joined(parts)

    def _label(self, samples: DataFrame, calipers: DataFrame) -> DataFrame:
        """Ties a session's samples to its rows of `regions`, and drops the rest."""
        # The tables number a tag's calipers on from session to session. They lack
        # a session's last ones, if a later session has repeated those.
        samples = samples[samples["rep"] <= len(calipers)]
        own = calipers.iloc[samples["rep"] - 1].set_index(samples.index)
        samples = samples.assign(**own[["rep", "command", "iteration", "counted"]])
        if self._left_out:
            return samples
        return samples[samples["counted"]].drop(columns="counted")


def load(
    *runs: AnyPath | Iterable[AnyPath],
    pool: bool = False,
    left_out: bool = False,
    control: AnyPath | None = None,
    board: AnyPath | None = None,
    response: str | None = None,
) -> Run:
    """Reads run folders, or lists of them, through `leap report`.

    pool:     join the runs as one study
    left_out: keep the warm-ups, the failures and all else that the summary leaves
              out, and tell them apart by a column `counted`
    control, board, response: as the options of `leap report`

    leap's warnings come as LeapWarning, and its errors as LeapError.
    """
    folders = [
        Path(folder)
        for each in runs
        for folder in ([each] if isinstance(each, (str, os.PathLike)) else each)
    ]
    if not folders:
        raise ValueError("give at least one run folder")
    files = {"control": control, "board": board}
    options = {key: str(Path(path).absolute()) for key, path in files.items() if path}
    if response:
        options["response"] = response
    return Run(folders, pool, left_out, options)
