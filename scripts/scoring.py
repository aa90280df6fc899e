"""Reads and scores forecasts, for the accuracy scripts."""

import io

import numpy as np
import pandas as pd

from measure import heliocast
from peers import weather

LEADS = (1, 3, 6, 24)
# Train until, test from, test until. The defaults were chosen on earlier periods alone.
PERIODS = {"thar": ("2006-01-01", "2010-01-01", "2015-01-01"), "mumbai": ("2024-11-01", "2024-11-01", "2026-01-01")}


def rmse(errors: pd.Series) -> float:
    return float(np.sqrt((errors**2).mean()))


def coverage(rows: pd.DataFrame) -> float:
    """The share of the column `truth` that lies in the 80% band."""
    return float(rows["truth"].between(rows["p10"], rows["p90"]).mean())


def forecast_table(*arguments: object) -> pd.DataFrame:
    """The rows of `forecast --all`."""
    return weather.read_table(io.StringIO(heliocast("forecast", *arguments, "--all").output))
