"""Real git and DVC, in copies of this checkout."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

from footage import ROOT

from viewshift.graph.derived import starting_files, write_files

ENVIRONMENT = os.environ | {
    "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
    **{
        f"GIT_{role}_{key}": "test" for role in ("AUTHOR", "COMMITTER") for key in ("NAME", "EMAIL")
    },
}
ALWAYS_RUN = {"check", "index"}


def sh(folder, *command, ok=True, **variables):
    result = subprocess.run(
        command,
        cwd=folder,
        env=ENVIRONMENT | variables,
        text=True,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
    )
    assert (result.returncode == 0) == ok, result.stdout[-4000:]
    return result.stdout


def stages_run(output):
    return {*re.findall(r"Running stage '(\w+)'", output)} - ALWAYS_RUN


def copy_checkout(folder):
    """As a fresh clone is, whatever has run in this one."""
    listed = sh(ROOT, "git", "ls-files", "--cached", "--others", "--exclude-standard").splitlines()
    for name in listed:
        if os.path.lexists(ROOT / name):
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, folder / name, follow_symlinks=False)
    write_files(folder, starting_files())
    return folder


def commit_all(folder):
    for command in (["init"], ["add", "--all"], ["commit", "--message", "Test"]):
        sh(folder, "git", *command)
