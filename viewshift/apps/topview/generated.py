"""Generated front views with their true grids."""

from pathlib import Path

import numpy as np

from viewshift.apps.topview import grids
from viewshift.apps.topview.grids import Extent, FrontView
from viewshift.apps.topview.roads import ROAD_TOP, build_road
from viewshift.core.geometry.pinhole import camera_at
from viewshift.pipeline.scenes.rendering import Shader, look
from viewshift.pipeline.scenes.tours import ROADS
from viewshift.pipeline.scenes.world import World

ROADS_PER_FILE, LAYOUT_SIZE, GRID_SIDE = 20, (376, 512), 64
# From this high, a view straight down is as good as a plan.
SURVEY_HEIGHT = 50.0


def road_view(seed: int, number: int) -> FrontView:
    rng = np.random.default_rng([seed, ROADS, number])
    world, like_kitti = build_road(rng), rng.random() < 0.6
    fx, aspect = (0.58, 3.3) if like_kitti else (rng.uniform(0.45, 1.1), rng.uniform(1.3, 3.3))
    lens = np.array([fx, fx * aspect, 0.5, rng.uniform(0.45, 0.51)])
    height = grids.KITTI_HEIGHT if like_kitti else rng.uniform(1.2, 2)
    extent = Extent(camera_height=height) if rng.random() < 0.75 else Extent(0, 40, height)
    # Slopes and the car's own pitch are what a flat projection gets wrong.
    heading, pitch, roll = rng.normal(0, [0.04, 0.008, 0.012])
    pose = camera_at(np.array([0, 0, height + ROAD_TOP]), heading, pitch, roll)
    layout = look(world, lens, pose, *LAYOUT_SIZE).labels
    image = Shader(world).picture(look(world, lens, pose, *grids.IMAGE_SIZE))
    return FrontView(layout, lens, extent, image, _survey(world, extent, heading), name=str(number))


def _survey(world: World, extent: Extent, heading: float) -> np.ndarray:
    """The ground alone, from above: what is under cars and behind them too."""
    ground = world.vertices[world.faces][..., 2].max(axis=1) <= ROAD_TOP + 1e-6
    middle, focal = (extent.near + extent.far) / 2, SURVEY_HEIGHT / (extent.far - extent.near)
    above = np.array([middle * np.cos(heading), middle * np.sin(heading), SURVEY_HEIGHT])
    lens, pose = np.array([focal, focal, 0.5, 0.5]), camera_at(above, heading, np.pi / 2)
    return grids.kinds_of(look(world.only(ground), lens, pose, GRID_SIDE, GRID_SIDE).labels)


def write_roads(folder: Path, seed: int, file: int) -> None:
    """One file in twenty is for validation, and one for testing."""
    numbers = range(file * ROADS_PER_FILE, (file + 1) * ROADS_PER_FILE)
    path = folder / {1: "val", 2: "test"}.get(file % 20, "train") / f"roads-{file:05d}.parquet"
    grids.write_views(path, [road_view(seed, number) for number in numbers])
