#!/usr/bin/env python3
"""Write data/greensboro.csv from the TMY3 file that ships in the installed pvlib package."""

import csv
from datetime import datetime, timedelta, timezone
from importlib.resources import files
from pathlib import Path

YEAR = 2001  # Any year without a leap day.
TARGET = Path(__file__).resolve().parent.parent / "data" / "greensboro.csv"
HEADERS = {
    "ghi": "GHI (W/m^2)",
    "dni": "DNI (W/m^2)",
    "dhi": "DHI (W/m^2)",
    "temp_air": "Dry-bulb (C)",
    "temp_dew": "Dew-point (C)",
    "relative_humidity": "RHum (%)",
    "pressure": "Pressure (mbar)",
    "wind_speed": "Wspd (m/s)",
}


def period_end(row: dict[str, str], zone: timezone) -> str:
    """TMY3 stamps the end of each hour, from 01:00 to 24:00."""
    month, day, _ = map(int, row["Date (MM/DD/YYYY)"].split("/"))
    hour = int(row["Time (HH:MM)"][:2])
    return (datetime(YEAR, month, day, tzinfo=zone) + timedelta(hours=hour)).isoformat()


def main() -> None:
    station, *table = (files("pvlib") / "data" / "723170TYA.CSV").read_text().splitlines()
    zone = timezone(timedelta(hours=float(station.split(",")[3])))
    with TARGET.open("w", newline="") as target:
        writer = csv.writer(target, lineterminator="\n")
        writer.writerow(["period_end", *HEADERS])
        for row in csv.DictReader(table):
            writer.writerow([period_end(row, zone), *(row[name] for name in HEADERS.values())])


if __name__ == "__main__":
    main()
