"""Run a stage clip by clip, anywhere, and never do a finished clip twice."""

import json
import os
import traceback
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import partial
from itertools import chain
from pathlib import Path
from uuid import uuid4

import cv2
import pyarrow as pa

from viewshift.core.errors import InputError
from viewshift.core.io import bundles
from viewshift.core.io.digest import digest, digest_files
from viewshift.core.runtime.config import RunConfig
from viewshift.core.runtime.parallel import map_jobs
from viewshift.core.runtime.progress import progress
from viewshift.core.runtime.threads import in_threads
from viewshift.pipeline.sources.entries import Entry
from viewshift.workspace.cache import cache_folder, is_older
from viewshift.workspace.common import DATA, OWN, run_config
from viewshift.workspace.footage import SKIPPED_FILE, Footage
from viewshift.workspace.owning import writing_into
from viewshift.workspace.retrying import try_again_later

UNUSED_SECONDS, UNFINISHED_SECONDS = 14 * 24 * 3600, 60
SKIPS_PRINTED = 20

Work = Callable[[Footage, Entry], pa.Table]
"""Gives a clip's table, or raises an `InputError` that says why it cannot."""
Done = list[tuple[Entry, Path]]
Gather = Callable[[Done, dict[str, str]], None]
"""Writes the stage's outputs, from the finished clips' tables and the skipped clips' reasons."""
Spread = Callable[[Sequence[Entry]], tuple[RunConfig, int]]
"""For the clips that are left: where the jobs run, and how many clips each works on at once."""


def clip_cache(stage: str, settings: object) -> Path:
    return cache_folder(stage, settings, Footage.from_index().size)


def cached_table(cache: Path, entry: Entry, inputs: Sequence[dict[str, str]] = ()) -> Path:
    return cache / digest(entry.fingerprint, *(digests[entry.clip] for digests in inputs))


def run_per_clip(
    stage: str,
    work: Work,
    settings: object,
    reads: Sequence[str] = (),
    spread: Spread | None = None,
    gather: Gather | None = None,
    excuse: Callable[[Entry], str | None] = lambda entry: None,
) -> None:
    """`settings` is all that `work` depends on besides the clip, its tables in `reads` and code.

    A clip with an `excuse` is named as skipped, but has not failed.
    """
    footage = Footage.from_index()
    cache, inputs = clip_cache(stage, settings), [*map(footage.digests, reads)]
    if not (entries := footage.with_tables(*reads)):
        raise InputError(f"{stage} has no clips: none came through {' and '.join(reads)}")
    skipped = {entry.clip: why for entry in entries if (why := excuse(entry))}
    entries.sort(key=lambda entry: bundles.bundle_name(entry.clip) if reads else _turn(entry))
    jobs = [(e, cached_table(cache, e, inputs)) for e in entries if e.clip not in skipped]
    to_do = [(entry, path) for entry, path in jobs if not bundles.is_whole(path)]
    print(f"{stage}: {len(to_do)} clips to do, {len(jobs) - len(to_do)} already done")
    run, together = spread([entry for entry, _ in to_do]) if spread and to_do else (run_config(), 1)
    groups = [to_do[start : start + together] for start in range(0, len(to_do), together)]
    outcomes = chain.from_iterable(map_jobs(partial(_attempts, work, footage), groups, stage, run))
    errors = {entry.clip: why for (entry, _), why in zip(to_do, outcomes, strict=True) if why}
    for clip, error in errors.items():
        if not isinstance(error, InputError):
            fault = f"a fault in viewshift stopped {stage} on {clip}; the other clips are kept"
            raise RuntimeError(f"{fault}\n{error}")
    failed = {clip: str(error) for clip, error in errors.items()}
    skipped = dict(sorted((skipped | failed).items()))
    if len(failed) > len(jobs) / 2 or not jobs:
        clip, why = min((failed or skipped).items())
        count = f"{len(failed or skipped)} of {len(jobs or entries)} clips"
        raise InputError(f"{stage} failed on {count}. {clip}: {why}")
    # The reasons travel with the data, so they must not say where the footage lay.
    skipped = {clip: why.replace(f"{footage.source}/", "") for clip, why in skipped.items()}
    (gather or partial(_gather, stage))([job for job in jobs if job[0].clip not in failed], skipped)
    for clip, why in [*skipped.items()][:SKIPS_PRINTED]:
        print(f"skipped {clip}: {why}")
    if skipped:
        print(f"{len(skipped)} clips skipped; {SKIPPED_FILE} in data/{stage} names them all")
    try_again_later(stage, [path for entry, path in jobs if entry.clip in failed])
    for path in cache.iterdir():
        if is_older(path, UNFINISHED_SECONDS if path.suffix else UNUSED_SECONDS):
            path.unlink(missing_ok=True)


def _turn(entry: Entry) -> tuple[str, int]:
    """A chunk's clips go together. Long clips go first, so that workers finish together."""
    return (entry.cameras or "") * (entry.form == "chunk"), -len(entry.rows)


def _attempts(work: Work, footage: Footage, jobs: Done) -> list[InputError | str | None]:
    return [*(in_threads if len(jobs) > 1 else map)(partial(attempt, work, footage), jobs)]


def attempt(work: Work, footage: Footage, job: tuple[Entry, Path]) -> InputError | str | None:
    """What is wrong with the clip, or the traceback of a fault of ours.

    Trouble with the disk, or with a stage's files, is neither, and is raised.
    """
    entry, path = job
    if bundles.is_whole(path):
        # A cluster repeats the jobs whose answers were lost with a worker.
        return None
    try:
        table = work(footage, entry)
    except bundles.DamagedFile:
        raise
    except InputError as error:
        return InputError(str(error))
    except (ValueError, LookupError, ArithmeticError, cv2.error):
        return traceback.format_exc()
    unfinished = path.with_suffix(f".{uuid4().hex}")
    try:
        bundles.write_table(table, unfinished)
        with unfinished.open("rb+") as file:
            os.fsync(file)
        unfinished.replace(path)
    finally:
        unfinished.unlink(missing_ok=True)
    return None


def _gather(stage: str, done: Done, skipped: dict[str, str]) -> None:
    with writing_into(DATA / stage) as out:
        write_bundles(done, out / OWN, by_split=False)
        write_skipped(skipped, out)


def write_skipped(skipped: dict[str, str], folder: Path) -> None:
    (folder / SKIPPED_FILE).write_text(json.dumps(skipped, indent=2))


def write_bundles(done: Done, folder: Path, by_split: bool) -> None:
    members = defaultdict[Path, dict[str, Path]](dict)
    for entry, path in sorted(done, key=lambda job: job[0].clip):
        bundle = folder / (entry.split * by_split) / bundles.bundle_name(entry.clip)
        members[bundle][entry.clip] = path
        path.touch()
    for bundle, files in progress(members.items(), "writing"):
        bundles.write_bundle(bundle, files, {c: digest_files([f]) for c, f in files.items()})
