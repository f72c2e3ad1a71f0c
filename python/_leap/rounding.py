"""Rounds a figure for people to read, by the rule of report/stats/rounding.h."""

from __future__ import annotations

import math
from decimal import ROUND_UP, Context, Decimal

_PREFIXES = {-12: "p", -9: "n", -6: "µ", -3: "m", 0: "", 3: "k", 6: "M"}


def rounded(value: float, error: float | None, unit: str) -> str:
    """Gives the error two digits, and the value as many places: 12.35 ± 0.68 mJ.

    Without an error, the value has three digits.
    """
    largest = max(abs(value), error or 0)
    power = 3 * math.floor(math.log10(largest) / 3) if largest else 0
    power = max(min(_PREFIXES), min(power, 0 if unit == "s" else max(_PREFIXES)))
    # A bound that was rounded down would be none.
    error = error and float(Context(2, ROUND_UP).create_decimal(repr(error)))
    # Writing it with an exponent takes care of a carry, as from 0.0996 to 0.10.
    guide = Decimal(f"{error:.1e}" if error else f"{value:.2e}")
    figures = [Decimal(repr(value)).quantize(guide) + 0, *([guide] if error else [])]
    text = " ± ".join(f"{figure.scaleb(-power):f}" for figure in figures)
    return f"{text} {_PREFIXES[power]}{unit}"
