"""Short fingerprints of content."""

import hashlib
from collections.abc import Iterable
from pathlib import Path


def digest(*parts: object) -> str:
    state = hashlib.sha256()
    for part in parts:
        data = part if isinstance(part, bytes) else str(part).encode()
        state.update(len(data).to_bytes(8) + data)
    return state.hexdigest()[:24]


def digest_files(paths: Iterable[Path]) -> str:
    """Of their names and bytes, so it survives copying."""
    parts = []
    for path in paths:
        with path.open("rb") as file:
            parts += [path.name, hashlib.file_digest(file, "sha256").hexdigest()]
    return digest(*parts)


def digest_folder(folder: Path) -> str:
    return digest_files(path for path in sorted(folder.rglob("*")) if path.is_file())
