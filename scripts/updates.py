"""Measures what fortnightly `train --init` updates do to a model, at SURFRAD stations. Prints a Markdown table.

Each station's model is trained on 2023 and then updated 13 times, each update starting from the one before. An update
and the model that it started from are scored on the same rows of the weeks that follow.
"""

import argparse
import csv
import json
import statistics
import tempfile
from datetime import date, timedelta
from pathlib import Path

from measure import heliocast, print_header, print_row

START = date(2024, 1, 1)
FORTNIGHT = timedelta(days=14)
UPDATES = 13


def score(model: Path, data: list[object], start: date, weeks: int) -> tuple[list[float], list[float]]:
    """For each lead, the daytime RMSE and the share that the 80% band covers."""
    period = ["--from", start, "--until", start + timedelta(weeks=weeks)]
    result = json.loads(heliocast("evaluate", model, *data, *period, "--json").output)
    errors = [s["rmse"] for s in result["scores"] if s["model"] == "model" and s["rows"] == "day"]
    return errors, [s["coverage"] for s in result["quantile_scores"] if s["model"] == "model"]


def follow(first: Path, data: list[object], *, all_rows: bool, weeks: int) -> list[str]:
    """Updates `first` again and again, and gives the cells of its row in the table."""
    rises: list[float] = []
    shifts: list[float] = []
    earlier = first
    for update in range(1, UPDATES + 1):
        end = START + update * FORTNIGHT
        later = first.with_name(f"{update}.model")
        rows = ["--until", end] if all_rows else ["--from", end - FORTNIGHT, "--until", end]
        heliocast("train", *data, *rows, "--init", earlier, "-o", later)
        before, after = (score(model, data, end, weeks) for model in (earlier, later))
        rises += [new / old - 1 for old, new in zip(before[0], after[0], strict=True)]
        shifts += [abs(new - old) for old, new in zip(before[1], after[1], strict=True)]
        earlier = later
    before, after = (score(model, data, START + UPDATES * FORTNIGHT, 26) for model in (first, earlier))
    overall = statistics.mean(after[0]) / statistics.mean(before[0]) - 1
    coverage = f"{statistics.mean(before[1]):.1%} to {statistics.mean(after[1]):.1%}"
    return [f"{max(rises):+.2%}", f"{100 * max(shifts):.1f}", f"{overall:+.2%}", coverage]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds surfrad/")
    parser.add_argument("--stations", nargs="+", default=["bon", "dra", "psu"])
    parser.add_argument("--weeks", type=int, default=2, help="how long after each update is scored")
    options = parser.parse_args()
    folder = options.data / "surfrad"
    stations = {row["site"]: row for row in csv.DictReader((folder / "sites.csv").read_text().splitlines())}
    worst = ["Worst RMSE change at any lead", "Largest coverage change, points"]
    print_header("Station", "Rows given", *worst, "RMSE change after all 13", "Coverage")
    with tempfile.TemporaryDirectory() as scratch:
        first = Path(scratch) / "0.model"
        for name in options.stations:
            site = stations[name]
            data: list[object] = [folder / site["file"]]
            for key in ("lat", "lon", "elevation", "tz", "label"):
                data += [f"--{key}", site[key]]
            heliocast("train", *data, "--until", START, "-o", first)
            for all_rows in (False, True):
                cells = follow(first, data, all_rows=all_rows, weeks=options.weeks)
                print_row(name, "all" if all_rows else "the fortnight", *cells)


if __name__ == "__main__":
    main()
