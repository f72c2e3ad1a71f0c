"""leap.load(), on made-up runs whose energy is known."""

import json
import math
import os
import pickle
import shutil
import subprocess
import warnings
from pathlib import Path

import pandas as pd
import pytest

import leap

ROOT = Path(__file__).parents[2]
COMMANDS = [
    {"name": "NA", "seconds": 0.05, "watts": 3, "parameters": {"x": "007"}},
    {"name": "=b", "seconds": 0.03, "watts": 6, "parameters": {"x": "NA"}},
]


@pytest.fixture
def steady(cli):
    """Makes a run of 4 s at 2 W, give or take a ripple, with these calipers."""

    def make(calipers, name="run", rail="CPU", lost=()):
        rows = (
            f"{i / 1000},{2 + (-1) ** i / 1000}\n" for i in range(4001) if i not in lost
        )
        Path("table.csv").write_text(f"time (s),{rail} (W)\n" + "".join(rows))
        cli("import", "table.csv", "-o", f"./{name}")
        Path(name, "Energy_Caliper_Control_File").write_text("\n".join(calipers))
        return name

    return make


def study(name, *options):
    """Makes a study of two commands."""
    script = ROOT / "tests/models/made_up_study.py"
    command = [script, name, "--commands", json.dumps(COMMANDS), *options]
    subprocess.run(command, check=True, capture_output=True)
    return name


def assert_same(frame, rows):
    assert len(frame) == len(rows)
    for name in rows[0]:
        if pd.api.types.is_numeric_dtype(frame[name]):
            got = [None if pd.isna(value) else value for value in frame[name]]
            assert got == [None if r[name] == "NA" else float(r[name]) for r in rows]


@pytest.mark.parametrize("pool", [False, True])
def test_tables_equal_the_command_lines(cli, pool):
    runs = [study("a", "--runs=3"), study("b", "--runs=3", "--seed=2")]
    run = leap.load(runs, pool=pool, left_out=True)
    report = ["report", *runs, "--format=tsv", *["--pool"] * pool]
    assert list(run.regions) == [*cli(*report)[0], "counted"]
    assert_same(run.regions, cli(*report))
    assert_same(run.summary, cli(*report, "--summary"))
    assert set(run.summary["run"]) == ({"a+b"} if pool else {"a", "b"})
    whole = run.summary[run.summary["tag"] == "@command"]
    assert list(whole["n"]) == ([6, 6] if pool else [3] * 4)
    assert list(whole["command"][:2]) == ["NA", "=b"]
    assert list(whole["parameter_x"][:2]) == ["007", "NA"]
    assert run.summary["parameter_x"].isna().any()
    assert run.summary["mean_c"].dtype == "float64"
    assert run.regions["iteration"].dtype == "Int64"
    assert_reps_add_up(run, "@command")


def assert_reps_add_up(run, tag):
    """Each caliper's samples have the time and the energy of its row."""
    samples = run.samples(tag, rate=200)
    rows = run.regions[run.regions["tag"] == tag].set_index(["run", "rep"])
    groups = dict(list(samples.groupby(["run", "rep"], observed=True)))
    assert set(groups) == set(rows.index)
    for key, group in groups.items():
        row = rows.loc[key]
        watts = group[f"{row['rail']} (W)"]
        joules = (watts * group["duration (s)"]).sum()
        assert joules == pytest.approx(row["energy_j"], rel=1e-5)
        assert group["time (s)"].iloc[0] == pytest.approx(row["start_s"], abs=1e-6)
        assert set(group["command"]) == {row["command"]}
        assert set(group["session"]) == {row["session"]}


def test_what_the_summary_leaves_out_is_left_out(steady):
    run = steady(
        [
            "x, a, 0.1s, 0.2s, flags=warmup",
            "x, a, 0.3s, 0.5s",
            "x, a, 0.6s, 0.7s, flags=failed",
            "x, a, 0.8s, 1.2s, flags=paused",
            "x, a, 3.9s, 5s",
            "x, a, 2s, NA",
            "x, bad, 2s, 3s, flags=failed",
        ]
    )
    counted, whole = leap.load(run), leap.load(run, left_out=True)
    rows = counted.regions.query("tag == 'a'")
    assert list(rows["energy_j"]) == pytest.approx([0.4, 0.8], rel=1e-3)
    assert set(counted.samples("a")["rep"]) == {2, 4}
    assert list(whole.regions.query("tag == 'a'")["counted"]) == [0, 1, 0, 1, 0, 0]
    assert set(whole.samples("a").query("not counted")["rep"]) == {1, 3, 5}
    assert "3 calipers that count, 5 that" in repr(counted)
    with pytest.warns(leap.LeapWarning, match="left_out=True"):
        assert counted.samples("bad").empty
    with pytest.raises(leap.LeapError, match='"ba"'):
        counted.samples("ba")


def test_samples_do_not_repeat_the_warnings_of_load(steady):
    with pytest.warns(leap.LeapWarning, match="not within the samples"):
        run = leap.load(steady(["x, a, 1s, 2s", "x, b, 7s, 8s"]))
    with warnings.catch_warnings():
        warnings.simplefilter("error", leap.LeapWarning)
        assert len(run.samples("a", rate=1)) == 1


def test_a_failure_takes_its_iterations_sum_with_it(steady):
    run = leap.load(
        steady(
            [
                "x, a, 0.1s, 0.2s, iteration=1",
                "x, a, 0.2s, 0.4s, iteration=1",
                "x, a, 1.1s, 1.5s, iteration=2",
                "x, a, 1.5s, 1.6s, iteration=2, flags=failed",
                "between, a, 2s, 2.5s",
                "x, a, 3s, 3.5s, iteration=3",
            ]
        )
    )
    sums = run.regions.query("tag == 'a'").groupby("iteration")["energy_j"].sum()
    assert list(run.regions.query("tag == 'a'")["rep"]) == [1, 2, 6]
    assert list(sums) == pytest.approx([0.6, 1.0], rel=1e-3)
    mean_j = run.summary.query("tag == 'a'")["mean_j"].item()
    assert sums.mean() == pytest.approx(mean_j)


def test_a_long_table_is_whole(steady):
    lines = [f"x, t{i % 7}, {i / 500}s, {(i + 1) / 500}s" for i in range(2000)]
    rows = leap.load(steady(lines)).regions[:-1]
    assert list(rows["tag"]) == [f"t{i % 7}" for i in range(2000)]
    assert rows["energy_j"].sum() == pytest.approx(8)


def test_text_stays_text(steady):
    tags = ["NA", "1.10", "007", "=x", "'=x", 'a"b', "a\tb", "a,b", "-r", "nan", "é"]
    quoted = ['"' + tag.replace('"', '""') + '"' for tag in tags]
    name = steady([f"NA, {tag}, 1s, 2s" for tag in quoted], "-1.10", rail="=é")
    run = leap.load(name)
    assert list(run.regions["tag"]) == list(run.summary["tag"]) == [*tags, "@capture"]
    assert set(run.regions["description"][:-1]) == {"NA"}
    assert set(run.regions["run"]) == {"-1.10"}
    for tag in tags:
        assert list(run.samples(tag, rate=1)["=é (W)"]) == pytest.approx([2], rel=1e-3)


def test_the_attribute_flags_gives_no_wrong_answer(steady):
    run = leap.load(steady(["x, a, 1s, 2s"]))
    rows = run.regions
    derived = [
        rows,
        run.summary,
        run.samples("a"),
        rows[rows["tag"] == "a"].copy(),
        rows.iloc[0],
        rows.set_index("tag").loc["a"],
        next(rows.iterrows())[1],
        pd.concat([rows, rows]),
        rows.merge(rows[["tag"]]),
        pickle.loads(pickle.dumps(rows)),
    ]
    for each in derived:
        for misuse in ["x.flags == 'ok'", "x.flags != 'ok'", "'gap' in x.flags"]:
            with pytest.raises(TypeError, match=r'\["flags"\]'):
                eval(misuse, {"x": each})
    with pytest.raises(TypeError):
        rows.apply(lambda row: row.flags == "ok", axis=1)
    with pytest.raises(AttributeError, match=r'\["flags"\]'):
        rows.flags.str.contains("gap")
    assert len(rows.query("flags == 'ok'")) == 2
    pd.testing.assert_frame_equal(rows, pd.DataFrame(rows))
    assert not rows.set_flags(allows_duplicate_labels=False).flags[
        "allows_duplicate_labels"
    ]


def test_samples_are_the_command_lines_and_show_a_gap(cli, steady):
    name = steady(["x, a, 0.5005s, 2.5s"], lost=range(1001, 2000))
    run = leap.load(name)
    expected = cli("export", name, "--tag=a")
    whole = cli("export", name)
    os.chdir("/")
    assert_same(run.samples("a"), expected)
    assert_same(run.samples(), whole)
    lost = run.samples().query("flags == 'gap'")
    assert len(lost) == 1 and math.isnan(lost["CPU (W)"].item())
    assert 1 < lost["time (s)"].item() < 2


def test_samples_keep_their_last_bit(cli):
    cli("acquire", "-d", "sim,unpaced,rails=1", "--duration=0.5", "-o", "run")
    run = leap.load("run")
    assert run.simulated and "(simulated)" in repr(run)
    samples = run.samples(quantity=["current", "voltage"])
    assert_same(samples, cli("export", "run", "--quantity=current,voltage"))
    assert set(samples["source"]) == {"simulated"}


@pytest.mark.parametrize(
    ("firsts", "sessions"), [([3], [1, 1, 2, 2]), ([3, 2], [1, 2, 2, 2])]
)
def test_samples_cover_each_session_without_its_repeated_rounds(firsts, sessions):
    study("run", "--runs=3")
    for number, first in enumerate(firsts, 2):
        study(
            f"run/session-{number}", f"--first={first}", "--runs=4", f"--seed={number}"
        )
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        run = leap.load("run")
        assert_reps_add_up(run, "@command")
        assert set(run.samples(rate=10)["session"]) == {1, 2}
    assert not [each for each in caught if "first alone" in str(each.message)]
    rows = run.regions.query("tag == '@command' and command == 'NA'")
    assert list(rows["iteration"]) == [1, 2, 3, 4]
    assert list(rows["session"]) == sessions


def test_a_run_of_version_1_needs_no_tables():
    shutil.copytree(ROOT / "tests/data/version-1", "run")
    # Not even root can store a table where a folder has its name.
    os.mkdir("run/regions.tsv")
    with warnings.catch_warnings():
        warnings.filterwarnings("error", ".*not updated")
        run = leap.load("run")
    assert run.regions["energy_j"].gt(0).all()
    with pytest.raises(leap.LeapError, match="several devices.* rate=100"):
        run.samples()
    assert len(run.samples(rate=100)) > 10


def test_other_calipers_replace_the_runs(steady):
    name = steady(["x, a, 1s, 2s"])
    Path("other").write_text("x, b, 1s, 3s\n")
    run = leap.load(name, control=Path("other"))
    assert run.regions["energy_j"][0] == pytest.approx(4, rel=1e-3)
    assert list(run.samples("b", rate=1)["time (s)"]) == [1, 2]


def test_messages_become_warnings_and_exceptions(steady, monkeypatch):
    name = steady(["x, a, 1s, 2s"])
    shutil.copytree(name, "copy")
    with pytest.warns(leap.LeapWarning, match="also called") as caught:
        assert leap.load(name, "copy").samples(rate=1)["run"].nunique() == 2
    assert [each.filename for each in caught] == [__file__]
    with pytest.raises(leap.LeapError, match="absent"):
        leap.load(name, "absent")
    with pytest.raises(ValueError, match="at least one"):
        leap.load([])
    monkeypatch.setenv("PATH", "/nowhere")
    with pytest.raises(leap.LeapError, match="not on the PATH.*make install"):
        leap.load(name)
