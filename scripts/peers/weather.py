"""The benchmark series, read with pandas, and the sun over them from pvlib."""

from dataclasses import dataclass
from pathlib import Path
from typing import TextIO

import numpy as np
import pandas as pd
from pvlib.location import Location

HOUR = pd.Timedelta("1h")
THAR = Location(26.65, 71.65, altitude=0)
MUMBAI = Location(19.076, 72.8777, altitude=10)
BUENOS_AIRES = Location(-34.8, -58.5, altitude=20)


@dataclass
class HourlySite:
    """One hourly series, and how heliocast is told to read it."""

    name: str
    location: Location
    files: list[Path]
    options: list[str]

    def read(self) -> pd.DataFrame:
        """Indexed by each hour's start in UTC, with a row for every hour."""
        reader = read_nsrdb if self.name == "thar" else read_power
        return pd.concat([reader(file) for file in self.files]).asfreq(HOUR)


def hourly_sites(data: Path) -> list[HourlySite]:
    mumbai = ["--lat", "19.076", "--lon", "72.8777", "--elevation", "10", "--tz", "+05:00", "--label", "start"]
    return [
        HourlySite("thar", THAR, sorted((data / "thar").glob("*.csv")), []),
        HourlySite("mumbai", MUMBAI, [data / "mumbai/power_hourly.csv"], mumbai),
    ]


def read_table(source: Path | TextIO) -> pd.DataFrame:
    """A table with heliocast's names for its times."""
    table = pd.read_csv(source)
    times = table.columns.intersection(["issue_time", "period_start", "period_end"])
    return table.assign(**{name: pd.to_datetime(table[name], utc=True) for name in times})


def read_hours(file: Path) -> pd.DataFrame:
    """Such a table of hourly readings, indexed by each hour's start, with a row for every hour."""
    table = read_table(file)
    return table.set_index(table.pop("period_end").rename("period_start") - HOUR).asfreq(HOUR)


def read_nsrdb(file: Path) -> pd.DataFrame:
    names = {"GHI": "ghi", "DNI": "dni", "DHI": "dhi", "Temperature": "temp_air", "Dew Point": "temp_dew"}
    names |= {"Relative Humidity": "relative_humidity", "Pressure": "pressure", "Wind Speed": "wind_speed"}
    table = pd.read_csv(file, skiprows=2)
    table.index = pd.to_datetime(table[["Year", "Month", "Day", "Hour"]], utc=True) - pd.Timedelta("5.5h")
    return table[list(names)].rename(columns=names).astype(float)


def read_power(file: Path) -> pd.DataFrame:
    names = {"ALLSKY_SFC_SW_DWN": "ghi", "T2M": "temp_air", "RH2M": "relative_humidity", "WS2M": "wind_speed"}
    table = pd.read_csv(file, na_values=[-999])
    table.index = pd.to_datetime(table["DATE_TIME"], utc=True) - pd.Timedelta("5h")
    return table[list(names)].rename(columns=names)


def sun(location: Location, starts: pd.DatetimeIndex, step: pd.Timedelta = HOUR, samples: int = 6) -> pd.DataFrame:
    """The zenith at mid-interval, and Ineichen's clear sky averaged over the interval."""
    skies = [location.get_clearsky(starts + step * (i + 0.5) / samples)["ghi"].to_numpy() for i in range(samples)]
    zenith = location.get_solarposition(starts + step / 2)["zenith"].to_numpy()
    return pd.DataFrame({"zenith": zenith, "clear_sky": np.mean(skies, axis=0)}, index=starts)


def calendar(starts: pd.DatetimeIndex) -> pd.DataFrame:
    day = 2 * np.pi * (starts.hour + starts.minute / 60) / 24
    year = 2 * np.pi * starts.dayofyear / 365.25
    columns = {"day_sin": np.sin(day), "day_cos": np.cos(day), "year_sin": np.sin(year), "year_cos": np.cos(year)}
    return pd.DataFrame({name: np.asarray(values) for name, values in columns.items()}, index=starts)
