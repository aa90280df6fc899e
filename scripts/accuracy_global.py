"""Measures the figures of docs/global.md, with the LightGBM peer beside the built-in model, and prints Markdown tables.

Both are given GHI alone. Scores are computed here, on the same rows for each.
"""

import argparse
import io
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from pvlib.location import Location

from measure import heliocast, print_header, print_row
from peers import trees, weather
from scoring import LEADS, PERIODS, coverage, forecast_table, rmse

TRAINING_DAYS = (1, 10, 30, 90, 365)


@dataclass
class Site:
    name: str
    place: Location
    rows: pd.DataFrame
    train_until: str
    test_from: str

    def write(self, file: Path, rows: pd.DataFrame | None = None) -> Path:
        ghi = (self.rows if rows is None else rows)["ghi"]
        ghi.to_csv(file, index_label="period_start", float_format="%.1f", date_format="%Y-%m-%dT%H:%MZ")
        return file

    def options(self) -> list[object]:
        return ["--lat", self.place.latitude, "--lon", self.place.longitude, "--elevation", self.place.altitude]

    def scored(self, table: pd.DataFrame, lead: int) -> pd.DataFrame:
        """One lead's forecasts of measured daytime hours, with the column `truth`."""
        truth = self.rows["ghi"][(self.rows["zenith"] < 85) & (self.rows.index >= self.test_from)].dropna()
        return table[table["lead"] == lead].set_index("period_start").join(truth.rename("truth"), how="inner")

    def peer(self) -> dict[int, pd.Series]:
        return {lead: trees.forecast(self.rows, self.rows.index < self.train_until, lead) for lead in LEADS}


def sites(data: Path) -> Iterator[Site]:
    for station in pd.read_csv(data / "surfrad/sites.csv").itertuples():
        quarters = pd.read_csv(data / "surfrad" / station.file)
        starts = pd.to_datetime(quarters["timestamp"], utc=True) - pd.Timedelta("15min")
        hours = quarters["measured_GHI"].groupby(starts.dt.floor("h")).sum(min_count=4) / 4
        place = Location(station.lat, station.lon, altitude=station.elevation)
        rows = trees.with_sun(hours.asfreq(weather.HOUR).to_frame("ghi"), place)
        yield Site(station.site, place, rows, "2024-01-01", "2024-01-01")
    for site in weather.hourly_sites(data):
        rows = trees.with_sun(site.read()[["ghi"]], site.location)
        yield Site(site.name, site.location, rows, *PERIODS[site.name][:2])


def ratios(site: Site, table: pd.DataFrame, peer: dict[int, pd.Series]) -> list[float]:
    scored = [site.scored(table, lead) for lead in LEADS]
    return [
        rmse(rows["ghi"] - rows["truth"]) / rmse(peer[lead][rows.index] - rows["truth"])
        for lead, rows in zip(LEADS, scored, strict=True)
    ]


def from_one_day(site: Site, scratch: Path) -> pd.DataFrame:
    """Live forecasts from files of 24 rows, issued every fifth hour of a year. Fallbacks count too."""
    first = int(np.argmax(site.rows.index >= site.test_from)) + 24
    ends = range(first, min(first + 8760, len(site.rows)), 5)
    files = [site.write(scratch / f"{end}.csv", site.rows.iloc[end - 24 : end]) for end in ends]
    pd.DataFrame({"site": ends, "file": files}).to_csv(scratch / "days.csv", index=False)
    done = heliocast("forecast", "global", "--sites", scratch / "days.csv", *site.options(), "--quiet", code=(0, 3))
    return weather.read_table(io.StringIO(done.output))


def untrained(every: list[Site], scratch: Path) -> None:
    print_header("Site", *(f"{lead} h" for lead in LEADS), "Mean", "From 24 rows", "p10-p90 covers")
    means = []
    for site in every:
        peer = site.peer()
        table = forecast_table("global", site.write(scratch / "site.csv"), *site.options(), "--from", site.test_from)
        by_lead, short = ratios(site, table, peer), np.mean(ratios(site, from_one_day(site, scratch), peer))
        covered = [coverage(site.scored(table, lead)) for lead in LEADS]
        cells = [f"{ratio:.3f}" for ratio in by_lead]
        band = f"{min(covered):.0%} to {max(covered):.0%}"
        print_row(site.name, *cells, f"**{np.mean(by_lead):.3f}**", f"{short:.3f}", band)
        means.append((np.mean(by_lead), short))
    print("\nSURFRAD: {:.3f}, and {:.3f} from 24 rows".format(*np.mean(means[:7], axis=0)))


def with_runs(folder: Path) -> None:
    place, runs = weather.BUENOS_AIRES, folder / "weather.csv.gz"
    rows = trees.with_sun(weather.read_hours(folder / "ghi.csv.gz"), place)
    site = Site("buenos-aires", place, rows, "2024-01-01", "2024-01-01")
    table = forecast_table(
        "global", folder / "ghi.csv.gz", "--weather", runs, *site.options(), "--from", site.test_from
    )
    print_header("Lead, h", "Raw run", "LightGBM on history", "`global` with the runs", "p10-p90 covers")
    for lead, peer in site.peer().items():
        raw = trees.weather_inputs(rows, weather.read_table(runs), lead, delay=6)["ghi"]
        scored = site.scored(table, lead).assign(raw=raw, peer=peer).dropna(subset="raw")
        errors = [f"{rmse(scored[name] - scored['truth']):.1f}" for name in ("raw", "peer", "ghi")]
        print_row(lead, *errors, f"{coverage(scored):.0%}")


def next_90_days(model: object, site: Site, data: list[object], start: pd.Timestamp) -> np.ndarray:
    """For each lead, the RMSE and the band's coverage."""
    table = forecast_table(model, *data, "--from", start, "--until", start + pd.Timedelta(days=90))
    scored = [site.scored(table, lead) for lead in LEADS]
    return np.array([(rmse(rows["ghi"] - rows["truth"]), coverage(rows)) for rows in scored])


def trained(every: list[Site], scratch: Path) -> None:
    """The default `train` on the days before a start, against `global`. Each site starts in another month."""
    print_header("Site", *(f"{days} days" for days in TRAINING_DAYS))
    for number, site in enumerate(every):
        start = pd.Timestamp(site.test_from) + pd.DateOffset(years=int(site.name == "thar"), months=number * 4 % 9)
        data = [site.write(scratch / "site.csv"), *site.options()]
        before, cells = next_90_days("global", site, data, start), []
        for days in TRAINING_DAYS:
            heliocast("train", *data, "--from", start - pd.Timedelta(days=days), "--until", start, "-o", scratch / "m")
            after = next_90_days(scratch / "m", site, data, start)
            cells.append(f"{np.mean(after[:, 0] / before[:, 0]) - 1:+.1%} ({after[:, 1].min():.0%})")
        print_row(f"{site.name}, from {start:%B}", *cells)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds surfrad/, thar/, mumbai/ and buenos-aires/")
    parser.add_argument("--only", choices=["untrained", "runs", "trained"])
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        if options.only in (None, "untrained"):
            untrained(list(sites(options.data)), Path(scratch))
        if options.only in (None, "runs"):
            with_runs(options.data / "buenos-aires")
        if options.only in (None, "trained"):
            trained(list(sites(options.data)), Path(scratch))


if __name__ == "__main__":
    main()
