"""Camera paths: presets, moves, keyframes and camera files, all as `target_from_source` poses."""

import re
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from scipy.spatial.transform import Rotation

from viewshift.core.errors import InputError
from viewshift.core.geometry.pinhole import Pose, invert, make_pose, relative_pose
from viewshift.core.io.text import read_text
from viewshift.inputs.keyframes import MAX_MOVE, NAMES_A_MOVE, read_keyframes
from viewshift.pipeline.sources.camera_files import read_path_cameras
from viewshift.scene.directing import shots
from viewshift.scene.directing.obstacles import first_collision
from viewshift.scene.directing.shots import Directed, Key, in_units, scene_for
from viewshift.scene.lengths import Amount, read_amount
from viewshift.scene.scene import Scene

PRESETS = {
    "dolly": ("forward", 0.3),
    "truck": ("right", 0.3),
    "pan": ("yaw", 30.0),
    "turn": ("yaw", 360.0),
    "orbit": ("orbit", 20.0),
}
_AT_AN_OBJECT = re.compile(
    r"(orbit|walk(?= to )|look)(?: (?:around|to|at))?[ :]+(?!\d+\.)([\w #]+)"
)
DEFAULT_FRAMES, MAX_FRAMES = 48, 10_000
DEFAULT_TRAVEL = 0.3
STILL, SHAKY = 0.002, 0.05
"""In a camera file's unit. Less travel than these is noise: always, or if it leads nowhere."""


def camera_path(
    path: str | Path,
    amount: float | str | None = None,
    frames: int | None = None,
    scene_depth: float | None = None,
    scene: Scene | None = None,
) -> np.ndarray:
    """N x 4 x 4 poses from a preset's name, moves, or a file; see `docs/predict.md`.

    With the `scene`, moves are level, may be in metres and may name objects. A path that stops
    short of something, or goes through it, gives a warning.
    """
    if not isinstance(scene, Scene | None):
        raise InputError("scene must be what viewshift.lift returns")
    poses, notes = read_path(path, amount, frames, scene_depth)(scene)
    for note in notes:
        warnings.warn(note, stacklevel=2)
    return poses


def read_path(
    path: str | Path,
    amount: float | str | None = None,
    frames: int | None = None,
    scene_depth: float | None = None,
    from_files: bool = True,
) -> Callable[[Scene | None], Directed]:
    """All that can be checked before there is a scene."""
    if frames is not None and not 1 <= frames <= MAX_FRAMES:
        raise InputError(f"--frames must be from 1 to {MAX_FRAMES}")
    far = None if amount is None else read_amount(str(amount))
    if amount is not None and not (far and abs(far.value) <= MAX_MOVE):
        raise InputError(f"--amount must be a number within ±{MAX_MOVE}, such as 20 or 1.5m")
    if not (scene_depth is None or 0 < scene_depth < np.inf):
        raise InputError("--scene-depth must be above 0")
    text, count = str(path).strip(), frames or DEFAULT_FRAMES
    if (words := " ".join(text.lower().split())) in PRESETS:
        name, default = PRESETS[words]
        return lambda scene: shots.preset(scene, name, far or Amount(default), count)
    if from_files and _is_file(text):
        content = read_text(Path(text))
        if Path(text).suffix.lower() == ".json" or not NAMES_A_MOVE.search(content):
            return partial(_from_cameras, read_path_cameras(Path(text)), far, frames, scene_depth)
        keys = read_keyframes(content.splitlines(), f"{Path(text).name} line", True)
    elif "=" in text:
        keys = read_keyframes([text], "--path", False)
    elif aimed := _AT_AN_OBJECT.fullmatch(words):
        return partial(_at_an_object, aimed[1], aimed[2], far, count)
    else:
        raise InputError(
            f"--path: '{text}' is not a preset ({', '.join(PRESETS)}; 'orbit sofa', "
            "'walk to sofa', 'look at sofa'), or a move such as 'forward=1m yaw=10'"
            + ", nor a file"
            * from_files
        )
    if amount is not None:
        raise InputError(
            "--amount goes with presets and camera files; moves carry their own amounts"
        )
    count = frames or (DEFAULT_FRAMES if len(keys) > 1 else 1)
    return lambda scene: _as_it_is(scene, shots.through(scene, keys, count))


def _is_file(text: str) -> bool:
    try:
        return Path(text).is_file()
    except OSError:
        return False


def _at_an_object(
    verb: str, name: str, far: Amount | None, frames: int, scene: Scene | None
) -> Directed:
    scene = scene_for(scene, "an object's name")
    if verb == "orbit":
        return shots.orbit_around(scene, name, far and in_units(scene, "orbit", far), frames)
    if far:
        raise InputError(f"--amount does not go with '{verb}', which ends at the {name}")
    if verb == "walk":
        return shots.walk_to(scene, name, frames)
    return shots.through(scene, [Key(aims={"look": name})], frames), []


def _as_it_is(scene: Scene | None, poses: np.ndarray) -> Directed:
    if hit := scene and first_collision(scene, poses):
        return poses, [f"the path goes {hit[1]}, first at view {hit[0]}"]
    return poses, []


def _from_cameras(
    cameras: list[Pose],
    far: Amount | None,
    frames: int | None,
    scene_depth: float | None,
    scene: Scene | None,
) -> Directed:
    """The file's first camera is put at the input's."""
    if len(cameras) > MAX_FRAMES and frames is None:
        raise InputError(f"the file has {len(cameras)} cameras; pass --frames, up to {MAX_FRAMES}")
    placed = np.array([invert(relative_pose(cameras[0], camera)) for camera in cameras])
    centres, travel = placed[:, :3, 3], np.linalg.norm(placed[:, :3, 3], axis=1).max()
    if scene_depth is not None:
        centres = centres / scene_depth
    elif _stands_still(centres, travel) and not (far and travel > STILL):
        centres = 0 * centres
    else:
        centres = centres / travel * in_units(scene, "forward", far or Amount(DEFAULT_TRAVEL))
    turns = Rotation.from_matrix(placed[:, :3, :3])
    poses = []
    for at in np.linspace(0, len(cameras) - 1, frames or len(cameras)):
        before, after, share = int(at), min(int(at) + 1, len(cameras) - 1), at % 1
        turn = turns[before] * (turns[before].inv() * turns[after]) ** share
        centre = centres[before] + share * (centres[after] - centres[before])
        poses.append(invert(make_pose(turn.as_matrix(), centre)))
    return _as_it_is(scene, np.array(poses))


def _stands_still(centres: np.ndarray, travel: float) -> bool:
    """A solver's noise turns back at nearly every step, which no moving camera does."""
    steps = np.diff(centres, axis=0)
    return travel < STILL or (travel < SHAKY and (steps[1:] * steps[:-1]).sum() < 0)
