"""`viewshift init`: a git and DVC workspace whose stages run the installed package."""

import json
import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

from viewshift.core.errors import InputError

PACKAGE = Path(__file__).parents[1]
FILES = {
    "pipeline.yaml": "dvc.yaml",
    "benchmark.yaml": "benchmarks/dvc.yaml",
    "applications.yaml": "applications/dvc.yaml",
    "defaults.yaml": "params.yaml",
    "dvc-config": ".dvc/config",
    "dvcignore": ".dvcignore",
}
GITIGNORE = "/data/\n/reports/\n/.viewshift-cache/\n__pycache__/\n"
FALLBACK_IDENTITY = {"user.name": "viewshift", "user.email": "viewshift@localhost"}


def init_workspace(folder: Path) -> None:
    if shutil.which("git") is None:
        raise InputError("git is not installed, and DVC needs it")
    taken = [
        name
        for name in (*FILES.values(), ".dvc", ".git", ".gitignore", "data", "reports")
        if (folder / name).exists()
    ]
    if taken:
        raise InputError(f"{folder} already has {taken[0]}; choose a new or an empty folder")
    folder.mkdir(parents=True, exist_ok=True)
    _run(folder, "git", "init", "--quiet")
    _run(folder, sys.executable, "-m", "dvc", "init", "--quiet")
    for template, name in FILES.items():
        text = (PACKAGE / "templates" / template).read_text(encoding="utf-8")
        text = text.replace("- code: .\n", f"- code: {json.dumps(PACKAGE.as_posix())}\n")
        text = text.replace(
            "- python: python\n", f"- python: {json.dumps(shlex.quote(sys.executable))}\n"
        )
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")
    (folder / ".gitignore").write_text(GITIGNORE)
    # Experiments are commits, so they need a first commit and an author.
    for key, value in FALLBACK_IDENTITY.items():
        if subprocess.run(["git", "config", key], cwd=folder, capture_output=True).returncode:
            _run(folder, "git", "config", key, value)
    _run(folder, "git", "add", ".gitignore", *FILES.values())
    _run(folder, "git", "commit", "--quiet", "--message", "Start a viewshift workspace")


def _run(folder: Path, *command: str) -> None:
    # `dvc init` would otherwise report its use before the workspace's config turns that off.
    quiet = os.environ | {"DVC_NO_ANALYTICS": "1", "CI": "true"}
    result = subprocess.run(command, cwd=folder, capture_output=True, text=True, env=quiet)
    if result.returncode:
        raise InputError(f"`{shlex.join(command)}` failed: {result.stderr.strip()}")
