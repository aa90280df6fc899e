"""The hourly accuracy peer: one LightGBM model a lead on GHI / (clear sky + 30), weighted to W/m²."""

import lightgbm
import numpy as np
import pandas as pd

from peers.weather import calendar

SETTINGS = {"learning_rate": 0.03, "num_leaves": 31, "min_data_in_leaf": 40, "feature_fraction": 0.6}
SETTINGS |= {"bagging_fraction": 0.8, "bagging_freq": 1, "verbosity": -1, "seed": 1}


def forecast(weather: pd.DataFrame, sky: pd.DataFrame, lead: int, train_until: pd.Timestamp) -> pd.Series:
    """GHI for each hour with a full window, from `lead` hours before. The last 15% of training stops the boosting."""
    scale = sky["clear_sky"] + 30
    index = weather["ghi"] / scale
    lags = pd.concat({f"lag{lag}": index.shift(lead + lag) for lag in range(24)}, axis=1)
    recent = [weather.shift(lead + lag).add_suffix(f"_{lag}") for lag in range(3)]
    inputs = pd.concat([lags, *recent, sky, calendar(sky.index)], axis=1)[lags.notna().all(axis=1)]
    rows = inputs.index[(inputs.index < train_until) & (inputs["clear_sky"] > 0) & index[inputs.index].notna()]
    split = int(0.85 * len(rows))
    training, validation = (
        lightgbm.Dataset(inputs.loc[part], index[part], weight=(scale[part] / 1000) ** 2)
        for part in (rows[:split], rows[split:])
    )
    stop = lightgbm.early_stopping(100, verbose=False)
    model = lightgbm.train(SETTINGS, training, 2000, valid_sets=[validation], callbacks=[stop])
    return np.maximum(model.predict(inputs), 0) * scale[inputs.index]
