"""Draws one comparison from each of several studies as an SVG, in percent of the first arm's daytime RMSE.

    draw_effects.py "Thar, small network=runs/ladder/results.json=attention" ... > docs/attention.svg

Each argument is a label, a results file and the second arm of the comparison.
"""

import html
import json
import statistics
import sys
from pathlib import Path

LEFT, WIDTH, ROW, SPAN = 250, 420, 30, 15  # Pixels, and the percent on each side of zero.


def effect(results: Path, arm: str) -> tuple[list[float], str]:
    """The interval's low end, the difference and the high end; and the verdict."""
    study = json.loads(results.read_text())
    found = next(one for one in study["comparisons"] if one["b"] == arm)
    base = next(one for one in study["arms"] if one["name"] == found["a"])
    rmse = statistics.mean(run["rmse"] for run in base["runs"])
    return [100 * found[key] / rmse for key in ("low", "difference", "high")], found["verdict"]


def place(percent: float) -> float:
    return round(LEFT + WIDTH * (percent + SPAN) / (2 * SPAN), 1)


def text(x: float, y: float, words: str, anchor: str = "middle") -> str:
    return f'<text x="{x}" y="{y}" text-anchor="{anchor}">{html.escape(words)}</text>'


def draw_row(y: int, argument: str) -> str:
    label, results, arm = argument.split("=")
    percents, verdict = effect(Path(results), arm)
    low, middle, high = map(place, percents)
    colour = {"worse": "#c0392b", "better": "#1e7d45"}.get(verdict, "#666")
    line = f'<path d="M{low} {y}H{high}" stroke="{colour}" stroke-width="2"/>'
    dot = f'<circle cx="{middle}" cy="{y}" r="4.5" fill="{colour}"/>'
    return text(10, y + 4, label, "start") + line + dot + text(LEFT + WIDTH + 15, y + 4, verdict, "start")


def main(arguments: list[str]) -> None:
    bottom = 40 + ROW * len(arguments)
    style = 'font-family="sans-serif" font-size="13"'
    print(f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 860 {bottom + 48}" {style}>')
    print('<rect width="100%" height="100%" fill="#fff"/>')
    print(text(10, 22, "What self-attention does to the next-hour error", "start"))
    for percent in range(-SPAN, SPAN + 1, 5):
        print(f'<path d="M{place(percent)} 34V{bottom}" stroke="{"#ddd" if percent else "#222"}"/>')
        print(text(place(percent), bottom + 16, f"{percent:+}%" if percent else "0"))
    for index, argument in enumerate(arguments):
        print(draw_row(52 + ROW * index, argument))
    print(text(place(0), bottom + 38, "Change in daytime RMSE, with its 95% interval over seeds and days"))
    print("</svg>")


if __name__ == "__main__":
    main(sys.argv[1:])
