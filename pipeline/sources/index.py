"""The index: one row a clip, saying whether it is usable, and in which split."""

import json
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from viewshift.core.errors import InputError
from viewshift.core.io.digest import digest
from viewshift.core.runtime.config import RunConfig
from viewshift.core.runtime.parallel import map_jobs
from viewshift.pipeline.sources.config import DataConfig
from viewshift.pipeline.sources.discovery import discover
from viewshift.pipeline.sources.entries import NAMES_SHOWN, Entry, examine
from viewshift.pipeline.sources.location import Location
from viewshift.pipeline.sources.pair_lists import PairList
from viewshift.pipeline.sources.splits import assign_splits, folder_split, strictest
from viewshift.pipeline.sources.stamps import stamp

LOCATIONS_A_LOOK = 200

_TEXTS = ["clip", "form", "cameras", "frames", "status", "reason", "video", "split"]
SCHEMA = pa.schema(
    dict.fromkeys(_TEXTS, pa.string())
    | dict.fromkeys(["rows", "listed"], pa.list_(pa.int32()))
    | {"thinned": pa.int32(), "frame_rate": pa.float64(), "has_labels": pa.bool_()}
    | dict.fromkeys(["fingerprint", "pictures"], pa.string())
    | {"solved": pa.bool_(), "worlds": pa.list_(pa.int32())}
    | {"solved_cameras": pa.list_(pa.float64())}
)


def build_index(
    source: Path,
    config: DataConfig,
    listed: PairList | None = None,
    journal: Path | None = None,
    run: RunConfig | None = None,
    solve: Callable[[Path, list[Entry]], list[Entry]] | None = None,
) -> list[Entry]:
    """With a `journal`, only locations that have changed since it was written are read."""
    entries, names = [], set()
    for entry in _examine_all(source, config, listed or {}, journal, run):
        if entry.clip in names:
            name, reason = f"{entry.cameras}:{entry.clip}", "an earlier clip has its name"
            entry = Entry(name, "stray", entry.cameras, entry.frames, "refused", reason)
        entries.append(entry)
        names.add(entry.clip)
    _check_enough(entries, source)
    entries = solve(source, entries) if solve else entries
    usable = [entry for entry in entries if entry.status != "refused"]
    unsolved = {entry.clip for entry in usable if entry.worlds and not entry.solved}
    videos = {entry.clip: entry.video for entry in usable}
    splits = assign_splits(videos, _claims(usable), config, unsolved)
    entries = [replace(entry, split=splits.get(entry.clip, "")) for entry in entries]
    return sorted(_only_listed_tests(entries) if listed else entries, key=lambda entry: entry.clip)


def _claims(entries: list[Entry]) -> dict[str, str | None]:
    """The split that its folder or the pair list gives each clip. A copy goes with its original."""

    def identity(entry: Entry) -> tuple[str, str]:
        return entry.video.rpartition("/")[2], entry.pictures

    claimed = defaultdict[tuple[str, str], set[str | None]](set)
    for entry in entries:
        path = entry.cameras or entry.frames or ""
        claimed[identity(entry)].add("test" if entry.listed else folder_split(path))
    return {entry.clip: strictest(claimed[identity(entry)]) for entry in entries}


def _examine_all(
    source: Path, config: DataConfig, listed: PairList, journal: Path | None, run: RunConfig | None
) -> list[Entry]:
    locations = discover(source)
    settings = digest(config.frame_rate, config.max_frame_rate, listed)
    starts = range(0, len(locations), LOCATIONS_A_LOOK)
    parts = [locations[start : start + LOCATIONS_A_LOOK] for start in starts]
    looks = map_jobs(partial(_stamps, source), parts, "looking", run if len(parts) > 1 else None)
    keys = [digest(settings, one) for stamps in looks for one in stamps]
    known = dict(_read_journal(journal))
    to_do = [(key, at) for key, at in zip(keys, locations, strict=True) if key not in known]
    # A job carries only its own part of the list. A chunk's clips are not known beforehand.
    jobs = [
        (at, listed if at.form == "chunk" else {at.name: listed.get(at.name, [])})
        for _, at in to_do
    ]
    results = map_jobs(partial(_examine, source, config), jobs, "indexing", run)
    for (key, _), entries in zip(to_do, results, strict=True):
        known[key] = entries
        # Damage may be a disk's passing trouble, so it is looked at again next time.
        if journal and not any(_has_failed(e) or "damaged" in e.reason for e in entries):
            with journal.open("a", encoding="utf-8") as file:
                file.write(_line(key, entries))
    if journal and len(known) > 2 * len(keys):
        wanted = set(keys)
        lines = [_line(key, entries) for key, entries in _read_journal(journal) if key in wanted]
        journal.write_text("".join(lines), encoding="utf-8")
    return [entry for key in keys for entry in known[key]]


def _stamps(source: Path, locations: list[Location]) -> list[str]:
    return [stamp(source, location) for location in locations]


def _examine(source: Path, config: DataConfig, job: tuple[Location, PairList]) -> list[Entry]:
    return examine(source, job[0], config, job[1])


def _line(key: str, entries: list[Entry]) -> str:
    # It starts with the line break, so a line cut short by a crash spoils only itself.
    rows = [[getattr(entry, name) for name in SCHEMA.names] for entry in entries]
    return "\n" + json.dumps([key, rows])


def _read_journal(journal: Path | None) -> Iterator[tuple[str, list[Entry]]]:
    if journal is None or not journal.exists():
        return
    with journal.open("rb") as file:
        for line in file:
            try:
                key, rows = json.loads(line)
                entries = [Entry(*row) for row in rows]
            except (ValueError, TypeError):
                continue
            yield key, entries


def _has_failed(entry: Entry) -> bool:
    """A clip whose footage was never downloaded has not."""
    absent = entry.form == "realestate" and entry.frames is None
    return entry.status == "refused" and entry.form != "stray" and not absent


def _check_enough(entries: list[Entry], source: Path) -> None:
    failed = [entry for entry in entries if _has_failed(entry)]
    tried = failed + [entry for entry in entries if entry.status != "refused"]
    if not tried or len(failed) > len(tried) / 2:
        failed, tried = failed or entries, tried or entries
        reasons = "; ".join(f"{entry.clip}: {entry.reason}" for entry in failed[:NAMES_SHOWN])
        raise InputError(
            f"{len(failed)} of the {len(tried)} clips in {source} are unusable. {reasons}"
        )


def _only_listed_tests(entries: list[Entry]) -> list[Entry]:
    if not any(entry.listed for entry in entries):
        raise InputError(
            "data.pair_list: none of its pairs is in the source. It needs clips of the same "
            "names, with their original camera files and the listed frames"
        )
    return [
        replace(
            e, status="refused", split="", reason=e.reason or "a test clip not in the pair list"
        )
        if e.split == "test" and not e.listed
        else e
        for e in entries
    ]


def write_index(entries: list[Entry], path: Path) -> None:
    columns = {name: [getattr(entry, name) for entry in entries] for name in SCHEMA.names}
    pq.write_table(pa.Table.from_pydict(columns, SCHEMA), path)


def read_index(path: Path) -> list[Entry]:
    return [Entry(**row) for row in pq.ParquetFile(path).read().to_pylist()]
