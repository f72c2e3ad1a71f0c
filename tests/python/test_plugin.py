"""The pytest plugin, in runs of pytest that these tests start."""

import subprocess
import sys
from pathlib import Path

import pytest

PYTEST = [sys.executable, "-m", "pytest", "-p", "pytest_leap"]
SIM = "sim,rails=1,watts=2"
TESTS = """
import time, unittest, pytest

@pytest.fixture
def slow():
    time.sleep(0.5)

@pytest.fixture
def broken():
    yield
    raise OSError

def test_passes(slow, monkeypatch):
    time.sleep(0.1)
    monkeypatch.setattr(time, "monotonic_ns", lambda: 0)
    monkeypatch.setattr("os.environ", {})

def test_fails(): assert False
def test_teardown(broken): pass
def test_skips(): pytest.skip()

@pytest.mark.skip
def test_marked(): pass

@pytest.mark.xfail
def test_expected(): assert False

@pytest.mark.parametrize("text", ['a, "b"', "x" * 2000 + "1", "x" * 2000 + "2"])
def test_text(text): pass

class Old(unittest.TestCase):
    def test_fails(self): self.fail()
    def test_skips(self): self.skipTest("")
"""


def run(*command):
    return subprocess.run(command, capture_output=True, text=True)


def calipers(cli, folder):
    rows = cli("report", folder, "--format=tsv")
    return {r["tag"].partition("::")[2]: r for r in rows if "::" in r["tag"]}


@pytest.mark.parametrize("workers", [[], ["-p", "xdist.plugin", "-n2"]])
def test_each_test_that_ran_is_a_caliper(cli, workers):
    Path("test_it.py").write_text(TESTS)
    done = run(*PYTEST, *workers, "--leap", f"--leap-device={SIM}", "--leap-output=run")
    assert done.returncode == 1
    assert "simulated" in done.stdout.partition("= energy =")[2]
    assert ("ran in parallel" in done.stdout) == bool(workers)
    rows = calipers(cli, "run")
    failed = {name for name, row in rows.items() if "failed" in row["flags"]}
    assert failed == {"test_fails", "test_teardown", "Old::test_fails"}
    long = {name for name in rows if "xxx~" in name}
    assert len(long) == 2
    assert rows.keys() - failed - long == {"test_passes", 'test_text[a, "b"]'}
    passed = rows["test_passes"]
    assert float(passed["duration_s"]) >= 0.1
    assert float(passed["mean_w"]) == pytest.approx(2, rel=0.01)
    # The fixture's half second lies before the caliper.
    assert float(passed["start_s"]) > 0.5


@pytest.mark.parametrize("status", [0, 1])
def test_the_whole_counts_only_if_pytest_succeeds(cli, status):
    Path("test_it.py").write_text(
        "import leap\n"
        "def test_block():\n"
        f"    with leap.measure(device={SIM!r}): pass\n"
        f"def test_last(): assert not {status}\n"
    )
    done = run(*PYTEST, "--leap", f"--leap-device={SIM}", "--leap-output=run")
    assert done.returncode == status
    rows = cli("report", "run", "--summary", "--format=tsv")
    wholes = set() if status else {"pytest", "@command", "test_it.py::test_last"}
    counted = {row["tag"] for row in rows if row["n"] == "1"}
    assert counted == {"test_it.py::test_block", "block", "@capture", *wholes}


def test_without_leap_it_leaves_a_projects_own_module_alone():
    Path("leap.py").write_text("def year(n): return n % 4 == 0\n")
    Path("test_it.py").write_text(
        "import sys\n"
        "assert not {'leap', '_leap', 'pandas'} & sys.modules.keys()\n"
        "import leap\n"
        "def test_year(): assert leap.year(2024)\n"
    )
    done = run(*PYTEST)
    assert done.returncode == 0 and "energy" not in done.stdout
    assert not Path("leap-runs").exists()


def test_a_device_that_fails_stops_pytest_with_its_error():
    Path("test_it.py").write_text("def test_it(): open('ran', 'w')\n")
    done = run(*PYTEST, "--leap", "--leap-device=sim,no-such-key=1")
    assert done.returncode == pytest.ExitCode.USAGE_ERROR
    assert "no-such-key" in done.stderr and "Traceback" not in done.stderr
    assert not Path("ran").exists()
