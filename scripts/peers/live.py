"""One live forecast as a Python script would make it: python -m peers.live NSRDB.csv WEIGHTS.pt MODEL.json

With no weights file yet, it saves a fresh network there, as training would have.
"""

import json
import sys
from pathlib import Path

import pandas as pd
import torch

from peers.network import Network
from peers.weather import HOUR, THAR, calendar, read_nsrdb, sun


def main(data: Path, weights: Path, model: Path) -> None:
    description = json.loads(model.read_text())
    network = Network(description, 0).eval()
    if not weights.exists():
        torch.save(network.state_dict(), weights)
    network.load_state_dict(torch.load(weights))
    weather = read_nsrdb(data).tail(24)
    sky = sun(THAR, weather.index, samples=1)
    index = (weather["ghi"] / (sky["clear_sky"] + 1)).clip(0, 1.2)
    rows = pd.concat([weather, sky, index, calendar(weather.index)], axis=1).to_numpy("float32")
    with torch.inference_mode():
        inputs = torch.tensor(rows[None, :, : len(description["inputs"]["history"])])
        print(weather.index[-1] + HOUR, network(inputs, torch.zeros(1, 1)).item())


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
