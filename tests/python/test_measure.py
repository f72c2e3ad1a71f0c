"""leap.measure(), on a virtual board whose rails each draw 2 W."""

import json
import multiprocessing
import os
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import pytest

import leap
from _leap.rounding import rounded

SIM = "sim,rails=2,watts=2"


def tags(cli, folder):
    rows = cli("report", folder, "--format=tsv")
    return {row["tag"]: row["flags"] for row in rows if row["rail"] == "total"}


def nap(tag):
    with leap.caliper(tag):
        time.sleep(0.05)


def script(body, *prefix):
    """Starts Python in a process group of its own, and waits for its first line."""
    source = f"import leap, os, time\nm = leap.measure(device={SIM!r}, output='run')\n"
    process = subprocess.Popen(
        [*prefix, sys.executable, "-uc", source + body],
        stdout=subprocess.PIPE,
        text=True,
        start_new_session=True,
        # The tests may run in the background, where Ctrl-C is ignored.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    return process, process.stdout.readline()


def eventually(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def test_a_block_has_its_own_energy_and_calipers(cli):
    environment = dict(os.environ)
    with leap.measure(device=SIM, idle=0.2, work=5) as m:
        with pytest.raises(leap.LeapError, match="has not ended"):
            print(m.joules)
        start = time.monotonic()
        nap("inner")
        for _ in leap.loop("loop", batches=2):
            pass
        thread = threading.Thread(target=nap, args=["thread"])
        thread.start()
        thread.join()
        subprocess.run(["leap", "caliper", "program", "--", "sleep", "0.05"])
        still_open = leap.caliper("open").__enter__()
        took = time.monotonic() - start
    still_open.__exit__(None, None, None)
    nap("after")

    assert dict(os.environ) == environment
    assert m.seconds >= took
    assert m.joules == pytest.approx(4 * m.seconds, rel=0.01)
    assert 0 < m.error_joules < 0.05 * m.joules
    assert abs(m.net_joules) < 0.01 * m.joules < m.joules - m.net_error_joules
    assert (m.rail, m.flags, m.simulated) == ("total", (), True)
    assert m.folder.parent == Path("leap-runs").absolute()
    (row,) = (
        row
        for row in cli("report", m.folder, "--format=tsv")
        if (row["tag"], row["rail"]) == ("block", "total")
    )
    assert (m.joules, m.seconds) == (float(row["energy_j"]), float(row["duration_s"]))
    assert row["work"] == "5"
    found = tags(cli, m.folder)
    assert {"inner", "loop", "thread", "program"} <= found.keys()
    assert found["open"] == "unclosed" and "after" not in found
    assert f"total (simulated): {rounded(m.joules, m.error_joules, 'J')}, net" in repr(
        m
    )
    assert m.run.summary[["user_s", "max_rss_kib"]].isna().all(axis=None)
    with pytest.raises(RuntimeError, match="again"), m:
        pass


@pytest.mark.parametrize(
    ("value", "error", "unit", "text"),
    [
        (0.0123456, 0.000678, "J", "12.35 ± 0.68 mJ"),
        (1.23456, 0.0996, "J", "1.23 ± 0.10 J"),
        (912.3, 678, "J", "910 ± 680 J"),
        (-1e-9, 0.0021, "J", "0.0 ± 2.1 mJ"),
        (8.6728e-6, 2.8e-7, "C", "8.67 ± 0.28 µC"),
        (0.058449, None, "s", "58.4 ms"),
        (4000.2, None, "s", "4000 s"),
    ],
)
def test_rounding(value, error, unit, text):
    assert rounded(value, error, unit) == text


def test_a_flagged_figure_warns():
    slow = leap.measure(device=SIM, rate=10, sync="none", rail="HDD")
    with pytest.warns(leap.LeapWarning, match="flagged .*(short|sync)") as caught, slow:
        pass
    assert caught[-1].filename == __file__
    assert slow.flags and f"flagged {','.join(slow.flags)}" in repr(slow)
    assert slow.rail == "HDD"
    with pytest.raises(leap.LeapError, match="idle=SECONDS"):
        print(slow.net_joules)


def test_the_virtual_board_warns_unless_it_was_asked_for():
    with pytest.warns(leap.LeapWarning, match="no sensor.*simulated"), leap.measure():
        time.sleep(0.05)


def test_a_rail_of_current_alone_has_coulombs():
    rail = {"name": "I", "shunt": {"channel": 0, "ohms": 0.1}, "supply": "unknown"}
    Path("board.json").write_text(json.dumps({"rails": [rail]}))
    with leap.measure(device="sim", board=Path("board.json")) as m:
        time.sleep(0.1)
    assert m.coulombs > m.error_coulombs > 0
    assert "C, " in repr(m)
    with pytest.raises(leap.LeapError, match=r"\.coulombs"):
        print(m.joules)


def test_an_exception_goes_on_and_only_what_ended_well_counts(cli):
    with pytest.raises(KeyError), leap.measure(device=SIM) as m:
        nap("done")
        raise KeyError
    assert "failed" in m.flags
    assert "@command" not in (m.folder / "summary.tsv").read_text()
    assert set(m.run.regions["tag"]) == {"done", "@capture"}
    cli("verify", m.folder)


def test_an_exit_with_0_is_no_failure(cli):
    with pytest.raises(SystemExit), leap.measure(device=SIM) as m:
        sys.exit(0)
    found = tags(cli, m.folder)
    assert "failed" not in found["block"] + found["@command"]


def test_a_device_that_cannot_start():
    failing = leap.measure(device="sim,no-such-key=1")
    with pytest.raises(leap.LeapError, match="no-such-key"), failing:
        pytest.fail("the block ran")
    assert "LEAP_CONTROL" not in os.environ


def test_a_leap_that_dies_within_the_block():
    m = leap.measure(device=SIM)
    with pytest.raises(leap.LeapError, match="signal 9"), m:
        m._sampler._process.kill()
        eventually(lambda: not os.path.exists(os.environ["LEAP_CONTROL"]))
        nap("late")
    with pytest.raises(leap.LeapError, match="could not be measured"):
        print(m.joules)


def test_blocks_nest_and_a_pool_outlives_its_block(cli):
    with leap.measure(device=SIM) as outer:
        with leap.measure(device="sim,rails=2,watts=1") as inner:
            pool = multiprocessing.get_context("fork").Pool(1)
            pool.map(nap, ["child"])
        with pool:
            pool.map(nap, ["later"])
    assert outer.watts == pytest.approx(4, rel=0.01)
    assert inner.watts == pytest.approx(2, rel=0.01)
    assert outer.seconds > inner.seconds
    assert {"block", "block-2", "child", "later"} <= tags(cli, outer.folder).keys()
    assert tags(cli, inner.folder).keys() == {
        "block-2",
        "child",
        "@command",
        "@capture",
    }


def test_a_forked_child_leaves_the_block_to_its_parent(cli):
    process, line = script(
        """with m:
    if not os.fork():
        raise SystemExit
    os.wait()
    time.sleep(0.2)
print(m.seconds)""",
        *["leap", "acquire", "-d", SIM, "-o", "outer", "--"],
    )
    assert process.wait() == 0
    assert float(line) > 0.2
    for run in ("run", "outer"):
        rows = cli("report", run, "--summary", "--format=tsv")
        assert {row["n"] for row in rows if row["tag"] == "block"} == {"1"}


def test_ctrl_c_completes_the_run(cli):
    process, _ = script(
        """try:
    with m:
        print()
        time.sleep(60)
except KeyboardInterrupt:
    print(m.flags)"""
    )
    os.killpg(process.pid, signal.SIGINT)
    assert "failed" in process.communicate()[0]
    assert tags(cli, "run")["@capture"] == "ok"


def test_a_killed_script_leaves_no_sampler_although_its_child_lives(cli):
    process, line = script(
        """with m:
    if os.fork():
        print(m._sampler._process.pid)
    time.sleep(60)"""
    )
    process.kill()
    process.wait()

    def ended():
        try:
            return ") Z " in Path(f"/proc/{int(line)}/stat").read_text()
        except OSError:
            return True

    try:
        eventually(ended)
    finally:
        os.killpg(process.pid, signal.SIGKILL)
    assert tags(cli, "run") == {"@command": "failed", "@capture": "ok"}
