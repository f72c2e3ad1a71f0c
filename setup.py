"""What pyproject.toml cannot say: the Makefile's version, and where to build."""

import re
import tempfile
from pathlib import Path

from setuptools import setup

(version,) = re.findall(r"(?m)^VERSION := (\S+)$", Path("Makefile").read_text("utf-8"))

# setuptools would build in make's build/lib, and pack libleap into the wheel.
with tempfile.TemporaryDirectory() as scratch:
    setup(
        version=version,
        options={"build": {"build_base": scratch}, "egg_info": {"egg_base": scratch}},
    )
