"""The solver runs in a process of its own, which is this module as a script.

Importing pycolmap takes over the signal handlers, and a check that fails inside it can abort.
"""

import json
import os
import signal
import subprocess
import sys
from collections.abc import Iterable
from dataclasses import asdict
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from viewshift.core.errors import InputError
from viewshift.core.io import png
from viewshift.pipeline.solving.checks import Piece

_CRASHES = (-signal.SIGABRT, -signal.SIGSEGV)


def reconstruct(greys: Iterable[np.ndarray]) -> tuple[list[Piece], list[str]]:
    """The unchecked pieces, and for each frame the reason that holds if it is in none."""
    with TemporaryDirectory() as scratch:
        (folder := Path(scratch, "images")).mkdir()
        for number, grey in enumerate(greys):
            (folder / f"{number:05d}.png").write_bytes(png.encode(grey))
        # Clips run side by side, and only one thread gives the same cameras every time.
        env = os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
        command = [sys.executable, "-m", __name__, str(folder)]
        done = subprocess.run(command, capture_output=True, env=env, text=True, errors="replace")
    refused = done.returncode > 0 and "Check failed" in done.stderr.rstrip().rpartition("\n")[2]
    if refused or done.returncode in _CRASHES:
        return [], ["pycolmap failed on these frames"] * (number + 1)
    if done.returncode < 0:
        raise InputError("pycolmap was killed; if memory ran out, lower run.workers")
    if done.returncode:
        raise RuntimeError(f"pycolmap did not run:\n{done.stderr[-4000:]}")
    pieces, reasons = json.loads(done.stdout.splitlines()[-1])
    return [Piece(**piece) for piece in pieces], reasons


if __name__ == "__main__":
    from viewshift.pipeline.solving.mapping import map_folder

    found, why_not = map_folder(Path(sys.argv[1]))
    print(json.dumps([[asdict(piece) for piece in found], why_not]))
