"""List the source's clips. It always runs, as DVC does not watch the footage."""

import json
from collections import Counter
from dataclasses import replace
from textwrap import shorten
from typing import Any

from viewshift.pipeline.sources.config import GENERATED, DataConfig
from viewshift.pipeline.sources.entries import Entry
from viewshift.pipeline.sources.index import build_index, write_index
from viewshift.pipeline.sources.pair_lists import PairList, moving_pairs, read_pair_list
from viewshift.pipeline.sources.solved import NO_WORLD
from viewshift.workspace.cache import cache_folder
from viewshift.workspace.common import (
    DATA,
    run_config,
    section,
    source_folder,
    user_path,
)
from viewshift.workspace.owning import writing_into
from viewshift.workspace.running import run
from viewshift.workspace.solving import solve_cameras

INDEX = DATA / "index"
REASONS_PRINTED, LETTERS_PRINTED = 20, 600


def main() -> None:
    config = section("data", DataConfig)
    listed = read_pair_list(user_path(config.pair_list)) if config.pair_list else {}
    source, journal = source_folder(config.source).absolute(), cache_folder("index") / "journal"
    solve = solve_cameras if config.solve else None
    # The index travels with the workspace, so it must not say where the footage lay.
    entries = [
        replace(entry, reason=entry.reason.replace(f"{source}/", "")) if entry.reason else entry
        for entry in build_index(source, config, listed, journal, run_config(), solve)
    ]
    # The networks that are fitted on generated rooms cost less than flow.
    for_later = {"source", "size"} | (set() if config.source == GENERATED else {"carry"})
    with writing_into(INDEX) as out:
        write_index(entries, out / "clips.parquet")
        (out / "source.json").write_text(config.model_dump_json(include=for_later))
        (out / "pair_list.json").write_text(json.dumps(_account_for(listed, entries), indent=2))
    _print_summary(entries)


def _account_for(listed: PairList, entries: list[Entry]) -> dict[str, Any]:
    if not listed:
        return {}
    found = {entry.clip: len(entry.listed) // 2 for entry in entries if entry.listed}
    moving = {clip: moving_pairs(pairs) for clip, pairs in listed.items()}
    account = {
        "pairs_listed": sum(map(len, listed.values())),
        "pairs_of_one_frame": sum(len(listed[clip]) - len(moving[clip]) for clip in listed),
        "pairs_found": sum(found.values()),
        "clips_found": [*found],
        "clips_absent": [clip for clip, pairs in moving.items() if pairs and clip not in found],
        "clips_null": [clip for clip, pairs in moving.items() if not pairs],
    }
    counts = (f"{n if isinstance(n, int) else len(n)} {name}" for name, n in account.items())  # type: ignore[arg-type]
    print("pair list:", ", ".join(counts).replace("_", " "))
    return account


def _print_summary(entries: list[Entry]) -> None:
    noted = [entry for entry in entries if entry.reason]
    for entry in noted[:REASONS_PRINTED]:
        print(f"{entry.status} {entry.clip}: {shorten(entry.reason, LETTERS_PRINTED)}")
    if len(noted) > REASONS_PRINTED:
        print(f"and {len(noted) - REASONS_PRINTED} more; {INDEX}/clips.parquet names them all")
    for counts in (
        Counter(e.status for e in entries),
        Counter(e.split for e in entries if e.split),
    ):
        print("clips:", ", ".join(f"{count} {name}" for name, count in counts.items()))
    kept, thinned = sum(len(e.rows) for e in entries), sum(e.thinned for e in entries)
    print(f"frames: {kept} kept, {thinned} thinned out")
    if worlds := [world for entry in entries for world in entry.worlds]:
        print(f"cameras: solved for {len(worlds) - worlds.count(NO_WORLD)} of {len(worlds)} frames")


if __name__ == "__main__":
    run(main)
