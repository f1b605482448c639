"""Users' text files."""

import json
from pathlib import Path
from typing import Any

from viewshift.core.errors import InputError

MAX_MEGABYTES = 64


def read_text(path: Path, megabytes: int = MAX_MEGABYTES) -> str:
    try:
        if path.stat().st_size > megabytes * 2**20:
            raise InputError(f"{path.name} is over the limit of {megabytes} MB for a text file")
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        raise InputError(f"{path.name} is not UTF-8 text; save it as UTF-8") from error
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error


def read_json(path: Path) -> Any:
    text = read_text(path)
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path.name} is not JSON: {error}") from error


def printable(name: str) -> str:
    """A file's name may hold bytes that are not UTF-8, which no table or terminal takes."""
    return name.encode(errors="backslashreplace").decode()
