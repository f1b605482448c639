"""Many clips' tables in few parquet files, one row group a clip.

DVC looks at every file of every output on every run, which a file a clip would make too slow.
"""

import json
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from viewshift.core.errors import InputError
from viewshift.core.io.digest import digest

_CLIPS = b"viewshift.clips"


class DamagedFile(InputError):
    """In what a stage wrote, so no clip is to blame."""


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """pyarrow's own errors do not name the file."""
    try:
        yield
    except (OSError, pa.ArrowInvalid) as error:
        raise DamagedFile(
            f"{path} is damaged or cut short ({str(error).strip().splitlines()[0]}). Copy it "
            "again; in a workspace, delete it and run `dvc repro`"
        ) from error


def is_whole(path: Path) -> bool:
    """Parquet's footer comes last, so a file that was cut short has none."""
    try:
        with reading(path):
            pq.read_metadata(path)
    except DamagedFile:
        return False
    return True


def bundle_name(clip: str) -> str:
    """One of 256, by a stable hash, so that adding a clip changes one file."""
    return f"part-{digest(clip)[:2]}.parquet"


def shard_paths(folder: Path) -> list[Path]:
    return sorted(path for path in folder.glob("*.parquet") if path.name[0] != "_")


def write_table(table: pa.Table, path: Path) -> None:
    # Most bytes are PNGs, which neither compress nor have a useful minimum and maximum.
    pq.write_table(table, path, compression="none", write_statistics=False)


def write_bundle(path: Path, files: Mapping[str, Path], digests: Mapping[str, str]) -> None:
    """`files` holds each clip's table, and `digests` says what is in it."""
    schema = pq.read_schema(next(iter(files.values())))
    listing = {_CLIPS: json.dumps({clip: digests[clip] for clip in files})}
    schema = schema.with_metadata((schema.metadata or {}) | listing)
    path.parent.mkdir(parents=True, exist_ok=True)
    with pq.ParquetWriter(path, schema, compression="none", write_statistics=False) as writer:
        for file in files.values():
            with reading(file):
                table = pq.ParquetFile(file).read(use_threads=False)
            writer.write_table(table)


def clip_digests(paths: Iterable[Path]) -> dict[str, str]:
    digests = dict[str, str]()
    for path in paths:
        with reading(path):
            digests |= json.loads((pq.read_schema(path).metadata or {}).get(_CLIPS, "{}"))
    return digests


def read_clip_table(folder: Path, clip: str) -> pa.Table:
    path = folder.absolute() / bundle_name(clip)
    status = path.stat()
    with reading(path):
        metadata, clips = _footer(path, status.st_mtime_ns, status.st_size)
        with pq.ParquetFile(path, metadata=metadata) as file:
            return file.read_row_group(clips.index(clip), use_threads=False)


@lru_cache(maxsize=8)
def _footer(path: Path, _modified: int, _size: int) -> tuple[pq.FileMetaData, list[str]]:
    metadata = pq.read_metadata(path)
    return metadata, [*json.loads(metadata.metadata[_CLIPS])]
