"""`segment` and `depth` on videos, with networks on key frames."""

import shutil
from collections import Counter

import pandas as pd
import pytest
from footage import TINY_PARAMS, camera_text, run_stages, write_params, write_video

from viewshift.core.io.digest import digest_folder
from viewshift.pipeline.annotation.tables import fusion_group
from viewshift.pipeline.perception.batching import Batcher
from viewshift.pipeline.perception.network import Network
from viewshift.pipeline.sources import pictures
from viewshift.pipeline.sources.discovery import discover
from viewshift.workspace import inference
from viewshift.workspace.common import run_config

FRAMES = 12


@pytest.fixture(scope="module")
def filmed(tmp_path_factory):
    """A workspace on three generated tours as videos, with networks fitted on generated stills."""
    folder = tmp_path_factory.mktemp("filmed")
    scenes = {"scenes.clips": 3, "scenes.frames": FRAMES, "scenes.frame_rate": 6, "run.workers": 1}
    write_params(folder, TINY_PARAMS | scenes)
    run_stages(folder, "scenes segmenter depth_net")
    tours = folder / "data/scenes/tours"
    for number, clip in enumerate(at.read(tours, 6) for at in discover(tours)):
        write_video(folder / f"videos/{number}.mp4", [*clip.images()], rate=6)
        poses, lens = [f.camera_from_world for f in clip.frames], clip.frames[0].intrinsics
        (folder / f"videos/{number}.txt").write_text(
            camera_text(poses, f"v{number}", 166_667, lens)
        )
    write_params(folder, {"data.source": "videos"})
    run_stages(folder, "index")
    return folder


@pytest.fixture
def work(filmed, tmp_path):
    shutil.copytree(filmed, tmp_path, dirs_exist_ok=True)
    return tmp_path


def test_each_video_is_decoded_once_and_the_networks_see_few_frames(work, monkeypatch):
    decoded, seen, decode, run = Counter(), Counter(), pictures.decode, Network.run

    def counted_decode(path, packets):
        decoded[path.name] += 1
        return decode(path, packets)

    def counted_run(network, frames):
        seen[network.description.task] += len(frames)
        return run(network, frames)

    monkeypatch.setattr(pictures, "decode", counted_decode)
    monkeypatch.setattr(Network, "run", counted_run)
    run_stages(work, "segment depth")
    assert decoded == {"0.mp4": 1, "1.mp4": 1, "2.mp4": 1}
    assert 0 < seen["labels"] == seen["depth"] <= 3 * FRAMES / 2
    assert len(pd.read_parquet(work / "data/segment/viewshift")) == 3 * FRAMES
    done_ahead = digest_folder(work / "data/depth")
    shutil.rmtree(work / ".viewshift-cache/depth")
    run_stages(work, "depth")
    assert decoded["0.mp4"] == 2 and digest_folder(work / "data/depth") == done_ahead


def test_clips_that_share_batches_get_the_tables_that_they_get_alone(work, monkeypatch):
    digests, load = [], inference.load

    def batching(name):
        network = load(name)
        monkeypatch.setattr(network, "batcher", network.batcher or Batcher(network.run, 8))
        return network

    for stage in ("segment", "depth"):
        monkeypatch.setattr(f"viewshift.stages.{stage}.load", batching)
    for together in (1, 3):
        monkeypatch.setattr(inference, "_for_a_network", lambda _, n=together: (run_config(), n))
        shutil.rmtree(work / ".viewshift-cache")
        run_stages(work, "segment depth")
        digests.append([digest_folder(work / "data" / stage) for stage in ("segment", "depth")])
    assert digests[0] == digests[1]


@pytest.mark.parametrize("carry", [0, 0.13])
def test_without_fusion_pairs_still_share_no_key_frame(work, carry):
    write_params(work, {"clean.fuse_seconds": 0, "data.carry": carry})
    run_stages(work, "index segment depth clean track pairs")
    pairs = pd.concat(pd.read_parquet(work / "data/pairs" / s) for s in ("train", "val", "test"))
    shared = pairs.source_row.map(fusion_group) == pairs.target_row.map(fusion_group)
    assert len(pairs) and shared.any() == (not carry)
