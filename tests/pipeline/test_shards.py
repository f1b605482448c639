import json
import shutil

import numpy as np
import pandas as pd
import pyarrow.parquet as pq
import pytest
from footage import flat_view, run_stages, write_params

from viewshift.core.errors import InputError
from viewshift.core.geometry.warp import warp_layout
from viewshift.core.io import png
from viewshift.core.io.digest import digest_folder
from viewshift.core.labels import scores
from viewshift.core.labels.regions import describe_objects, split_objects
from viewshift.pipeline.annotation.tables import Objects
from viewshift.pipeline.pairs import shards
from viewshift.pipeline.pairs.building import AnnotatedFrame, pair_row
from viewshift.stages import track

ANNOTATE = "index segmenter depth_net segment depth clean track pairs"
OUTPUTS = ("segment", "depth", "clean", "track", "pairs")


def copy_without(annotated, folder, *names):
    """As DVC leaves a workspace before it reruns those stages."""
    shutil.copytree(annotated, folder, dirs_exist_ok=True)
    for name in names:
        shutil.rmtree(folder / (name if name[0] == "." else f"data/{name}"))
    return folder


def test_pose_depth_and_lens_in_a_shard_explain_the_target(annotated):
    warped, copied = scores.empty_tally(), scores.empty_tally()
    for pair in shards.read_pairs(annotated / "data/pairs/train"):
        cameras = (pair.intrinsics, pair.target_intrinsics, pair.pose)
        warped += scores.tally(
            warp_layout(pair.source_layout, pair.source_depth, *cameras), pair.target_layout
        )
        copied += scores.tally(pair.source_layout, pair.target_layout)
        assert np.median(pair.source_depth) == pytest.approx(1, abs=0.002)
    assert scores.accuracy(warped) > max(0.9, scores.accuracy(copied) + 0.08)


def test_pairs_go_both_ways_within_the_gap_and_list_their_objects(annotated):
    rows = pd.read_parquet(annotated / "data/pairs/train")
    assert (rows.target_time - rows.source_time).abs().between(300_000, 1_001_000).all()
    forward = {*zip(rows["clip"], rows.source_time, rows.target_time, strict=True)}
    assert forward == {(clip, b, a) for clip, a, b in forward}
    for row in rows.itertuples():
        ids, classes, boxes = describe_objects(
            png.decode(row.target_instances), png.decode(row.target_layout)
        )
        present = np.isin(row.track_ids, ids)
        assert (row.classes[present] == classes).all()
        assert (row.target_boxes.reshape(-1, 4)[present] == boxes).all()
        assert not row.target_boxes.reshape(-1, 4)[~present].any()


def test_rows_with_any_number_of_objects_and_no_rows_share_one_schema(tmp_path):
    layouts = [np.array([ids], np.uint8) for ids in ([0, 0, 0], [1, 1, 1], [1, 2, 3])]
    frames = [
        AnnotatedFrame(Objects(one, split_objects(one)), flat_view(size=3), None, 0.1)
        for one in layouts
    ]
    shards.write_shard(tmp_path / "a.parquet", [], {})
    assert list(pd.read_parquet(tmp_path).columns) == shards.SCHEMA.names
    shards.write_shard(tmp_path / "b.parquet", [pair_row("c", "v", f, f, 1) for f in frames], {})
    assert [len(ids) for ids in pd.read_parquet(tmp_path).track_ids] == [0, 1, 3]


def test_a_shard_carries_its_version_and_a_later_one_is_refused(annotated, tmp_path):
    table = pq.read_table(shards.shard_paths(annotated / "data/pairs/train")[0])
    assert json.loads(table.schema.metadata[b"viewshift.models"])["segmenter"] == "given"
    pq.write_table(table.replace_schema_metadata({"viewshift.format": "2"}), tmp_path / "a.parquet")
    with pytest.raises(InputError, match="shard format 2"):
        shards.count_pairs(tmp_path)


def test_the_same_seed_gives_the_same_shards_with_any_number_of_workers(
    annotated, tmp_path, monkeypatch
):
    monkeypatch.setattr("viewshift.core.runtime.parallel.MIN_JOBS_PER_WORKER", 1)
    shutil.copy(annotated / "params.yaml", tmp_path)
    run_stages(tmp_path, "scenes " + ANNOTATE)
    assert digest_folder(tmp_path / "data/pairs") == digest_folder(annotated / "data/pairs")


def test_a_rerun_after_a_stop_does_only_what_is_left(annotated, tmp_path, monkeypatch):
    copy_without(annotated, tmp_path, "track", ".viewshift-cache")
    real, done = track.track, []

    def stop_at_the_third(config, footage, entry):
        done.append(entry.clip)
        if len(done) == 3:
            raise KeyboardInterrupt
        return real(config, footage, entry)

    monkeypatch.setattr(track, "track", stop_at_the_third)
    with pytest.raises(KeyboardInterrupt):
        run_stages(tmp_path, "track")
    run_stages(tmp_path, "track")
    assert len(done) == 7 and len({*done}) == 6 and done[2] == done[3]
    assert digest_folder(tmp_path / "data/track") == digest_folder(annotated / "data/track")


def test_a_removed_clip_leaves_no_rows_and_a_changed_param_is_obeyed(annotated, tmp_path, capsys):
    copy_without(annotated, tmp_path, *OUTPUTS)
    (tmp_path / "data/scenes/tours/cameras/tour00002.txt").unlink()
    write_params(tmp_path, {"pairs.per_clip": 4})
    run_stages(tmp_path, ANNOTATE)
    assert "track: 0 clips to do, 5 already done" in capsys.readouterr().out
    clips = pd.concat(pd.read_parquet(tmp_path / "data/pairs" / s) for s in shards.SPLITS)["clip"]
    assert clips.value_counts().to_dict() == {f"tour0000{i}": 4 for i in (0, 1, 3, 4, 5)}


def test_one_bad_clip_is_named_and_most_bad_is_an_error(annotated, tmp_path):
    copy_without(annotated, tmp_path, *OUTPUTS)
    shutil.rmtree(tmp_path / "data/scenes/tours/labels/tour00001")
    run_stages(tmp_path, ANNOTATE)
    skipped = json.loads((tmp_path / "data/segment/_skipped.json").read_text())
    assert [*skipped] == ["tour00001"] and "has no labels/" in skipped["tour00001"]
    shutil.rmtree(tmp_path / "data/scenes/tours/labels")
    with pytest.raises(InputError, match="segment failed on 6 of 6"):
        run_stages(tmp_path, "index segment")


def test_a_fault_of_ours_is_no_skipped_clip_and_costs_no_other_clip(
    annotated, tmp_path, monkeypatch, capsys
):
    copy_without(annotated, tmp_path, "track", ".viewshift-cache")
    real = track.track

    def faulty(config, footage, entry):
        return int("x") if entry.clip == "tour00001" else real(config, footage, entry)

    monkeypatch.setattr(track, "track", faulty)
    with pytest.raises(RuntimeError, match=r"(?s)stopped track on tour00001.*invalid literal"):
        run_stages(tmp_path, "track")
    monkeypatch.undo()
    run_stages(tmp_path, "track")
    assert "track: 1 clips to do, 5 already done" in capsys.readouterr().out


@pytest.mark.parametrize("source", ["data/scenes", "data/scenes/tours"])
def test_tours_that_are_named_as_the_footage_stay(annotated, tmp_path, source):
    copy_without(annotated, tmp_path)
    write_params(tmp_path, {"data.source": source})
    run_stages(tmp_path, "scenes index")
    assert len(pd.read_parquet(tmp_path / "data/index/clips.parquet")) == 6
