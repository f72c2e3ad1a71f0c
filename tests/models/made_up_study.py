#!/usr/bin/env python3
"""Makes the run of a made-up study, whose true figures are known, at once.

Each command draws constant watts for a time, both scattered by a seeded noise,
on top of an idle power. The trace is imported by `leap`, from PATH, and run.json
then gets what `leap bench` would have recorded. The truth of each iteration
goes to standard output as TSV.

--commands takes a JSON array in place of the usual compressors. Each item has
`name`, `seconds` and `watts` (above idle), and may have `parameters`, `metrics`,
`template`, `work` (which adds a caliper `job`) and `fails` (a list of iterations).
"""

import argparse
import json
import random
import subprocess
import tempfile
from pathlib import Path
from typing import Any

RATE_HZ = 1000
PAUSE_SAMPLES = 5
IDLE_SAMPLES = 500
SENSOR_NOISE_W = 0.01

Json = dict[str, Any]


def compressors() -> list[Json]:
    return [
        {
            "name": f"{tool} -{level} -T{threads}",
            "seconds": base_s * (1 + level / 3) / threads**0.8,
            "watts": 4 * threads,
            "parameters": {"tool": tool, "level": str(level), "threads": str(threads)},
            "metrics": {"ratio": round(ratio + level / 10, 3)},
        }
        for tool, base_s, ratio in (
            ("gzip", 0.1, 3),
            ("zstd", 0.04, 3.1),
            ("xz", 0.3, 4),
        )
        for level in (1, 6, 9)
        for threads in ((1,) if tool == "gzip" else (1, 2))
    ]


class Study:
    def __init__(self, options: argparse.Namespace) -> None:
        self.options = options
        self.random = random.Random(options.seed)
        self.watts: list[float] = []
        self.calipers: list[str] = []
        self.entries: list[Json] = []

    def draw(self, watts: float, samples: int) -> tuple[str, float]:
        """Extends the trace. Returns the stretch as START, END, and its joules."""
        start = len(self.watts)
        level = self.options.gain * (self.options.idle_w + watts)
        self.watts += [self.random.gauss(level, SENSOR_NOISE_W) for _ in range(samples)]
        times = f"{start / RATE_HZ}s, {len(self.watts) / RATE_HZ}s"
        joules = sum(self.watts[start:]) / RATE_HZ
        return times, joules

    def idle(self) -> None:
        self.draw(0, PAUSE_SAMPLES)
        self.calipers.append(f"idle, @idle, {self.draw(0, IDLE_SAMPLES)[0]}")
        self.draw(0, PAUSE_SAMPLES)

    def execute(self, command: Json, iteration: int) -> None:
        noise = self.options.noise
        samples = round(RATE_HZ * command["seconds"] * self.random.gauss(1, noise))
        times, joules = self.draw(
            command["watts"] * self.random.gauss(1, noise), samples
        )
        self.draw(0, PAUSE_SAMPLES)
        failed = iteration in command.get("fails", [])
        label = command["name"].replace('"', '""')
        if "work" in command:
            self.calipers.append(f", job, {times}, work={command['work']}")
        self.calipers.append(
            f', @command, {times}, iteration={iteration}, command="{label}"'
            + (", flags=failed" if failed else "")
        )
        self.entries.append(
            {
                "iteration": iteration,
                "command": command["name"],
                "warmup": False,
                "exit_status": int(failed),
                "user_s": samples / RATE_HZ,
                "system_s": 0,
                "max_rss_kib": 1000 * command["watts"],
                "metrics": command.get("metrics", {}),
            }
        )
        print(command["name"], iteration, samples / RATE_HZ, joules, sep="\t")

    def save(self, commands: list[Json]) -> None:
        run = Path(self.options.run)
        with tempfile.TemporaryDirectory() as folder:
            trace = Path(folder, "made-up.csv")
            trace.write_text("power (W)\n" + "".join(f"{w:.6f}\n" for w in self.watts))
            words = ["import", str(trace), "-r", str(RATE_HZ), "--kind", "mean"]
            subprocess.run(
                ["leap", *words, "-o", str(run)], check=True, capture_output=True
            )
        (run / "Energy_Caliper_Control_File").write_text(
            "\n".join(self.calipers) + "\n"
        )
        info = json.loads((run / "run.json").read_text())
        info.pop("control", None)
        info["commands"] = [command["name"] for command in commands]
        info["scripts"] = [c.get("script", c["name"]) for c in commands]
        info["templates"] = [c.get("template", "") for c in commands]
        info["parameters"] = [command.get("parameters", {}) for command in commands]
        info["metrics"] = {m: "made up" for c in commands for m in c.get("metrics", {})}
        info["seed"] = str(self.options.seed)
        info["machine"] = {"hostname": self.options.host}
        info["runs"] = self.entries
        if self.options.first > 1:
            info["first_iteration"] = self.options.first
        (run / "run.json").write_text(json.dumps(info))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run", help="the new run's folder")
    parser.add_argument("--commands", type=json.loads, default=compressors())
    parser.add_argument("--runs", type=int, default=10, help="the last iteration")
    parser.add_argument("--first", type=int, default=1, help="the first iteration")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--noise", type=float, default=0.03, help="as a share")
    parser.add_argument("--idle-w", type=float, default=2)
    parser.add_argument("--gain", type=float, default=1, help="scales all watts")
    parser.add_argument("--host", default="made-up")
    options = parser.parse_args()
    study = Study(options)
    print("command\titeration\tduration_s\tenergy_j")
    study.idle()
    for iteration in range(options.first, options.runs + 1):
        for command in study.random.sample(options.commands, len(options.commands)):
            study.execute(command, iteration)
    study.idle()
    study.save(options.commands)


if __name__ == "__main__":
    main()
