"""Runs and measures whole processes, for the benchmark scripts."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

SCRIPTS = Path(__file__).resolve().parent
PROGRAM = os.environ.get("HELIOCAST_PROGRAM", SCRIPTS.parent / "build/heliocast")


@dataclass
class Run:
    seconds: float
    megabytes: float
    output: str
    log: str


def run(command: Sequence[object], environment: dict[str, str] | None = None, code: int | tuple[int, ...] = 0) -> Run:
    """Peak memory comes from GNU time, because a child of this process would start from this process's peak."""
    with tempfile.NamedTemporaryFile("r") as peak:
        arguments = ["time", "--quiet", "--format=%M", f"--output={peak.name}", *map(str, command)]
        variables = os.environ | {"PYTHONPATH": str(SCRIPTS)} | (environment or {})
        start = time.perf_counter()
        done = subprocess.run(arguments, env=variables, capture_output=True, text=True, check=False)
        seconds = time.perf_counter() - start
        if done.returncode not in (code if isinstance(code, tuple) else (code,)):
            raise RuntimeError(f"{command[:3]} exited with {done.returncode}: {done.stderr[-2000:]}")
        return Run(seconds, int(peak.read()) / 1024, done.stdout, done.stderr)


def heliocast(*arguments: object, environment: dict[str, str] | None = None, code: int | tuple[int, ...] = 0) -> Run:
    return run([PROGRAM, *arguments], environment, code)


def peer(module: str, *arguments: object, environment: dict[str, str] | None = None, python: str = "") -> Run:
    return run([python or sys.executable, "-m", f"peers.{module}", *arguments], environment)


def python_of(name: str) -> str:
    """Installs the environment scripts/NAME.yml if need be, and gives its interpreter."""
    script = 'source "$0" && install_environment "$1" "scripts/$1.yml" && echo "$toolchain/$1/bin/python"'
    return run(["bash", "-c", script, SCRIPTS / "toolchain.sh", name]).output.strip()


def median(runs: Iterable[Run]) -> Run:
    ordered = sorted(runs, key=lambda one: one.seconds)
    return ordered[len(ordered) // 2]


def settings(*assignments: str) -> list[str]:
    return [word for assignment in assignments for word in ("--set", assignment)]


def print_row(*cells: object) -> None:
    """A line of a Markdown table."""
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def print_header(*cells: str) -> None:
    print()
    print_row(*cells)
    print("|" + "---|" * len(cells))
