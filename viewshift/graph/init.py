"""`viewshift init`: a git and DVC workspace whose stages run the installed package."""

import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

from viewshift.core.errors import InputError
from viewshift.graph.derived import starting_files, write_files
from viewshift.workspace.graphs import GRAPHS, TEMPLATES

COPIED = GRAPHS | {".dvc/config": TEMPLATES / "dvc-config", ".dvcignore": TEMPLATES / "dvcignore"}
GITIGNORE = "/data/\n/reports/\n/dvc_plots/\n/.viewshift-cache/\n__pycache__/\n"
FALLBACK_IDENTITY = {"user.name": "viewshift", "user.email": "viewshift@localhost"}


def init_workspace(folder: Path) -> None:
    if shutil.which("git") is None:
        raise InputError("git is not installed, and DVC needs it")
    files = {name: template.read_text(encoding="utf-8") for name, template in COPIED.items()}
    files |= starting_files() | {".gitignore": GITIGNORE}
    for name in (*files, ".dvc", ".git", "data", "reports"):
        if (folder / name).exists():
            raise InputError(f"{folder} already has {name}; choose a new or an empty folder")
    folder.mkdir(parents=True, exist_ok=True)
    _run(folder, "git", "init", "--quiet")
    _run(folder, sys.executable, "-m", "dvc", "init", "--quiet")
    write_files(folder, files)
    # Experiments are commits, so they need a first commit and an author.
    for key, value in FALLBACK_IDENTITY.items():
        if subprocess.run(["git", "config", key], cwd=folder, capture_output=True).returncode:
            _run(folder, "git", "config", key, value)
    _run(folder, "git", "add", "--force", *files)
    _run(folder, "git", "commit", "--quiet", "--message", "Start a viewshift workspace")


def path_advice() -> str:
    """The stages run the `python` on the PATH, so that a workspace names no installation."""
    ours, found = Path(sys.executable).parent, shutil.which("python")
    if found and Path(found).parent == ours:
        return ""
    return f'First activate this environment, or: export PATH={shlex.quote(str(ours))}:"$PATH"\n'


def _run(folder: Path, *command: str) -> None:
    # `dvc init` would otherwise report its use before the workspace's config turns that off.
    quiet = os.environ | {"DVC_NO_ANALYTICS": "1", "CI": "true"}
    result = subprocess.run(command, cwd=folder, capture_output=True, text=True, env=quiet)
    if result.returncode:
        raise InputError(f"`{shlex.join(command)}` failed: {result.stderr.strip()}")
