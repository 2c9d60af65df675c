"""Runs the programs that a build needs."""

from __future__ import annotations

import os
import shutil
import subprocess
from collections.abc import Mapping
from pathlib import Path

TOP = Path(__file__).resolve().parents[2]


def run(program: str, *arguments: str, env: Mapping[str, str] | None = None, cwd: Path = TOP) -> str:
    """Returns a program's output. If it is missing or fails, the build ends with the reason."""
    path = shutil.which(program)
    if path is None:
        raise SystemExit(f"{program} is not on PATH; docs/install.md lists what building cudalint needs")
    environment = {**os.environ, **(env or {})}
    done = subprocess.run([path, *arguments], cwd=cwd, env=environment, stdout=subprocess.PIPE, encoding="utf-8", check=False)
    if done.returncode != 0:
        raise SystemExit(f"{done.stdout}{program} {' '.join(arguments)}: exit {done.returncode}")
    return done.stdout.strip()
