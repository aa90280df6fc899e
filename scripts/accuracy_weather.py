"""Measures the figures of docs/accuracy.md that use a weather model, and prints Markdown tables.

Scores are computed here from `forecast --all`, on the same rows for every model.
"""

import argparse
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from measure import heliocast, print_header, print_row, settings
from peers import trees, weather
from peers.weather import BUENOS_AIRES
from scoring import LEADS, coverage, forecast_table, rmse

DELAY_HOURS = 6
# The benchmark's 19 quantile levels, (k + 0.5) / 19, by the names of their columns.
LEVELS = {f"p{round(100 * (k + 0.5) / 19, 1):g}": (k + 0.5) / 19 for k in range(19)}


def day_ahead_rows(folder: Path, stations: pd.DataFrame, ours: pd.DataFrame, year: int) -> pd.DataFrame:
    """The benchmark's rows: stamped from 1 January to 30 December in standard time, with a zenith under 85°."""
    tables = []
    for station in stations.itertuples():
        truth = weather.read_table(folder / station.file).rename(columns={"ghi": "truth"})
        runs = weather.read_table(folder / station.weather).rename(columns={"ghi": "raw"})
        local = truth["period_end"] + station.standard_offset_h * weather.HOUR
        wanted = (local >= f"{year}-01-01") & (local < f"{year}-12-31") & (truth["zenith"] < 85)
        issue = local.dt.floor("D") - 6 * weather.HOUR
        truth = truth.assign(site=station.site, issue_time=issue)[wanted]
        tables.append(truth.merge(runs[["period_end", "raw"]], on="period_end"))
    rows = pd.concat(tables).merge(ours, on=["site", "issue_time", "period_end"], how="left")
    if rows["ghi"].isna().any():
        raise RuntimeError("some rows of the benchmark got no forecast")
    misses = {level: rows["truth"] - rows[name] for name, level in LEVELS.items()}
    losses = [np.maximum(level * miss, (level - 1) * miss) for level, miss in misses.items()]
    return rows.assign(crps=2 * np.mean(losses, axis=0))


def day_ahead(folder: Path, model: Path, year: int, options: list[str]) -> None:
    stations, sites = pd.read_csv(folder / "sites.csv"), ["--sites", folder / "sites.csv"]
    training = heliocast("train", *sites, "-c", "day-ahead", "--until", f"{year}-01-01", *options, "-o", model)
    ours = forecast_table(model, *sites, "--from", f"{year}-01-01", "--daily", "18:00")
    rows = day_ahead_rows(folder, stations, ours, year)
    by_site = [rows[rows["site"] == site] for site in stations["site"]]
    print_header("", "Mean", *stations["site"])
    for name, scores in {
        "RMSE of the raw run": [rmse(site["raw"] - site["truth"]) for site in by_site],
        "RMSE": [rmse(site["ghi"] - site["truth"]) for site in by_site],
        "CRPS": [site["crps"].mean() for site in by_site],
        "p10-p90 covers, %": [100 * coverage(site) for site in by_site],
    }.items():
        print_row(name, f"**{np.mean(scores):.2f}**", *(f"{score:.1f}" for score in scores))
    print(f"\n{len(rows):,} rows; trained in {training.seconds:.0f} s and {training.megabytes:.0f} MB")


def daily_coverage(model: Path, data: list[object], rows: pd.DataFrame) -> str:
    """Of a day's total, issued at its start, on the days that lack no reading in full daylight."""
    totals = forecast_table(model, *data, "--totals", "--local", "-03:00", "--daily", "00:00", "--day", "0")
    light = rows["ghi"].where(rows["ghi"].notna() | (rows["zenith"] < 85), 0)
    days = light.groupby((rows.index - 3 * weather.HOUR).strftime("%Y-%m-%d")).agg(lambda day: day.sum(skipna=False))
    totals = totals.assign(truth=totals["day"].map(days) / 1000).dropna(subset="truth")
    return f"{coverage(totals):.1%} of {len(totals)} days"


def within_the_day(folder: Path, model: Path, options: list[str]) -> None:
    readings, runs, history_model = folder / "ghi.csv.gz", folder / "weather.csv.gz", model.with_suffix(".history")
    place = ["--lat", BUENOS_AIRES.latitude, "--lon", BUENOS_AIRES.longitude, "--elevation", BUENOS_AIRES.altitude]
    training = [readings, *place, "--until", "2024-01-01", *options]
    cost = heliocast("train", *training, "--weather", runs, "-o", model)
    heliocast("train", *training, "-o", history_model)
    cases: dict[str, list[object]] = {
        "heliocast": [model, readings, "--weather", runs],
        "Readings withheld": [model, "--weather", runs],
        "Runs withheld": [model, readings],
        "Trained without runs": [history_model, readings],
    }
    tables = {name: forecast_table(*data, "--from", "2024-01-01") for name, data in cases.items()}
    rows, run_table = trees.with_sun(weather.read_hours(readings), BUENOS_AIRES), weather.read_table(runs)
    is_training = rows.index.year < 2024
    truth = rows["ghi"][~is_training & (rows["zenith"] < 85)].dropna()

    def at_lead(name: str, lead: int) -> pd.DataFrame:
        table = tables[name][tables[name]["lead"] == lead].set_index("period_start")
        return table.reindex(truth.index).assign(truth=truth).dropna(subset="ghi")

    print_header("Lead, h", "Hours forecast", "Raw run", "LightGBM", "Against LightGBM", *cases)
    for lead in LEADS:
        inputs = trees.weather_inputs(rows, run_table, lead, DELAY_HOURS)
        ours = at_lead("heliocast", lead)
        theirs = rmse((trees.forecast(rows, is_training, lead, inputs) - truth)[ours.index])
        # A case that lacks a source is scored on the rows that its rival has too.
        has_run = inputs["ghi"].dropna().index
        has_history = at_lead("Trained without runs", lead).index
        subsets = [ours.index, has_run, has_history, has_history]
        scored = [at_lead(name, lead).filter(subset, axis=0) for name, subset in zip(cases, subsets, strict=True)]
        errors = [rmse(case["ghi"] - case["truth"]) for case in scored]
        cells = [f"{error:.1f} ({coverage(case):.0%})" for error, case in zip(errors, scored, strict=True)]
        rivals = [f"{rmse((inputs['ghi'] - truth).dropna()):.1f}", f"{theirs:.1f}", f"{errors[0] / theirs - 1:+.1%}"]
        print_row(lead, f"{len(ours) / len(truth):.1%}", *rivals, *cells)
    for name, (chosen, *data) in cases.items():
        covered = daily_coverage(Path(str(chosen)), [*data, "--from", "2024-01-01"], rows)
        print(f"\n{name}: the band of a day's total covers {covered}", end="")
    print(f"\nTrained in {cost.seconds:.0f} s and {cost.megabytes:.0f} MB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds day-ahead/ and buenos-aires/")
    parser.add_argument("--only", choices=["day-ahead", "buenos-aires"])
    parser.add_argument("--development", action="store_true", help="day-ahead only: train on 2017-2018, score 2019")
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE", help="a config key for training")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        model = Path(scratch) / "model"
        if options.only != "buenos-aires":
            day_ahead(options.data / "day-ahead", model, 2019 if options.development else 2020, settings(*options.set))
        if options.only != "day-ahead" and not options.development:
            within_the_day(options.data / "buenos-aires", model, settings(*options.set))


if __name__ == "__main__":
    main()
