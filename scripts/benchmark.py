"""Times heliocast's commands beside the same networks in PyTorch and ONNX Runtime, and prints Markdown tables.

heliocast is timed as a whole process, with start-up, reading, validation and writing. A peer is timed on its loop
over batches alone. Runs alternate, and each figure is the median of its repeats.
"""

import argparse
import json
import re
import statistics
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from measure import Run, heliocast, median, peer, print_header, print_row, python_of, run, settings

ALLOCATOR = {"MALLOC_TRIM_THRESHOLD_": str((1 << 31) - 1), "MALLOC_MMAP_MAX_": "0"}
AVX2 = {"HELIOCAST_ISA": "avx2", "ATEN_CPU_CAPABILITY": "avx2", "ONEDNN_MAX_CPU_ISA": "AVX2"}
AVX2 |= {"MKL_ENABLE_INSTRUCTIONS": "AVX2"}
SMALL = settings("model=network", "leads=1", "quantiles=[]")


@dataclass
class Case:
    name: str
    config: list[str]
    epochs: int
    environment: dict[str, str] = field(default_factory=dict)


def cases() -> list[Case]:
    narrow = settings("network.units=100", "network.filters=48", "features.window=48", "training.batch=64")
    wide = settings("network.units=330", "network.filters=100", "features.window=12", "training.batch=250")
    both = [("paper", "no attention"), ("paper-attention", "attention")]
    return [
        *(Case(f"Paper, {name}", ["-c", config], 6) for config, name in both),
        Case("Default network", SMALL, 20),
        *(Case(f"100 units, window 48, batch 64, {name}", ["-c", config, *narrow], 2) for config, name in both),
        *(Case(f"330 units, window 12, batch 250, {name}", ["-c", config, *wide], 2) for config, name in both),
        *(Case(f"AVX2, paper, {name}", ["-c", config], 1, AVX2) for config, name in both),
    ]


def peer_settings(task: str, case: Case, options: argparse.Namespace) -> dict[str, dict[str, Any]]:
    plain = {"bf16": False, "tuned": False, "compile": False, "onnx": False, "environment": {}}
    tuned = plain | {"tuned": True, "environment": ALLOCATOR}
    peers = {"defaults": plain, "tuned fp32": tuned}
    if not case.environment:  # AVX2 has no bf16, and ONNX Runtime cannot be held to it.
        peers["tuned bf16"] = tuned | {"bf16": True}
        if options.compile:
            peers["compiled bf16"] = tuned | {"bf16": True, "compile": True}
        if task == "forecast" and options.onnx:
            peers["ONNX Runtime"] = tuned | {"onnx": True}
    return peers


class Benchmark:
    def __init__(self, options: argparse.Namespace, scratch: Path) -> None:
        self.options, self.scratch = options, scratch
        self.years = sorted((options.data / "thar").glob("*.csv"))
        self.model = scratch / "model"

    def ours(self, task: str, case: Case) -> tuple[Run, int]:
        """The run, and the number of windows that went through the network, not counting validation."""
        common = ["--device", self.options.device, "--verbose", "-o"]
        if task == "train":
            command = ["train", *self.years[:6], *case.config, "--epochs", case.epochs, *common, self.model]
            done = heliocast(*command, environment=case.environment)
            return done, sum(map(int, re.findall(r"training on (\d+) windows", done.log)))
        output = self.scratch / "forecast.csv"
        done = heliocast("forecast", self.model, *self.years, "--all", *common, output, environment=case.environment)
        rows = [line.split(",") for line in output.read_text().splitlines()[1:]]
        return done, sum(case.config != SMALL or float(row[6]) > 0 for row in rows)  # Its nights need no network.

    def theirs(self, task: str, case: Case, setting: dict[str, Any]) -> tuple[Run, float]:
        model = json.loads(heliocast("explain", self.model, "--json").output)
        sensors = len(set(model["inputs"]["history"]) & set(model["config"]["features"]["optional"]))
        batch = model["config"]["training"]["batch"] if task == "train" else self.options.forecast_batch
        job = {"model": model, "sensors": sensors, "task": task, "batch": batch, "device": self.options.device}
        job |= setting | {"seconds": self.options.seconds}
        python = python_of("onnx") if setting["onnx"] else ""
        done = peer("network", json.dumps(job), environment=setting["environment"] | case.environment, python=python)
        return done, float(done.output)

    def compare(self, task: str, case: Case) -> None:
        peers = peer_settings(task, case, self.options)
        ours: list[tuple[Run, int]] = []
        theirs: dict[str, list[tuple[Run, float]]] = {name: [] for name in peers}
        for _ in range(self.options.repeats):
            ours.append(self.ours(task, case))
            for name, setting in peers.items():
                theirs[name].append(self.theirs(task, case, setting))
        speed = statistics.median(windows / done.seconds for done, windows in ours)
        speeds = {name: statistics.median(rate for _, rate in runs) for name, runs in theirs.items()}
        best = max(speeds, key=lambda name: speeds[name])
        memory = f"{ours[0][0].megabytes:.0f} / {theirs[best][0][0].megabytes:.0f}"
        rates = [f"{speed:,.0f}", f"{speeds['defaults']:,.0f}", f"{speeds[best]:,.0f} ({best})"]
        print_row(case.name, task, *rates, f"**{speed / speeds[best]:.2f}**", memory)

    def live(self) -> None:
        latest, description = self.scratch / "latest.csv", self.scratch / "model.json"
        latest.write_text("".join(self.years[-1].read_text().splitlines(keepends=True)[: 3 + 36]))
        heliocast("train", self.years[0], "-c", "paper", "--epochs", 1, "-o", self.model)
        description.write_text(heliocast("explain", self.model, "--json").output)
        default = self.scratch / "default.model"
        heliocast("train", *self.years[:2], "-o", default)
        contests: dict[str, tuple[Path, Callable[[], Run]]] = {
            "The default model, against Python's imports alone": (
                default,
                lambda: run([sys.executable, "-c", "import torch, pandas, pvlib"]),
            ),
            "The paper's network, against a Python script": (
                self.model,
                lambda: peer("live", latest, self.scratch / "weights", description),
            ),
        }
        print_header("One live forecast", "heliocast, s", "Python, s", "Ratio", "Peak MB, ours / theirs")
        for name, (model, python) in contests.items():
            pairs = [(heliocast("forecast", model, latest), python()) for _ in range(7)]
            ours, theirs = (median(runs) for runs in zip(*pairs, strict=True))
            figures = [f"{ours.seconds:.3f}", f"{theirs.seconds:.2f}", f"**{theirs.seconds / ours.seconds:.0f}**"]
            print_row(name, *figures, f"{ours.megabytes:.0f} / {theirs.megabytes:.0f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds thar/")
    parser.add_argument("--only", default="", help="a regular expression for the cases' names, or 'live'")
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--seconds", type=float, default=3, help="how long each peer's loop is timed")
    parser.add_argument("--forecast-batch", type=int, default=256, help="the peers' batch for forecasts")
    parser.add_argument("--compile", action="store_true", help="also try torch.compile")
    parser.add_argument("--onnx", action="store_true", help="also try ONNX Runtime, for forecasts")
    parser.add_argument("--device", choices=["cpu", "cuda"], default="cpu")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        benchmark = Benchmark(options, Path(scratch))
        print_header("Windows a second", "Task", "heliocast", "PyTorch", "Best peer", "Ratio", "Peak MB, ours / theirs")
        for case in cases():
            for task in ("train", "forecast") if re.search(options.only, case.name) else ():
                benchmark.compare(task, case)
        if re.search(options.only, "live"):
            benchmark.live()


if __name__ == "__main__":
    main()
