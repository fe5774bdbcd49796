"""Runs one contender in a process of its own, since thread pools disturb each other."""

import importlib.util
import os
import pickle
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from benchmarks.harness.spec import Contender, Measurement, NotInstalledError

ROOT = Path(__file__).resolve().parents[2]
THREADS = 2
_PEERS_PYTHON = ROOT / "build/peers/bin/python"


@dataclass(frozen=True)
class Failure:
    """The output of a worker that did not finish."""

    output: str


Outcome = Measurement | Failure | None  # None stands for "not installed".


def measure(contender: Contender, case: object) -> Outcome:
    """Runs a contender on a case in a new process."""
    python = _python_with(contender.requires)
    if python is None:
        return None
    # A file carries the answer because some peers print.
    with tempfile.TemporaryDirectory() as folder:
        exchange = Path(folder, "exchange.pickle")
        exchange.write_bytes(pickle.dumps((contender.run, case)))
        command = [python, "-m", __name__, str(exchange)]
        done = subprocess.run(command, cwd=ROOT, env=_environment(), capture_output=True, text=True, check=False)
        if done.returncode:
            return Failure(f"exit status {done.returncode}\n{done.stdout}{done.stderr}")
        answer: Measurement | None = pickle.loads(exchange.read_bytes())
        return answer


@cache
def _python_with(module: str | None) -> str | None:
    """This interpreter or, failing that, the one that `make peers` sets up."""
    if module is None or importlib.util.find_spec(module):
        return sys.executable
    probe = [str(_PEERS_PYTHON), "-c", f"import importlib.util as u; exit(not u.find_spec({module!r}))"]
    return probe[0] if _PEERS_PYTHON.exists() and subprocess.run(probe, check=False).returncode == 0 else None


def _environment() -> dict[str, str]:
    # These two tie OpenBLAS to kernels and block sizes that slow the peers.
    kept = {name: value for name, value in os.environ.items() if name not in {"OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE"}}
    return kept | dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"], str(THREADS))


def _serve(exchange: Path) -> None:
    run, case = pickle.loads(exchange.read_bytes())
    try:
        answer = run(case)
    except NotInstalledError:
        answer = None
    exchange.write_bytes(pickle.dumps(answer))


if __name__ == "__main__":
    _serve(Path(sys.argv[1]))
