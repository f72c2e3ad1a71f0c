#!/usr/bin/env python3
"""Reads the figure of a study as a person would: by the labels of its ticks.

    read_figure.py FIGURE.svg

It prints a TSV row for each point, in the order drawn, with the values at its
marker and at the ends of its bars. They are in the unit of the axis's labels.
A ranking lies on its side, so its values are in the columns of x.
"""

import math
import re
import sys
from collections.abc import Callable
from xml.etree import ElementTree

SVG = "{http://www.w3.org/2000/svg}"
Element = ElementTree.Element
Ruler = Callable[[float], float]


def numbers(text: str) -> list[float]:
    return [float(found) for found in re.findall(r"-?[\d.]+", text)]


def of_class(parent: Element, name: str) -> list[Element]:
    return [e for e in parent.iter() if name in e.get("class", "").split()]


def ruler(root: Element, axis: int) -> Ruler:
    """Fits a line to the outer ticks, or their logarithms, and checks the rest."""
    ticks = [
        (numbers(tick[0].attrib["d"])[axis], float(tick[1].text or ""))
        for tick in of_class(root, "xy"[axis])
    ]
    if not ticks:
        return lambda place: math.nan
    (begin, low), (end, high) = ticks[0], ticks[-1]
    candidates: list[Ruler] = [
        lambda place: low + (high - low) * (place - begin) / (end - begin),
        lambda place: low * math.pow(high / low, (place - begin) / (end - begin)),
    ]
    for read in candidates:
        if all(abs(read(at) - value) < (high - low) / 1000 for at, value in ticks):
            return read
    sys.exit(f"the ticks lie on no scale: {ticks}")


def bar(point: Element, kind: str, axis: int, read: Ruler) -> list[float]:
    for path in of_class(point, kind):
        for line in re.findall(r"M[^ML]*L[^M]*", path.attrib["d"]):
            ends = numbers(line)
            if ends[axis] != ends[axis + 2]:
                return [read(ends[axis]), read(ends[axis + 2])]
    return [math.nan, math.nan]


def main() -> None:
    root = ElementTree.parse(sys.argv[1]).getroot()
    rulers = [ruler(root, axis) for axis in (0, 1)]
    parts = ("", "_low", "_high", "_err_low", "_err_high")
    names = [axis + part for axis in "xy" for part in parts]
    print("command", "standing", "marker", "starred", *names, sep="\t")
    for point in of_class(root, "point"):
        marker = next(path for path in point if path.get("transform"))
        values = []
        for axis, read in enumerate(rulers):
            values.append(read(numbers(marker.attrib["transform"])[axis]))
            values += bar(point, "interval", axis, read)
            values += bar(point, "error", axis, read)
        print(
            point.findtext(SVG + "title", "").rsplit(": ", 1)[0],
            point.attrib["class"].split()[-1],
            marker.attrib["d"],
            point.findtext(SVG + "text", "no"),
            *("NA" if math.isnan(value) else f"{value:.6f}" for value in values),
            sep="\t",
        )


if __name__ == "__main__":
    main()
