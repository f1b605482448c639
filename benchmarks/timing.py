"""What the speed benchmarks share: clocks, processes, and other packages installed beside ours."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from ruamel.yaml import YAML

BENCHMARKS = Path(__file__).parent
RELEASED = f"git+{BENCHMARKS.parent.resolve().as_uri()}@8a64c03"
"""viewshift 0.1.0."""
Variables = Mapping[str, str]


class Cost(NamedTuple):
    seconds: float
    megabytes: float
    """The peak of the largest process."""
    printed: str = ""


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def environment(variables: Variables) -> dict[str, str]:
    # DVC runs the stages with the `python` on the PATH.
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    return {**os.environ, "PATH": path, **variables}


def run(folder: Path, *command: object, **variables: str) -> Cost:
    """As a whole process. Its memory starts at this one's, so this one must import little."""
    words, start = [*map(str, command)], time.perf_counter()
    with tempfile.TemporaryFile("w+") as out, tempfile.TemporaryFile("w+") as log:
        process = subprocess.Popen(
            words, cwd=folder, stdout=out, stderr=log, env=environment(variables)
        )
        _, status, usage = os.wait4(process.pid, 0)
        took, process.returncode = time.perf_counter() - start, status
        out.seek(0), log.seek(0)
        if status:
            sys.exit(f"{' '.join(words)} failed: {log.read()[-2000:]}")
        return Cost(took, usage.ru_maxrss / 1024, out.read())


def median_run(folder: Path, *command: object, **variables: str) -> Cost:
    return sorted(run(folder, *command, **variables) for _ in range(3))[1]


def install_beside(folder: Path, *requirements: str) -> dict[str, str]:
    """Without their dependencies, so they run on our libraries. Returns the variables to set."""
    run(Path(), "python", "-m", "pip", "install", "--no-deps", "--target", folder, *requirements)
    return {"PYTHONPATH": str(folder)}


def new_workspace(folder: Path, params: Mapping[str, Any], **variables: str) -> Path:
    run(Path(), "python", "-P", "-m", "viewshift", "init", folder, **variables)
    set_params(folder, params)
    return folder


def annotating(footage: Path, segmenter: Path, depth_net: Path) -> dict[str, str]:
    """The params for it. A network is a folder such as a workspace's data/segmenter/viewshift."""
    paths = {"data.source": footage, "segment.model": segmenter, "depth.model": depth_net}
    return {name: str(path.resolve()) for name, path in paths.items()}


def run_stages(folder: Path, names: str, **variables: str) -> None:
    for name in names.split():
        run(folder, "python", "-m", f"viewshift.stages.{name}", **variables)


def set_params(folder: Path, changes: Mapping[str, Any]) -> None:
    params = YAML().load(folder / "params.yaml")
    for name, value in changes.items():
        section, key = name.split(".")
        params[section][key] = value
    YAML().dump(params, folder / "params.yaml")
