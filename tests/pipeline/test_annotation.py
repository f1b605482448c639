import cv2
import numpy as np
import pytest
from filterpy.kalman import KalmanFilter
from footage import LENS, flat_view, random_pose, room, shifted, texture

from viewshift import move
from viewshift.core.geometry.pinhole import (
    camera_at,
    in_frame,
    invert,
    make_pose,
    pixel_centres,
    project,
    rays,
    reproject,
    sample_nearest,
    transform,
)
from viewshift.core.labels import scores
from viewshift.core.labels.regions import split_objects
from viewshift.core.labels.vocabulary import IDS
from viewshift.pipeline.annotation import alignment, fusion, tables
from viewshift.pipeline.annotation.box_filter import BoxFilter
from viewshift.pipeline.annotation.cleanup import clean_clip, remove_specks
from viewshift.pipeline.annotation.config import CleanConfig, TrackConfig
from viewshift.pipeline.annotation.matching import Matches, best_zoom, flow_image
from viewshift.pipeline.annotation.scoring import identity_counts
from viewshift.pipeline.annotation.tables import Objects
from viewshift.pipeline.annotation.tracking import box_iou, track_clip
from viewshift.pipeline.pairs.building import share_voters
from viewshift.pipeline.pairs.occlusion import occlusion_order
from viewshift.pipeline.scenes.cameras import pick_walk
from viewshift.pipeline.scenes.rendering import Shader, look
from viewshift.pipeline.scenes.rooms import build_home
from viewshift.pipeline.sources.clip import Camera

CHAIR, TABLE, WALL = IDS["chair"], IDS["table"], IDS["wall"]


def frame(*things):
    """Each thing is a class and its left and right column."""
    layout = np.full((64, 64), WALL, np.uint8)
    for class_id, left, right in things:
        layout[20:40, left:right] = class_id
    return Objects(layout, split_objects(layout))


def track(frames, poses=None, **settings):
    views = [flat_view(i, poses and poses[i]) for i in range(len(frames))]
    return [one.instances for one in track_clip(frames, views, TrackConfig(**settings))]


def test_specks_and_holes_go_and_objects_stay():
    clean = room()
    dirty = clean.copy()
    dirty[20, 10], dirty[60:62, 30:32] = CHAIR, 0
    assert (remove_specks(dirty, 0.002) == clean).all()


def test_ids_survive_an_empty_frame():
    nothing = Objects(np.zeros((64, 64), np.uint8), np.zeros((64, 64), np.int32))
    first, empty, last = track([frame((CHAIR, 5, 20)), nothing, frame((CHAIR, 5, 20))])
    assert (first == last).all() and not empty.any()


def test_ids_never_cross_classes():
    first, second = track([frame((CHAIR, 5, 20)), frame((TABLE, 5, 20))])
    assert first[30, 10] != second[30, 10]


def test_a_new_object_is_annotated_at_once():
    assert track([frame()] * 10 + [frame((CHAIR, 5, 20))])[10][30, 10] > 1


def test_a_one_pixel_wide_object_is_tracked():
    first, second = track([frame((CHAIR, 5, 6))] * 2)
    assert first[30, 5] == second[30, 5]
    assert box_iou(np.zeros((1, 4)), np.zeros((1, 4))).tolist() == [[0]]


def test_the_camera_keeps_apart_two_chairs_that_plain_sort_confuses():
    frames = [frame((CHAIR, 26, 36), (CHAIR, 42, 52)), frame((CHAIR, 10, 20), (CHAIR, 26, 36))]
    poses = [np.eye(4), shifted(x=-1)]
    before, after = track(frames, poses)
    assert (after[30, 15], after[30, 30]) == (before[30, 30], before[30, 45])
    before, after = track(frames, poses, camera=False)
    assert after[30, 30] == before[30, 30]


def test_an_object_out_of_view_keeps_its_id_however_long():
    poses = [np.eye(4), *[shifted(x=-9)] * 20, np.eye(4)]
    ids = track([frame((CHAIR, 5, 20)), *[frame()] * 20, frame((CHAIR, 5, 20))], poses, patience=2)
    assert ids[0][30, 10] == ids[-1][30, 10]


def test_the_stored_box_is_the_masks():
    views = [flat_view(i) for i in range(2)]
    tracked = track_clip([frame((CHAIR, 0, 16)), frame((CHAIR, 0, 8))], views, TrackConfig())
    table = tables.objects_table("clip", [view.camera for view in views], tracked)
    assert table["boxes"][1].as_py()[4:] == [
        1 / 16,
        30 / 64,
        20 / 64,
        1 / 8,
    ]


def test_idf1_counts_a_switch():
    truth = [np.array([[1]])] * 4
    assert identity_counts([np.array([[i]]) for i in (5, 5, 5, 6)], truth).tolist() == [6, 8]


def test_scale_and_shift_from_disparity():
    disparity, depth = np.array([1.0, 2, 4]), np.array([10 / 3, 2, 10 / 9])
    assert alignment.fit_scale_and_shift(disparity, 1 / depth, np.ones(3)) == pytest.approx(
        (0.2, 0.1)
    )


@pytest.fixture(scope="module")
def walk():
    rng = np.random.default_rng(4)
    world, lens = build_home(rng), np.array([0.5, 0.889, 0.5, 0.5])
    poses = pick_walk(world, rng, lens, np.arange(5) / 3, wide=False)
    views, shader = [look(world, lens, pose, 144, 256) for pose in poses], Shader(world)
    # The cameras' unit is a third of a metre.
    cameras = [Camera(i, i, lens, make_pose(p[:3, :3], 3 * p[:3, 3])) for i, p in enumerate(poses)]
    return (
        cameras,
        [flow_image(shader.picture(view)) for view in views],
        [view.depth for view in views],
    )


def test_depth_is_recovered_whatever_each_frames_scale_and_shift(walk):
    cameras, greys, depths = walk
    plain = alignment.align_clip(cameras, greys, [1 / z for z in depths])
    flickering = alignment.align_clip(
        cameras, greys, [(2 * i + 1) / z + 5 * i for i, z in enumerate(depths)]
    )
    for one, other, truth in zip(plain, flickering, depths, strict=True):
        assert scores.abs_rel(one.depth * one.unit, 3 * truth) < 0.08
        assert other.depth * other.unit == pytest.approx(one.depth * one.unit, rel=1e-3)


def test_a_wrongly_stated_focal_length_is_found():
    rng, pose = np.random.default_rng(0), move(yaw=10, pitch=8, right=0.1)
    uv = rng.random((200, 2))
    seen_at = project(transform(rays(uv, LENS) * rng.uniform(1, 3, (200, 1)), pose), LENS)[:, :2]
    for factor in (1, 1.25):
        stated = (LENS * [factor, factor, 1, 1],) * 2
        matches = Matches(uv, seen_at, stated, pose, np.array([256, 256]))
        assert best_zoom([matches]) == pytest.approx(1 / factor)


def test_views_hold_the_lens_that_their_depth_was_made_with():
    lens, rng = np.array([0.6, 0.6, 0.5, 0.5]), np.random.default_rng(0)
    wall, cameras, greys, depths = texture(0, 800, 800), [], [], []
    for number in range(5):
        pose = move(yaw=9 * number - 18, pitch=rng.uniform(-9, 9), right=0.04 * number)
        # A wall at z = 1.
        ahead = rays(pixel_centres(256, 256), lens) @ pose[:3, :3]
        depths.append(1 / ahead[..., 2])
        on_wall = (invert(pose)[:2, 3] + ahead[..., :2] * depths[-1][..., None]) * 150 + 400
        greys.append(cv2.remap(wall, on_wall.astype(np.float32), None, cv2.INTER_LINEAR))
        cameras.append(Camera(number, number, lens * [1.2, 1.2, 1, 1], pose))
    for views in (
        alignment.align_clip(cameras, greys, [1 / z for z in depths]),
        alignment.scale_given_depth(cameras, greys, depths),
    ):
        stored = tables.read_depth(tables.depth_table("clip", views))
        assert stored[2].camera.intrinsics == pytest.approx(lens, rel=0.03)


def test_given_depth_is_scaled_to_the_cameras(walk):
    cameras, greys, depths = walk
    view = alignment.scale_given_depth(cameras, greys, depths)[0]
    assert view.unit == pytest.approx(3 * np.median(depths[0]), rel=0.05)


def test_a_pure_turn_needs_no_depth_but_a_blind_walk_fails():
    disparities = [texture(0, 64, 64).astype(float)] * 3
    turning = [Camera(i, i, LENS, camera_at(np.ones(3), i / 10)) for i in range(3)]
    walking = [Camera(i, i, LENS, shifted(x=i)) for i in range(3)]
    blank = [np.zeros((256, 256), np.uint8)] * 3
    assert {view.status for view in alignment.align_clip(turning, blank, disparities)} == {"still"}
    assert {view.status for view in alignment.align_clip(walking, blank, disparities)} == {"failed"}


def test_order_comes_from_the_shared_edge_and_near_ties_are_dropped():
    instances = np.repeat([[1] * 8 + [2] * 8], 8, axis=0)
    assert occlusion_order(instances, 1 / np.where(instances == 2, 4.0, 1), 0.05) == [(2, 1)]
    assert occlusion_order(instances, 1 / np.where(instances == 2, 2496.0, 2495.9), 0.05) == []
    # Object 1 is nearer on average, and farther where the two meet.
    assert occlusion_order(
        instances, np.repeat([[1.0] * 4 + [5] * 4 + [4] * 8], 8, axis=0), 0.05
    ) == [(2, 1)]


def test_fusion_outvotes_a_flicker_across_a_moving_camera():
    views = [flat_view(i, shifted(x=-i / 16)) for i in range(9)]
    labels = [frame((TABLE if i == 4 else CHAIR, 30 - i, 50 - i)).labels for i in range(9)]
    assert (
        clean_clip(labels, views, CleanConfig())[4].labels == frame((CHAIR, 26, 46)).labels
    ).all()


def test_frames_that_may_pair_never_share_a_voter():
    views = [flat_view(i) for i in range(14)]
    cleaned = clean_clip([frame().labels] * 14, views, CleanConfig())
    used = [{i, *fusion.voters(views, i, seconds=3)} for i in range(14)]
    allowed = [
        (a, b) for a in range(14) for b in range(a) if not share_voters(cleaned[a], cleaned[b])
    ]
    assert len(allowed) == 49 and min(map(len, used)) > 1
    assert not any(used[a] & used[b] for a, b in allowed)


def random_view(rng, side, index=0):
    lens, pose = rng.uniform(0.4, 0.7, 4), random_pose(rng, 0.1, 0.3)
    depth = (rng.uniform(0.7, 1.4, (side, side)) * (rng.random((side, side)) > 0.1)).astype("f4")
    return tables.DepthView(Camera(index, index, lens, pose), depth, rng.uniform(2, 3), "given")


@pytest.mark.parametrize(("seed", "step"), [(0, 1), (1, 1), (2, 2), (3, 3), (4, 4)])
def test_a_pixel_is_seen_where_it_reprojects_unless_something_is_before_it(seed, step):
    rng = np.random.default_rng(seed)
    own, other = random_view(rng, 48), random_view(rng, 48)
    depth = own.depth[step // 2 :: step, step // 2 :: step]
    uvz = reproject(depth, own.camera.intrinsics, other.camera.intrinsics, own.pose_to(other))
    before = sample_nearest(other.depth, uvz) * other.unit / own.unit
    shows = in_frame(uvz) & (depth > 0) & ((before == 0) | (uvz[..., 2] <= 1.1 * before))
    wanted = np.where(shows, sample_nearest(np.arange(48 * 48).reshape(48, 48), uvz), -1)
    assert 0.1 < shows.mean() < 0.9 and (own.seen_in(other, 0.1, step) == wanted).mean() > 0.998


@pytest.mark.parametrize("seed", range(3))
def test_fusion_gives_the_class_with_the_most_blurred_votes(seed):
    rng, side = np.random.default_rng(seed), 128
    views = [random_view(rng, side, index) for index in range(9)]
    labels = [rng.integers(4, size=(16, 16), dtype="u1").repeat(8, 0).repeat(8, 1) for _ in views]
    votes = fusion.OWN_WEIGHT * np.eye(4)[labels[4]]
    for other in fusion.voters(views, 4, seconds=3):
        seen = views[4].seen_in(views[other], fusion.DEPTH_TOLERANCE)
        baseline = np.linalg.norm(views[4].pose_to(views[other])[:3, 3])
        ballots = np.eye(4)[labels[other].take(seen)] * (seen >= 0)[..., None] * [0, 1, 1, 1]
        votes += np.exp(-baseline / fusion.PARALLAX_SCALE) * ballots
    shares = votes / votes.sum(axis=2, keepdims=True)
    wanted = cv2.GaussianBlur(shares, (7, 7), fusion.POOL_SHARE * side).argmax(axis=2)
    assert (wanted != labels[4]).mean() > 0.02
    assert (fusion.fuse(labels, views, 4, seconds=3) == wanted).mean() > 0.999


@pytest.mark.parametrize("camera", [True, False])
def test_the_box_filter_is_the_whole_kalman_filter(camera):
    rng, whole = np.random.default_rng(0), KalmanFilter(dim_x=8, dim_z=4, dim_u=4)
    ours = BoxFilter(box := rng.random(4), camera)
    whole.x, whole.F = np.append(box, np.zeros(4)), np.eye(8) + np.eye(8, k=4)
    whole.H, whole.B = np.eye(4, 8), np.eye(8, 4)
    whole.P = np.diag([1.0] * 4 + [0.1 if camera else 1000.0] * 4)
    whole.Q = np.diag([10.0] * 4 + [0.01 if camera else 10.0] * 4)
    for moved, box in rng.random((30, 2, 4)):
        ours.predict(moved if camera else None)
        whole.predict(u=moved - whole.x[:4] if camera else None)
        if rng.random() < 0.7:
            ours.update(box), whole.update(box)
        assert np.append(ours.box, ours.velocity) == pytest.approx(whole.x)
