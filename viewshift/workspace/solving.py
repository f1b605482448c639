"""Solve the cameras of the index's bare clips, and never solve one twice."""

import json
from dataclasses import replace
from functools import partial
from pathlib import Path
from uuid import uuid4

from joblib import cpu_count

from viewshift.core.errors import InputError
from viewshift.core.io.digest import digest
from viewshift.core.io.text import printable
from viewshift.core.runtime.parallel import map_jobs
from viewshift.pipeline.solving.shot_by_shot import solve_clip
from viewshift.pipeline.sources.entries import Entry
from viewshift.pipeline.sources.solved import NO_WORLD, Solution
from viewshift.workspace.cache import cache_folder
from viewshift.workspace.common import run_config


def solve_cameras(source: Path, entries: list[Entry]) -> list[Entry]:
    bare = [entry for entry in entries if entry.form == "bare" and entry.status != "refused"]
    if not bare:
        return entries
    cache, run = cache_folder("index", "cameras"), run_config()
    known = {entry.clip: _cached(_path(cache, entry)) for entry in bare}
    to_do = sorted((e for e in bare if not known[e.clip]), key=lambda entry: -len(entry.rows))
    print(f"cameras: {len(to_do)} clips to solve, {len(bare) - len(to_do)} already done")
    # Even one clip takes longer than a worker does to start.
    run = run.model_copy(update={"workers": run.workers or cpu_count()})
    found = map_jobs(partial(_solve, source, cache), to_do, "solving cameras", run)
    known |= zip((entry.clip for entry in to_do), found, strict=True)
    return [_marked(e, solution) if (solution := known.get(e.clip)) else e for e in entries]


def _path(cache: Path, entry: Entry) -> Path:
    return cache / digest(entry.frames, entry.pictures, entry.rows)


def _cached(path: Path) -> Solution | None:
    try:
        return Solution(*json.loads(path.read_bytes()))
    except (FileNotFoundError, ValueError, TypeError):
        return None


def _solve(source: Path, cache: Path, entry: Entry) -> Solution:
    try:
        solution = solve_clip(entry.read(source))
    except InputError as error:
        # It may be passing trouble, so it is not kept.
        return Solution([NO_WORLD] * len(entry.rows), [], f"no cameras: {error}")
    unfinished = cache / uuid4().hex
    unfinished.write_text(json.dumps(solution))
    unfinished.replace(_path(cache, entry))
    return solution


def _marked(entry: Entry, solution: Solution) -> Entry:
    return replace(
        entry,
        reason="; ".join(filter(None, [entry.reason, printable(solution.reason)])),
        solved=bool(solution.cameras),
        worlds=solution.worlds,
        solved_cameras=solution.cameras,
        fingerprint=digest(entry.fingerprint, solution.worlds, solution.cameras),
    )
