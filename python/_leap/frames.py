"""Makes DataFrames of leap's tables. Only this module imports pandas."""

from __future__ import annotations

import re
import sys
from collections.abc import Iterable
from typing import IO, Any

from .program import Rows

try:
    import numpy as np
    import pandas as pd
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(
        "leap's tables need pandas; install it with `pip install pandas`, or as "
        "Debian's python3-pandas",
        name=error.name,
    ) from error

_TEXT = re.compile(
    r"run|source|tag|description|command|rail|flags|unit|label|parameter_.*", re.S
)
# These types do not depend on whether a run happens to have a missing value.
_WHOLE = {
    "rep": "int64",
    "n": "int64",
    "session": "int64",
    "iteration": "Int64",
}
_USE_COLUMN = """`.flags` is pandas' own attribute; write `["flags"]` for leap's"""


# pandas' stubs do not declare its flags.
class _Flags(pd.Flags):  # type: ignore[misc, name-defined]
    """pandas' own flags, which would be quietly unequal to any text."""

    def __eq__(self, other: object) -> bool:
        if not hasattr(other, "allows_duplicate_labels"):
            raise TypeError(_USE_COLUMN)
        return bool(self.allows_duplicate_labels == other.allows_duplicate_labels)

    def __contains__(self, _: object) -> bool:
        raise TypeError(_USE_COLUMN)

    def __getattr__(self, name: str) -> Any:
        raise AttributeError(f"no attribute {name!r}: {_USE_COLUMN}")

    def __str__(self) -> str:
        raise TypeError(_USE_COLUMN)

    def __repr__(self) -> str:
        return f"{super().__repr__()} {_USE_COLUMN}"


class _Guard:
    @property
    def flags(self) -> Any:
        flags = super().flags  # type: ignore[misc]
        flags.__class__ = _Flags
        return flags


class Row(_Guard, pd.Series):
    """A Series whose `.flags` cannot be mistaken for the cell of that name."""

    _constructor = property(lambda self: Row)
    _constructor_expanddim = property(lambda self: Table)


def _series(*args: Any, **kwargs: Any) -> pd.Series:
    """Only a row needs the guard, so a column stays a plain Series."""
    series = pd.Series(*args, **kwargs)
    if "flags" in series.index:
        series.__class__ = Row
    return series


class Table(_Guard, pd.DataFrame):
    """A DataFrame whose `.flags` cannot be mistaken for the column of that name."""

    _constructor = property(lambda self: Table)
    _constructor_sliced = property(lambda self: _series)


def _packed(name: str, cells: tuple[Any, ...]) -> Any:
    """Makes an array of cells, in which equal texts share their memory."""
    if not _TEXT.fullmatch(name):
        types = set(map(type, cells))
        if types == {type(None)}:
            return np.full(len(cells), np.nan)  # far quicker, and many columns are so
        if str not in types:
            return np.array(cells, dtype=float)
    return np.array([cell and sys.intern(cell) for cell in cells], dtype=object)


def table(batches: Iterable[Rows]) -> pd.DataFrame:
    parts: dict[str, list[Any]] = {}
    for rows in batches:
        for name, cells in zip(rows[0], zip(*(row.values() for row in rows))):
            parts.setdefault(name, []).append(_packed(name, cells))
    columns = {
        name: pd.Series(np.concatenate(parts.pop(name)), dtype=_WHOLE.get(name))
        for name in list(parts)
    }
    return Table(columns, copy=False)


def samples(csv: IO[bytes]) -> pd.DataFrame:
    """Reads the CSV of `leap export`."""
    # The usual parser can be off in the last bit.
    frame = pd.read_csv(
        csv,
        float_precision="round_trip",
        dtype={"flags": "category", "source": "category"},
        encoding_errors="replace",
    )
    # leap puts an apostrophe before what a spreadsheet would take for a formula.
    names = frame.columns.str.replace(r"^'(?= *'*[-=+@\t\r])", "", regex=True)
    types = {name: "float64" for name in names if name.endswith(")")}
    return Table(frame.set_axis(names, axis="columns").astype(types))


def joined(parts: list[pd.DataFrame]) -> Table:
    """Stacks samples. Their text repeats in each row, and so is categorical."""
    whole = Table(pd.concat(parts, ignore_index=True))
    texts = ("run", "source", "flags", "command")
    return Table(whole.astype({name: "category" for name in texts if name in whole}))
