"""Named arrays and a description in one file: NumPy's zip, with a version and no pickles."""

import io
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any
from zipfile import ZipFile

import numpy as np

from viewshift.core.errors import InputError

MAX_MEGABYTES = 1000
"""Unpacked."""
_HEADER = "viewshift"


def encode_arrays(arrays: Mapping[str, np.ndarray], kind: str, version: int, **about: Any) -> bytes:
    header = json.dumps({"kind": kind, "format": version} | about, default=_as_plain).encode()
    named: dict[str, Any] = {_HEADER: np.frombuffer(header, np.uint8), **arrays}
    np.savez_compressed(file := io.BytesIO(), allow_pickle=False, **named)
    return file.getvalue()


def _as_plain(value: np.ndarray | np.generic) -> Any:
    return value.tolist()


def holds_arrays(path: Path) -> bool:
    """By its first entry's name, which a file that was cut short still has."""
    if not path.is_file():
        return False
    with path.open("rb") as file:
        start = file.read(64)
    return start.startswith(b"PK") and f"{_HEADER}.npy".encode() in start


def read_arrays(path: Path, kind: str, version: int) -> tuple[dict[str, np.ndarray], dict]:
    if not path.is_file():
        raise InputError(f"there is no file {path}")
    if not holds_arrays(path):
        raise InputError(f"{path} is not a {kind} file")
    try:
        with ZipFile(path) as packed:
            if sum(entry.file_size for entry in packed.infolist()) > MAX_MEGABYTES * 10**6:
                raise ValueError(f"it unpacks to over the limit of {MAX_MEGABYTES} MB")
        with np.load(path, allow_pickle=False) as file:
            arrays = dict(file)
        about = dict(json.loads(arrays.pop(_HEADER).tobytes()))
    except Exception as error:  # on damaged bytes, zipfile and NumPy raise a dozen kinds
        raise InputError(f"{path} is not a readable {kind} file: {error}") from error
    if about.get("kind") != kind:
        raise InputError(f"{path} is not a {kind} file")
    if about.get("format") != version:
        raise InputError(
            f"{path} has {kind} format {about.get('format')}; this release reads format {version}"
        )
    return arrays, about
