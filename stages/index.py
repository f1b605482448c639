"""List the source's clips, and note the state of every input that lies outside DVC's view."""

import json
from collections import Counter
from typing import Any

from viewshift.core.io.digest import digest_files
from viewshift.model.config import PACKAGED
from viewshift.pipeline.perception.planning import plan_network
from viewshift.pipeline.sources.config import GENERATED
from viewshift.pipeline.sources.entries import Entry
from viewshift.pipeline.sources.index import build_index, write_index
from viewshift.pipeline.sources.pair_lists import PairList, read_pair_list
from viewshift.stages.check import checked_params
from viewshift.workspace.cache import cache_folder
from viewshift.workspace.common import DATA, run, run_config, source_folder, user_path
from viewshift.workspace.custom_model import custom_model_files, start_weights

INDEX = DATA / "index"
REASONS_PRINTED = 20


def main() -> None:
    params, plans = checked_params(), DATA / "plans"
    generated = params.data.source == GENERATED
    for folder in (INDEX, plans):
        folder.mkdir(parents=True, exist_ok=True)
    segmenter = plan_network("labels", params.segment, generated, user_path)
    depth_net = plan_network("depth", params.depth, generated, user_path)
    (plans / "segmenter.json").write_text(segmenter.model_dump_json(indent=2))
    (plans / "depth_net.json").write_text(depth_net.model_dump_json(indent=2))
    outside = custom_model_files(params.model.name)
    if start := start_weights(params.train):
        outside.append(start)
    (plans / "train.json").write_text(json.dumps({"fingerprint": digest_files(outside)}))
    name = params.benchmark.factored
    factored = PACKAGED.with_stem("factored") if name == "packaged" else user_path(name or "")
    fingerprint = digest_files([factored] if factored.is_file() else [])
    (plans / "factored.json").write_text(json.dumps({"fingerprint": fingerprint}))
    for row in params.benchmark.rows:
        files = custom_model_files(params.benchmark.model_of(row, params.model).name)
        (plans / f"benchmark-{row}.json").write_text(
            json.dumps({"fingerprint": digest_files(files)})
        )

    listed = read_pair_list(user_path(params.data.pair_list)) if params.data.pair_list else {}
    source, journal = (
        source_folder(params.data.source).absolute(),
        cache_folder("index") / "journal",
    )
    entries = build_index(source, params.data, listed, journal, run_config())
    write_index(entries, INDEX / "clips.parquet")
    (INDEX / "source.json").write_text(params.data.model_dump_json(include={"source", "size"}))
    (INDEX / "pair_list.json").write_text(json.dumps(_account_for(listed, entries), indent=2))
    _print_summary(entries)


def _account_for(listed: PairList, entries: list[Entry]) -> dict[str, Any]:
    if not listed:
        return {}
    found = {entry.clip: len(entry.listed) // 2 for entry in entries if entry.listed}
    account = {
        "pairs_listed": sum(map(len, listed.values())),
        "pairs_found": sum(found.values()),
        "clips_found": [*found],
        "clips_absent": [clip for clip, pairs in listed.items() if pairs and clip not in found],
        "clips_null": [clip for clip, pairs in listed.items() if not pairs],
    }
    counts = (f"{n if isinstance(n, int) else len(n)} {name}" for name, n in account.items())  # type: ignore[arg-type]
    print("pair list:", ", ".join(counts).replace("_", " "))
    return account


def _print_summary(entries: list[Entry]) -> None:
    noted = [entry for entry in entries if entry.reason]
    for entry in noted[:REASONS_PRINTED]:
        print(f"{entry.status} {entry.clip}: {entry.reason}")
    if len(noted) > REASONS_PRINTED:
        print(f"and {len(noted) - REASONS_PRINTED} more; {INDEX}/clips.parquet names them all")
    for counts in (
        Counter(e.status for e in entries),
        Counter(e.split for e in entries if e.split),
    ):
        print("clips:", ", ".join(f"{count} {name}" for name, count in counts.items()))
    kept, thinned = sum(len(e.rows) for e in entries), sum(e.thinned for e in entries)
    print(f"frames: {kept} kept, {thinned} thinned out")


if __name__ == "__main__":
    run(main)
