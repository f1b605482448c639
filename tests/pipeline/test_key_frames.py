"""Networks on key frames alone, and their answers carried to the other frames."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest
import torch
from footage import save, texture

from viewshift.core.labels import scores
from viewshift.pipeline.annotation.carried_depth import carried_disparities
from viewshift.pipeline.annotation.carrying import carried_labels
from viewshift.pipeline.annotation.reading import Reading
from viewshift.pipeline.annotation.tables import fusion_group
from viewshift.pipeline.perception.batching import Batcher
from viewshift.pipeline.perception.network import Network
from viewshift.pipeline.scenes.cameras import pick_walk
from viewshift.pipeline.scenes.rendering import Shader, look
from viewshift.pipeline.scenes.rooms import build_home
from viewshift.pipeline.sources.clip import Clip, Frame
from viewshift.pipeline.sources.pictures import Picture

LENS, REACH = np.array([0.5, 0.889, 0.5, 0.5]), 0.13


def clip_of(folder, pictures, poses=None):
    frames = []
    for index, pixels in enumerate(pictures):
        picture = Picture(str(index), save(folder / f"{index}.png", pixels))
        pose, world = (np.eye(4), None) if poses is None else (poses[index], 0)
        frames.append(Frame(index, index * 166_667, LENS, pose, picture, world=world))
    return Clip("clip", "video", tuple(frames), posed=poses is not None)


def keys_of(reading):
    return sorted(reading.ask(lambda batch: batch)[0])


def sure(labels):
    return labels[..., None].astype(np.uint8), np.ones((*labels.shape, 1), np.float32)


@pytest.fixture(scope="module")
def walk(tmp_path_factory):
    rng = np.random.default_rng(1)
    world = build_home(rng)
    poses = pick_walk(world, rng, LENS, np.arange(24) / 6, wide=False)
    shader = Shader(world)
    pictures = [shader.picture(look(world, LENS, pose, 144, 256)) for pose in poses]
    return clip_of(tmp_path_factory.mktemp("walk"), pictures, poses), world


@pytest.mark.parametrize(("side", "posed"), [(128, True), (64, True), (160, False)])
def test_carried_maps_follow_the_scene(walk, side, posed):
    clip, world = walk
    truths = [look(world, LENS, frame.camera_from_world, side, side) for frame in clip.frames]
    if not posed:
        bare = (replace(f, camera_from_world=np.eye(4), world=None) for f in clip.frames)
        clip = replace(clip, frames=tuple(bare), posed=False)
    keys = keys_of(reading := Reading(clip, REACH))
    assert len(keys) <= len(truths) / 2
    labels = carried_labels(reading, {key: sure(truths[key].labels) for key in keys})
    # Each key has a scale and a shift of its own.
    given = {key: ((1 + key) / truths[key].depth + key).astype(np.float32) for key in keys}
    wrong, errors = [], []
    for index, (own, disparity) in enumerate(
        zip(labels, carried_disparities(reading, given), strict=True)
    ):
        truth, nearest = truths[index], truths[min(keys, key=lambda key: abs(key - index))]
        wrong.append([(one != truth.labels).mean() for one in (own, nearest.labels)])
        depths = (
            scores.best_scale_and_shift(d, truth.depth) for d in (disparity, 1 / nearest.depth)
        )
        errors.append([scores.abs_rel(depth, truth.depth) for depth in depths])
    for carried, copied in (np.mean(wrong, axis=0), np.mean(errors, axis=0)):
        assert carried < 0.7 * copied


def test_no_label_crosses_between_the_groups_that_pairs_are_made_across(walk):
    keys = keys_of(reading := Reading(walk[0], REACH))
    votes = {key: sure(np.full((32, 32), 1 + fusion_group(key))) for key in keys}
    for index, labels in enumerate(carried_labels(reading, votes)):
        assert (labels == 1 + fusion_group(index)).all()


def test_with_no_reach_the_networks_see_every_frame(walk):
    assert keys_of(Reading(walk[0], 0)) == [*range(24)]


@pytest.mark.parametrize("steps", [1, 4, 9])
def test_nothing_is_carried_across_a_cut_or_a_dissolve(tmp_path, steps):
    scenes, pictures = [np.dstack([texture(seed, 144, 400)] * 3) for seed in (0, 1)], []
    for number, share in enumerate(np.clip(np.arange(-6, steps + 7) / steps, 0, 1)):
        first, second = (scene[:, number:][:, :256] for scene in scenes)
        pictures.append(((1 - share) * first + share * second).astype(np.uint8))
    keys = keys_of(reading := Reading(clip_of(tmp_path, pictures), REACH))
    assert reading.shots[0] < reading.shots[-1] and len(keys) < len(pictures)
    votes = {key: sure(np.full((32, 32), 1 + reading.shots[key])) for key in keys}
    for shot, labels in zip(reading.shots, carried_labels(reading, votes), strict=True):
        assert (labels == 1 + shot).all()


@pytest.mark.parametrize(("shape", "count"), [((8, 8), 2), ((20, 900), 3), ((600, 40), 60)])
def test_blank_clips_of_any_shape_get_labels_and_a_still_one_keeps_getting_keys(
    tmp_path, shape, count
):
    reading = Reading(clip_of(tmp_path, [np.zeros((*shape, 3), np.uint8)] * count), REACH)
    keys = keys_of(reading)
    assert np.diff([0, *keys, count]).max() < 30
    assert (
        np.array([*carried_labels(reading, dict.fromkeys(keys, sure(np.ones((32, 32)))))])
    ).all()
    flat = dict.fromkeys(keys, np.ones((32, 32), np.float32))
    assert np.isfinite([*carried_disparities(reading, flat)]).all()


class Random(Network):
    class_ids = (4, 9, 16, 20, 24)

    def __init__(self):
        super().__init__()
        torch.manual_seed(0)
        self.layer = torch.nn.Conv2d(3, 5, 4, 4)

    def input_size(self, height, width):
        return height, width

    def forward(self, images):
        return self.layer(images) if self.gives_logits else self.layer(images).exp()


@pytest.mark.parametrize("gives_logits", [True, False])
@pytest.mark.parametrize("picture", [texture(0, 32, 32), np.zeros((32, 32), np.uint8)])
def test_a_votes_first_choice_is_the_label(gives_logits, picture):
    network, frames = Random(), [np.dstack([picture, picture.T, picture[::-1]])]
    network.gives_logits = gives_logits
    ((classes, odds),) = network.votes(frames, 16, 16)
    assert (classes[..., 0] == network.labels(frames, 16, 16)[0]).all()
    assert (np.diff(odds) <= 0).all() and (odds.sum(axis=2) < 1.001).all()


def test_clips_share_batches_and_each_gets_its_own_answers():
    network, filled = Random(), []

    def run(batch):
        filled.append(int(batch.any(axis=(1, 2, 3)).sum()))
        assert len(batch) == 8
        return network.run(batch)

    batcher = Batcher(run, 8)
    sides = (32, 32, 32, 48)
    clips = [
        [np.dstack([texture(3 * c + f, 32, s)] * 3) for f in range(3)] for c, s in enumerate(sides)
    ]
    with ThreadPoolExecutor(4) as pool:
        with batcher.running:
            asked = [pool.submit(batcher, frames) for frames in clips]
            while len(batcher.waiting) < 12:
                assert not any(one.done() for one in asked)
        for frames, answers in zip(clips, asked, strict=True):
            alone = network.run(np.stack(frames))
            assert torch.allclose(torch.stack(answers.result()), alone, atol=1e-5)
    assert sorted(filled) == [1, 3, 8] and not batcher.waiting
