"""Runs clang-tidy, in parallel, once on each source file of a CMake build."""

import json
import os
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

GCC_ONLY = ["-fno-tree-loop-distribute-patterns", "-Wno-maybe-uninitialized", "-fopenmp"]


def main(build: Path) -> int:
    # The kernels are compiled once for each instruction set, and checked in the last.
    commands = {entry["file"]: entry for entry in json.loads((build / "compile_commands.json").read_text())}
    for entry in commands.values():
        for flag in GCC_ONLY:
            entry["command"] = entry["command"].replace(flag, "")
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(os.cpu_count()) as pool:
        Path(folder, "compile_commands.json").write_text(json.dumps(list(commands.values())))

        def check(file: str) -> subprocess.CompletedProcess[str]:
            return subprocess.run(["clang-tidy", "--quiet", "-p", folder, file], capture_output=True, text=True)

        failures = [result for result in pool.map(check, commands) if result.returncode]
    for failure in failures:
        print(failure.stdout or failure.stderr)
    print(f"clang-tidy: {len(failures)} of {len(commands)} files have findings")
    return len(failures)


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])) > 0)
