"""The accuracy peer, which a capable user would write instead: pvlib for the sun, and a LightGBM model for each lead.

Tables hold hourly means, with a row for every hour, indexed by the hour's start in UTC. A lead is in hours.
"""

import lightgbm
import numpy as np
import pandas as pd
from pvlib.location import Location

from peers.weather import HOUR

OFFSET = 30  # W/m², added to the clear sky so that the index stays tame at dawn and dusk.
SETTINGS = {"learning_rate": 0.03, "feature_fraction": 0.6, "bagging_fraction": 0.8, "bagging_freq": 1}
SETTINGS |= {"verbose": -1, "seed": 0}


def with_sun(readings: pd.DataFrame, place: Location) -> pd.DataFrame:
    """Adds the hour's mean clear sky, and the zenith at its middle."""

    def position(minutes: float) -> pd.DataFrame:
        return place.get_solarposition(readings.index + pd.Timedelta(minutes=minutes), method="ephemeris")

    suns = [position(minutes) for minutes in (7.5, 22.5, 37.5, 52.5)]
    skies = [place.get_clearsky(sun.index, solar_position=sun)["ghi"].to_numpy() for sun in suns]
    return readings.assign(clear=np.mean(skies, axis=0), zenith=position(30)["zenith"].to_numpy())


def weather_inputs(rows: pd.DataFrame, runs: pd.DataFrame, lead: int, delay: int) -> pd.DataFrame:
    """For each target hour, what the newest run that had arrived by the issue time says of it."""
    runs = runs.assign(start=runs["period_end"] - HOUR).drop(columns="period_end").sort_values(["issue_time", "start"])
    seen = rows.reindex(runs["start"]).set_axis(runs.index)
    runs["index"] = runs["ghi"] / (seen["clear"] + OFFSET)
    runs["age"] = (runs["start"] - runs["issue_time"]) / HOUR
    runs["miss"] = runs["index"] - seen["ghi"] / (seen["clear"] + OFFSET)
    run = runs.groupby("issue_time")
    level = run["ghi"].transform("sum") / seen["clear"].groupby(runs["issue_time"]).transform("sum")
    nearby = {f"index{hours}": run["index"].shift(hours) for hours in (-3, -2, -1, 1, 2, 3)}
    runs = runs.assign(miss=run["miss"].shift(lead), level=level, **nearby)
    arrived = runs[runs["issue_time"] + delay * HOUR <= runs["start"] - (lead - 1) * HOUR]
    newest = arrived.drop_duplicates("start", keep="last").set_index("start")
    return newest.drop(columns="issue_time").reindex(rows.index)


def forecast(rows: pd.DataFrame, train: np.ndarray, lead: int, extra: pd.DataFrame | None = None) -> pd.Series:
    """GHI for every hour, from `lead` hours before. `train` masks the rows, of which every seventh week validates."""
    scale = rows["clear"] + OFFSET
    index, height, day = rows["ghi"] / scale, np.cos(np.radians(rows["zenith"])), rows.index.dayofyear
    recent = rows.assign(index=index, height=height).drop(columns="zenith")
    recent = pd.concat([recent, recent.diff()], axis=1)
    columns = [recent.shift(lead + lag) for lag in range(3)] + [index.shift(lead + lag) for lag in range(3, 24)]
    columns += [index.shift(24), index.shift(24) - index.shift(25), height, height.diff(), rows["clear"]]
    columns += [] if extra is None else [extra]
    inputs = np.column_stack([pd.concat(columns, axis=1).to_numpy(), np.sin(day / 58.13), np.cos(day / 58.13)])
    usable = np.flatnonzero(train & (rows["clear"] > 0) & rows["ghi"].notna())
    training, validation = (
        lightgbm.Dataset(inputs[part], index.to_numpy()[part], weight=(scale.to_numpy()[part] / 500) ** 2)
        for part in (usable[usable // 168 % 7 != 0], usable[usable // 168 % 7 == 0])
    )
    stop = lightgbm.early_stopping(100, verbose=False)
    model = lightgbm.train(SETTINGS, training, 3000, valid_sets=[validation], callbacks=[stop])
    return (model.predict(inputs) * scale).clip(lower=0) * (rows["clear"] > 0)
