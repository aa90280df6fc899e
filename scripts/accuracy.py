"""Measures every figure of docs/accuracy.md, with the LightGBM peer beside heliocast, and prints Markdown tables.

Point scores are computed here from `forecast --all`, on the same rows for every model.
"""

import argparse
import json
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from measure import heliocast, print_header, print_row, settings
from peers import trees, weather
from scoring import LEADS, PERIODS, coverage, forecast_table, rmse

DEVELOPMENT = {"thar": ("2004-01-01", "2004-01-01", "2006-01-01"), "mumbai": ("2023-11-01", "2023-11-01", "2024-11-01")}


def hourly(site: weather.HourlySite, period: tuple[str, str, str], model: Path) -> list[tuple[float, int, float]]:
    """For each lead: the ratio to the peer's RMSE, the rows, and the band's coverage."""
    data, test = [*site.files, *site.options], ["--from", period[1], "--until", period[2]]
    training = heliocast("train", *data, "--until", period[0], "-o", model)
    ours = forecast_table(model, *data, *test)
    scores = json.loads(heliocast("evaluate", model, *data, *test, "--json").output)
    observed = trees.with_sun(site.read(), site.location)
    results = []
    for lead in LEADS:
        peer = trees.forecast(observed, observed.index < period[0], lead)
        rows = ours[ours["lead"] == lead].set_index("period_start").assign(peer=peer, truth=observed["ghi"])
        rows = rows[observed["zenith"].reindex(rows.index) < 85].dropna()
        error, theirs = rmse(rows["ghi"] - rows["truth"]), rmse(rows["peer"] - rows["truth"])
        covered = coverage(rows)
        day = {s["model"]: s["rmse"] for s in scores["scores"] if s["lead"] == lead and s["rows"] == "day"}
        crps = {s["model"]: s["crps"] for s in scores["quantile_scores"] if s["lead"] == lead}
        figures = [f"{value:.1f}" for value in (day["cliper"], theirs, day["network"], day["trees"], day["global"])]
        band = [f"{covered:.1%}", f"{crps['model']:.1f} / {crps['ch_peen']:.1f}"]
        print_row(site.name, lead, *figures, f"**{error:.1f}**", f"{error / theirs - 1:+.1%}", *band)
        results.append((error / theirs, len(rows), covered))
    print_row(site.name, f"trained in {training.seconds:.0f} s and {training.megabytes:.0f} MB")
    return results


def hourly_table(data: Path, periods: dict[str, tuple[str, str, str]], model: Path) -> None:
    names = ["CLIPER", "LightGBM", "Our networks", "Our trees", "`global`, fine-tuned", "heliocast", "Against LightGBM"]
    print_header("Site", "Lead, h", *names, "p10-p90 covers", "CRPS / CH-PeEn's")
    results = [row for site in weather.hourly_sites(data) for row in hourly(site, periods[site.name], model)]
    ratios, rows, coverages = zip(*results, strict=True)
    print(f"\nMean against LightGBM {np.mean(ratios) - 1:+.1%}; coverage {np.average(coverages, weights=rows):.1%}")


def surfrad_errors(folder: Path, model: Path, *training: object) -> pd.DataFrame:
    """Trains on 2023, and gives the errors of 2024 where the file's own zenith angle is under 85°.

    As in the benchmark, rows with no supplied clear sky are not scored.
    """
    heliocast("train", *training, "-c", "surfrad", "--until", "2024-01-01", "-o", model)
    ours = forecast_table(model, "--sites", folder / "sites.csv", "--from", "2023-12-31")
    stations = pd.read_csv(folder / "sites.csv")
    files = [pd.read_csv(folder / row.file).assign(site=row.site) for row in stations.itertuples()]
    truth = pd.concat(files).assign(period_end=lambda table: pd.to_datetime(table["timestamp"], utc=True))
    truth = truth[(truth["zenith_angle"] < 85) & (truth["period_end"].dt.year == 2024)].dropna(subset="clear-sky_GHI")
    rows = truth.merge(ours, on=["site", "period_end"])
    return rows.assign(error=rows["ghi"] - rows["measured_GHI"]).dropna(subset="error")


def surfrad_table(folder: Path, model: Path, left_out: str) -> None:
    listed = pd.read_csv(folder / "sites.csv")
    print_header("Model", "Rows", "Pooled", *listed["site"])

    def report(name: str, *training: object) -> None:
        rows = surfrad_errors(folder, model, *training)
        by_site = [f"{rmse(rows[rows['site'] == site]['error']):.1f}" for site in listed["site"]]
        print_row(name, f"{len(rows):,}", f"**{rmse(rows['error']):.2f}**", *by_site)

    every, alone = ["--sites", folder / "sites.csv"], settings("features.optional=[]")
    report("CLIPER", *every, *settings("model=cliper"))
    report("GHI alone", *every, *alone)
    report("With DNI", *every)
    report("GHI alone, our clear sky", *every, *alone, *settings("features.known_columns=[]"))
    others = model.with_name("others.csv")
    listed.assign(file=folder.resolve() / listed["file"]).query("site != @left_out").to_csv(others, index=False)
    report(f"GHI alone, {left_out} left out of training", "--sites", others, *alone)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds thar/, mumbai/ and surfrad/")
    parser.add_argument("--only", choices=["hourly", "surfrad"])
    parser.add_argument("--development", action="store_true", help="hourly only, on the development periods")
    parser.add_argument("--left-out", default="tbl", help="the station to leave out of one training")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        model = Path(scratch) / "model"
        if options.only != "surfrad":
            hourly_table(options.data, DEVELOPMENT if options.development else PERIODS, model)
        if options.only != "hourly" and not options.development:
            surfrad_table(options.data / "surfrad", model, options.left_out)


if __name__ == "__main__":
    main()
