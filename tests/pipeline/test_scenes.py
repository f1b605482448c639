import json

import numpy as np

from viewshift.core.geometry import pinhole
from viewshift.core.geometry.warp import splat
from viewshift.core.labels.vocabulary import NAMES
from viewshift.pipeline.pairs.shards import read_pairs
from viewshift.pipeline.scenes.layout_pairs import write_layout_pairs
from viewshift.pipeline.scenes.tours import build_world
from viewshift.pipeline.sources.config import DataConfig
from viewshift.pipeline.sources.index import build_index


def test_worlds_hold_many_classes_indoors_and_out():
    rng = np.random.default_rng(0)
    worlds = [build_world(rng, outdoor_share) for outdoor_share in (0, 0, 0, 0, 1)]
    names = {NAMES[thing.class_id] for world in worlds for thing in world.objects}
    assert len(names) >= 30 and {"door", "windowpane", "bed", "tree", "road"} <= names


def test_the_true_poses_enclose_the_true_pixels(annotated):
    tours, checked = annotated / "data/scenes/tours", 0
    for entry in build_index(tours, DataConfig()):
        frame = entry.read(tours).frames[-1]
        truth = json.loads((tours / "objects" / f"{entry.clip}.json").read_text())
        in_metres = frame.camera_from_world.copy()
        in_metres[:3, 3] /= truth["units_per_metre"]
        points = pinhole.unproject(frame.read_truth("depth", 256), frame.intrinsics)
        instances = frame.read_truth("instances", 256)
        for thing in truth["objects"]:
            pose = in_metres @ np.vstack([thing["clip_from_object"], [0, 0, 0, 1]])
            own = points[(instances == thing["instance"]) & (points[..., 2] < 10)]
            assert (
                np.abs(pinhole.transform(own, pinhole.invert(pose)))
                < np.array(thing["size"]) / 2 + 0.06
            ).all()
            checked += len(own) > 0
    assert checked > 20


def test_layout_pairs_are_true_to_their_cameras(tmp_path):
    write_layout_pairs(tmp_path, seed=0, number=0)
    pairs = list(read_pairs(tmp_path / "train"))
    assert len(pairs) > 10
    right = []
    for pair in pairs:
        index, _ = splat(pair.source_depth, pair.intrinsics, pair.target_intrinsics, pair.pose)
        right.append((pair.source_layout.ravel()[index] == pair.target_layout)[index >= 0].mean())
    assert np.median(right) > 0.95
