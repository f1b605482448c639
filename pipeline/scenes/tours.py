"""Generated tours in RealEstate10K's own form, and stills in the form that `fit:FOLDER` reads."""

import json
from pathlib import Path

import numpy as np
from PIL import Image

from viewshift.core.geometry.pinhole import invert, make_pose
from viewshift.core.io import png
from viewshift.core.labels.vocabulary import IS_STUFF, NAMES
from viewshift.pipeline.scenes.cameras import pick_lens, pick_walk
from viewshift.pipeline.scenes.config import ScenesConfig
from viewshift.pipeline.scenes.rendering import Shader, View, look
from viewshift.pipeline.scenes.rooms import build_home
from viewshift.pipeline.scenes.stock import read_stock
from viewshift.pipeline.scenes.street import build_street
from viewshift.pipeline.scenes.world import World

STILLS_PER_WORLD = 5
# Each use of the generator has its own random stream, so no two ever share a property.
TOURS, STILLS, LAYOUT_PAIRS, EXAMPLES, ROADS, FACTORED, TEST_SET, ROOM_VIEWS = range(8)


def build_world(
    rng: np.random.Generator, outdoor_share: float, furniture: Path | str | None = None
) -> World:
    """`furniture` is a folder of meshes."""
    stock = read_stock(Path(furniture)) if furniture else {}
    return build_street(rng) if rng.random() < outdoor_share else build_home(rng, stock)


def write_tour(config: ScenesConfig, folder: Path, number: int) -> None:
    rng = np.random.default_rng([config.seed, TOURS, number])
    world, name = build_world(rng, config.outdoor_share, config.furniture), f"tour{number:05d}"
    wide, seconds = rng.random() < config.wide_share, np.arange(config.frames) / config.frame_rate
    lens = pick_lens(rng, config.width / config.height, wide)
    poses = pick_walk(world, rng, lens, seconds, wide)
    # As from structure from motion: the origin is near the first camera, and the unit is arbitrary.
    world_from_clip = invert(make_pose(np.eye(3), rng.normal(0, 0.1, 3)) @ poses[0])
    units_per_metre, start = rng.lognormal(0, 0.8), int(rng.integers(10**6, 10**8))
    shader, lines = Shader(world), [f"viewshift://generated/{config.seed}/{name}"]
    for second, pose in zip(seconds, poses, strict=True):
        time = start + round(second * 1e6)
        view = look(world, lens, pose, config.height, config.width)
        _write_view(view, shader, folder, "frames", f"{name}/{time}")
        _write(folder / "instances" / name / f"{time}.png", png.encode(view.instances))
        matrix = (pose @ world_from_clip)[:3] * [1, 1, 1, units_per_metre]
        lines.append(" ".join([str(time), *(f"{v:.9f}" for v in (*lens, 0, 0, *matrix.ravel()))]))
    _write(folder / "cameras" / f"{name}.txt", "\n".join([*lines, ""]).encode())
    truth = {"units_per_metre": units_per_metre, "objects": _object_poses(world, world_from_clip)}
    _write(folder / "objects" / f"{name}.json", json.dumps(truth).encode())


def write_stills(config: ScenesConfig, folder: Path, number: int) -> None:
    """The stills of one property. Every tenth property is kept for scoring."""
    rng = np.random.default_rng([config.seed, STILLS, number])
    world = build_world(rng, config.outdoor_share, config.furniture)
    shader, split = Shader(world), "test" if number % 10 == 1 else "train"
    for index in range(STILLS_PER_WORLD):
        lens = pick_lens(rng, config.width / config.height, rng.random() < config.wide_share)
        pose = pick_walk(world, rng, lens, np.arange(2.0), wide=False)[1]
        view = look(world, lens, pose, config.height, config.width)
        _write_view(view, shader, folder / split, "images", f"{number:05d}_{index}")


def _write(path: Path, data: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data)


def _write_view(view: View, shader: Shader, folder: Path, pictures: str, stem: str) -> None:
    picture = folder / pictures / f"{stem}.jpg"
    picture.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(shader.picture(view)).save(picture, quality=92, subsampling=0)
    _write(folder / "labels" / f"{stem}.png", png.encode(view.labels))
    _write(folder / "depth" / f"{stem}.png", png.encode_depth(view.depth))


def _object_poses(world: World, world_from_clip: np.ndarray) -> list[dict]:
    """Each thing's box: its size, and the pose of its centre in the clip's frame, in metres."""
    records = []
    for index, thing in enumerate(world.objects):
        if IS_STUFF[thing.class_id]:
            continue
        world_from_box, size = thing.box()
        pose = invert(world_from_clip) @ world_from_box
        records.append(
            {
                "instance": index + 1,
                "class": NAMES[thing.class_id],
                "size": size.round(4).tolist(),
                "clip_from_object": pose[:3].round(5).tolist(),
            }
        )
    return records
