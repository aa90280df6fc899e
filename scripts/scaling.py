"""Measures how time and memory grow with rows and with sites, and what killing the program leaves behind."""

import argparse
import json
import random
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd

from measure import PROGRAM, Run, heliocast, median, peer, print_header, print_row, settings
from peers import weather

QUICK = ["--epochs", "2", *settings("trees.rounds=30")]


def cost(run: Run) -> str:
    return f"{run.seconds:.2f} s, {run.megabytes:.0f} MB"


def rows(years: list[Path], scratch: Path) -> None:
    model, forecasts = scratch / "model", scratch / "forecasts.csv"
    commands: dict[str, Callable[[list[Path]], list[object]]] = {
        "inspect": lambda data: ["inspect", *data],
        "features": lambda data: ["features", *data, "-o", scratch / "table.csv"],
        "train": lambda data: ["train", *data, *QUICK, "-o", scratch / f"{len(data)}.model"],
        "forecast": lambda data: ["forecast", model, *data],
        "forecast --all": lambda data: ["forecast", model, *data, "--all", "-o", f"{forecasts}{len(data)}"],
        "evaluate": lambda data: ["evaluate", model, *data],
        "verify": lambda data: ["verify", *data, "--forecast", f"{forecasts}{len(data)}"],
        "explain": lambda data: ["explain", model, *data],
        "ablate": lambda data: ["ablate", *data, "--epochs", 1, "--seeds", 2, "-o", scratch / f"study{len(data)}"],
        "tune": lambda data: ["tune", *data, "--epochs", 1, "--trials", 2, "-o", scratch / f"tune{len(data)}"],
    }
    print_header("Command", "1 year", "10 years", "Time", "Memory")
    for name, command in commands.items():
        small, large = heliocast(*command(years[:1])), heliocast(*command(years[:10]))
        ratios = (large.seconds / small.seconds, large.megabytes / small.megabytes)
        print_row(f"`{name}`", cost(small), cost(large), *(f"{ratio:.1f}×" for ratio in ratios))


def fleets(years: list[Path], scratch: Path) -> None:
    """Each site has a file of its own, with two days of rows."""
    lines = years[-1].read_text().splitlines(keepends=True)
    for site in range(5000):
        (scratch / f"{site}.csv").write_text("".join(lines[:3] + lines[3 + site :][:48]))
    listed, status = scratch / "sites.csv", scratch / "status.json"
    command = ["forecast", scratch / "model", "--sites", listed, "-o", scratch / "out.csv", "--status", status]
    print_header("Sites", "Whole process")
    for count in (1, 5000, 500):
        listed.write_text("site,file\n" + "".join(f"s{site},{site}.csv\n" for site in range(count)))
        print_row(count, cost(median(heliocast(*command) for _ in range(3))))
    (scratch / "7.csv").unlink()
    (scratch / "8.csv").write_bytes(random.Random(1).randbytes(3000))
    heliocast(*command, code=3)
    sources = [site["source"] for site in json.loads(status.read_text())["sites"]]
    print(f"\nWith 2 of 500 files missing or garbled: exit code 3, and {sources.count('model')} model forecasts")


def minutes(years: list[Path], scratch: Path) -> None:
    hours = weather.read_nsrdb(years[1])["ghi"].to_numpy()
    stamps = np.datetime64("2000-12-31T18:30") + np.arange(10 * len(hours) * 60)
    ghi = np.interp(np.arange(len(stamps)) / 60 - 0.5, np.arange(10 * len(hours)), np.tile(hours, 10)).round(1)
    source, target = scratch / "minutes.csv", scratch / "table.csv"
    pd.DataFrame({"period_start": np.datetime_as_string(stamps, "s", "UTC"), "ghi": ghi}).to_csv(source, index=False)
    ours = heliocast("features", source, "--lat", 26.65, "--lon", 71.65, "-o", target)
    theirs = peer("features", source, target)
    print(f"\n`features` on ten years of minutes: {cost(ours)}; pandas and pvlib {cost(theirs)}")


def fine_steps(years: list[Path], scratch: Path) -> None:
    """Half a year and five years of 5-minute rows, with 288 leads. The forecasts are discarded."""
    hours = np.tile(weather.read_nsrdb(years[1])["ghi"].to_numpy(), 5)
    stamps = np.datetime64("2000-12-31T18:30") + 5 * np.arange(len(hours) * 12)
    ghi = np.interp((np.arange(len(stamps)) + 0.5) / 12 - 0.5, np.arange(len(hours)), hours).round(1)
    table = pd.DataFrame({"period_start": np.datetime_as_string(stamps, "s", "UTC"), "ghi": ghi})
    short, long, model = scratch / "short.csv", scratch / "long.csv", scratch / "fine.model"
    table[: len(table) // 10].to_csv(short, index=False)
    table.to_csv(long, index=False)
    place = ["--lat", "26.65", "--lon", "71.65"]
    heliocast("train", short, *place, "--step", "5min", "--until", "2001-02-01", *QUICK, "-o", model)
    print_header("5 minutes, 288 leads", "Half a year", "Five years")
    for command in (["forecast", "--all", "-o", "/dev/null"], ["evaluate"]):
        print_row(f"`{command[0]}`", *(cost(heliocast(*command, model, data)) for data in (short, long)))


def kills(years: list[Path], scratch: Path) -> None:
    output, moments, broken = scratch / "killed/output", random.Random(1), 0
    train = ["train", years[0], "--epochs", "1", *settings("model=network")]
    for command in (train, ["forecast", scratch / "model", years[0], "--all"]):
        output.unlink(missing_ok=True)
        seconds = heliocast(*command, "-o", output).seconds
        whole = output.read_bytes()
        old = whole[:2000]  # Enough for the command to know it as its own kind of file.
        for _ in range(50):
            output.write_bytes(old)
            process = subprocess.Popen([*map(str, [PROGRAM, *command, "-o", output])], stderr=subprocess.DEVNULL)
            time.sleep(moments.uniform(0.3, 1.1) * seconds)
            process.kill()
            process.wait()
            broken += output.read_bytes() not in (old, whole)
    print(f"\n100 kills left {broken} partial outputs, and these files: {[f.name for f in output.parent.iterdir()]}")


def main() -> None:
    parts = {part.__name__: part for part in (rows, fleets, minutes, fine_steps, kills)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds thar/")
    parser.add_argument("--only", choices=parts, nargs="+", default=parts)
    options = parser.parse_args()
    years = sorted((options.data / "thar").glob("*.csv"))
    with tempfile.TemporaryDirectory() as scratch:
        heliocast("train", *years[:2], "-o", Path(scratch) / "model")
        for name in options.only:
            parts[name](years, Path(scratch))


if __name__ == "__main__":
    main()
