"""The speed peer: heliocast's networks in PyTorch and ONNX Runtime. Run by scripts/benchmark.py, one job a process.

Only the loop over batches, with its share of validation, is timed:
 start-up, reading, features and compiling are left out, which favours the peer.
"""

import itertools
import json
import sys
import tempfile
import time
from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor, nn

WARM_UP_BATCHES = 12


class Network(nn.Module):
    """Takes the `explain --json` of a model, and has the same layers."""

    def __init__(self, model: dict[str, Any], sensors: int) -> None:
        super().__init__()
        options, inputs = model["config"]["network"], model["inputs"]
        filters, width, dense = options["filters"], 2 * options["units"], options["dense"]
        self.extras = len(inputs["ahead"]) + len(inputs["context"]) + sensors
        self.convolution = nn.Sequential(
            nn.Conv1d(len(inputs["history"]), filters, options["kernel"], padding="same"),
            nn.BatchNorm1d(filters),
            nn.ReLU(),
            nn.Dropout(options["dropout"]),
        )
        self.lstm = nn.LSTM(filters, options["units"], batch_first=True, bidirectional=True)
        self.attention = nn.Linear(width, 3 * width) if options["attention"] else None
        self.dropout = nn.Dropout(options["dropout"])
        widths = [width + self.extras] + [dense] * options["dense_layers"]
        hidden = [layer for size in widths[:-1] for layer in (nn.Linear(size, dense), nn.ReLU())]
        self.head = nn.Sequential(*hidden, nn.Linear(dense, 1))

    def forward(self, rows: Tensor, extras: Tensor) -> Tensor:
        states, (last, _) = self.lstm(self.convolution(rows.transpose(1, 2)).transpose(1, 2))
        if self.attention is None:
            state = torch.cat([last[0], last[1]], 1)
        else:
            # This is faster at 24 rows than scaled_dot_product_attention, and a product with strided states is slow.
            query, key, value = self.attention(states.contiguous()).chunk(3, -1)
            weights = (query @ key.transpose(1, 2) / query.size(2) ** 0.5).softmax(-1)
            state = (weights.mean(1, keepdim=True) @ value).squeeze(1)
        return self.head(torch.cat([self.dropout(state), extras[:, : self.extras]], 1)).squeeze(1)


Step = Callable[[Tensor, Tensor], object]


def training_step(network: Network, job: dict[str, Any]) -> Step:
    adam = torch.optim.Adam(network.parameters(), 1e-3, weight_decay=1e-6, fused=job["tuned"] or None)
    forward = torch.compile(network) if job["compile"] else network

    def step(rows: Tensor, extras: Tensor) -> None:
        with torch.autocast(job["device"], torch.bfloat16, enabled=job["bf16"]):
            forecast = forward(rows, extras)
        adam.zero_grad()
        (nn.functional.mse_loss(forecast.float(), extras[:, -1]) / 2).backward()
        adam.step()

    return step


def forecast_step(network: Network, job: dict[str, Any]) -> Step:
    network.eval()
    forward = torch.compile(network) if job["compile"] else network

    def step(rows: Tensor, extras: Tensor) -> Tensor:
        with torch.inference_mode(), torch.autocast(job["device"], torch.bfloat16, enabled=job["bf16"]):
            return forward(rows, extras)

    return step


def onnx_step(network: Network, rows: Tensor, extras: Tensor) -> Step:
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = torch.get_num_threads()
    with tempfile.NamedTemporaryFile(suffix=".onnx") as file:
        torch.onnx.export(network.eval(), (rows, extras), file.name, input_names=["rows", "extras"], dynamo=False)
        session = onnxruntime.InferenceSession(file.name, options)
    return lambda rows, extras: session.run(None, {"rows": rows.numpy(), "extras": extras.numpy()})


def windows_a_second(job: dict[str, Any]) -> float:
    """The values do not affect the speed, so the series is noise."""
    model, device = job["model"], job["device"]
    torch.set_flush_denormal(job["tuned"])
    network = Network(model, job["sensors"]).to(device)
    series = torch.randn(50_000, len(model["inputs"]["history"]), device=device)
    windows = series.unfold(0, model["config"]["features"]["window"], 1).transpose(1, 2)
    extras = torch.randn(len(windows), network.extras + 1, device=device)
    batches = torch.randperm(len(windows), device=device).split(job["batch"])[:-1]
    if job["onnx"]:
        step = onnx_step(network, windows[batches[0]], extras[batches[0]])
    else:
        step = (training_step if job["task"] == "train" else forecast_step)(network, job)

    def repeat(action: Step, count: int) -> None:
        for batch in itertools.islice(itertools.cycle(batches), count):
            action(windows[batch], extras[batch])

    def run(count: int) -> float:
        start = time.perf_counter()
        repeat(step, count)
        if job["task"] == "train":
            split = model["config"]["split"]
            share = split["validation"] / (1 - split["validation"] - split["test"])
            repeat(forecast_step(network, job | {"compile": False}), int(count * share))
            network.train()
        torch.get_device_module(device).synchronize()
        return (time.perf_counter() - start) / count

    run(WARM_UP_BATCHES)
    return float(job["batch"] / run(max(WARM_UP_BATCHES, int(job["seconds"] / run(3)))))


if __name__ == "__main__":
    print(windows_a_second(json.loads(sys.argv[1])))
