"""Folders that a command fills."""

from pathlib import Path

from viewshift.core.errors import InputError


def require_empty(folder: Path) -> None:
    if folder.is_file() or (folder.exists() and any(folder.iterdir())):
        raise InputError(f"{folder} is in the way, and not empty; choose a new folder")
