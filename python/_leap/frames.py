"""Makes DataFrames of leap's tables. Only this module imports pandas."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import IO, Any

from .program import Columns

try:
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


class _Flags(pd.Flags):
    """pandas' own flags, which would be quietly unequal to any text."""

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, pd.Flags):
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


def _guarded(flags: Any) -> Any:
    flags.__class__ = _Flags
    return flags


class Row(pd.Series):
    """A Series whose `.flags` cannot be mistaken for the cell of that name."""

    flags = property(lambda self: _guarded(super().flags))
    _constructor = property(lambda self: Row)
    _constructor_expanddim = property(lambda self: Table)


def _series(*args: Any, **kwargs: Any) -> pd.Series:
    """Only a row needs the guard, so a column stays a plain Series."""
    series = pd.Series(*args, **kwargs)
    if "flags" in series.index:
        series.__class__ = Row
    return series


class Table(pd.DataFrame):
    """A DataFrame whose `.flags` cannot be mistaken for the column of that name."""

    flags = property(lambda self: _guarded(super().flags))
    _constructor = property(lambda self: Table)
    _constructor_sliced = property(lambda self: _series)


def _column(name: str, values: Sequence[Any]) -> pd.Series:
    if _TEXT.fullmatch(name) or str in set(map(type, values)):
        # pandas chooses its own type for text, but needs some text to do so.
        return pd.Series(values, dtype=None if any(values) else object)
    return pd.Series(values, dtype=_WHOLE.get(name, "float64"))


def table(columns: Columns) -> Table:
    return Table({name: _column(name, values) for name, values in columns.items()})


def samples(csv: IO[bytes]) -> Table:
    """Reads the CSV of `leap export`."""
    # The usual parser can be off in the last bit.
    frame = pd.read_csv(
        csv,
        float_precision="round_trip",
        dtype={"flags": "category", "source": "category"},
        encoding_errors="replace",
    )
    frame = frame.astype({name: "float64" for name in frame if name.endswith(")")})
    # leap puts an apostrophe before what a spreadsheet would take for a formula.
    frame.columns = [re.sub(r"^'(?= *'*[-=+@\t\r])", "", name) for name in frame]
    return Table(frame)


def joined(parts: list[Table]) -> Table:
    """Stacks samples. Their text repeats in each row, and so is categorical."""
    whole = Table(pd.concat(parts, ignore_index=True))
    texts = ("run", "source", "flags", "command")
    return Table(whole.astype({name: "category" for name in texts if name in whole}))
