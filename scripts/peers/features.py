"""The physics features of one-minute rows with pandas and pvlib: python -m peers.features IN.csv OUT.csv"""

import sys

import pandas as pd
from pvlib.irradiance import clearness_index, get_extra_radiation

from peers.weather import HOUR, THAR, calendar, sun


def main(source: str, target: str) -> None:
    minutes = pd.read_csv(source)
    minutes.index = pd.to_datetime(minutes.pop("period_start"), format="ISO8601")
    table = minutes.resample(HOUR).mean()
    table = table.join(sun(THAR, table.index)).join(calendar(table.index))
    table["clear_sky_index"] = (table["ghi"] / (table["clear_sky"] + 1)).clip(0, 1.2)
    table["clearness_index"] = clearness_index(table["ghi"], table["zenith"], get_extra_radiation(table.index))
    table["volatility"] = table["clear_sky_index"].rolling(3).std()
    table.round(4).to_csv(target)


if __name__ == "__main__":
    main(*sys.argv[1:])
