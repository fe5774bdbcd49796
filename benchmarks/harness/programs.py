"""Builds and runs contenders that are not written in Python."""

import os
import shlex
import shutil
import subprocess
from collections.abc import Sequence
from pathlib import Path

from benchmarks.harness.spec import Measurement, NotInstalledError
from benchmarks.harness.worker import ROOT


def cpp_program(source: Path, header: str, flags: Sequence[str] = (), inputs: Sequence[Path] = ()) -> list[str]:
    """Returns the command for a C++ program, rebuilt from `source` and the libraries in `inputs` when they change.

    The program counts as not installed if the compiler cannot find `header`.
    """
    binary = ROOT / "build" / "benchmarks" / source.stem
    if not binary.exists() or any(binary.stat().st_mtime < path.stat().st_mtime for path in (source, *inputs)):
        compiler = [*shlex.split(os.environ.get("CXX", "c++")), "-std=c++17", "-O3", "-march=native", "-fopenmp"]
        _require([*compiler, *flags, "-E", "-include", header, "-x", "c++", os.devnull])
        binary.parent.mkdir(parents=True, exist_ok=True)
        subprocess.run([*compiler, str(source), "-o", str(binary), *inputs, *flags], check=True)
    return [str(binary)]


def r_program(script: Path, package: str) -> list[str]:
    """Returns the command for an R script that needs `package`."""
    _require(["Rscript", "-e", f"library({package})"])
    return ["Rscript", str(script)]


def printed_numbers(command: Sequence[object]) -> list[float]:
    """Runs a program that prints numbers."""
    output = subprocess.run([str(word) for word in command], stdout=subprocess.PIPE, text=True, check=True).stdout
    return [float(word) for word in output.split()]


def run_program(command: Sequence[object]) -> Measurement:
    """Runs a program that prints its seconds and its check value."""
    seconds, check = printed_numbers(command)
    return Measurement(seconds, check)


def _require(probe: Sequence[str]) -> None:
    if shutil.which(probe[0]) is None or subprocess.run(probe, capture_output=True, check=False).returncode:
        raise NotInstalledError(shlex.join(probe))
