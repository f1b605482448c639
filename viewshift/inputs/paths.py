"""Camera paths: presets, moves, keyframes and camera files, all as `target_from_source` poses."""

import re
from pathlib import Path

import numpy as np
from scipy.interpolate import PchipInterpolator
from scipy.spatial.transform import Rotation

from viewshift.core.errors import InputError
from viewshift.core.geometry.pinhole import Pose, invert, make_pose, relative_pose
from viewshift.core.io.text import read_text
from viewshift.pipeline.sources.camera_files import read_path_cameras

MOVES = ("right", "up", "forward", "yaw", "pitch", "roll", "orbit")
PRESETS = {
    "dolly": ("forward", 0.3),
    "truck": ("right", 0.3),
    "pan": ("yaw", 30.0),
    "orbit": ("orbit", 20.0),
}
DEFAULT_FRAMES, MAX_FRAMES = 48, 10_000
MAX_MOVE = 10_000
DEFAULT_TRAVEL = 0.3
_TERM = re.compile(
    r"([a-z]+)\s*[=:]\s*([-+]?(?:\d+[.,]\d+|\d+\.?|\.\d+)(?:e[-+]?\d+)?)°?", re.IGNORECASE
)
_NAMES_A_MOVE = re.compile(rf"\b({'|'.join(MOVES)})\s*[=:]", re.IGNORECASE)


def move(
    right: float = 0,
    up: float = 0,
    forward: float = 0,
    yaw: float = 0,
    pitch: float = 0,
    roll: float = 0,
    orbit: float = 0,
) -> Pose:
    """Distances are in median depths. Angles are degrees: yaw right, pitch up, roll clockwise.

    `orbit` swings the camera to the right, around the point one median depth ahead of the source.
    """
    turn = Rotation.from_euler("YXZ", [yaw, pitch, roll], degrees=True).as_matrix()
    swing = Rotation.from_euler("Y", -orbit, degrees=True).as_matrix()
    around = make_pose(swing, np.array([0, 0, 1]) - swing[:, 2])
    return invert(around @ make_pose(turn, np.array([right, -up, forward])))


def camera_path(
    path: str | Path,
    amount: float | None = None,
    frames: int | None = None,
    scene_depth: float | None = None,
) -> np.ndarray:
    """N x 4 x 4 poses from a preset's name, moves, or a file; see `docs/predict.md`."""
    if frames is not None and not 1 <= frames <= MAX_FRAMES:
        raise InputError(f"--frames must be from 1 to {MAX_FRAMES}")
    if not abs(amount or 0) <= MAX_MOVE or not (scene_depth is None or 0 < scene_depth < np.inf):
        raise InputError(f"--amount must be within ±{MAX_MOVE}, and --scene-depth above 0")
    text = str(path).strip()
    if text.lower() in PRESETS:
        name, default = PRESETS[text.lower()]
        keys = np.array(
            [[(default if amount is None else amount) * (one == name) for one in MOVES]]
        )
        return _through(keys, frames or DEFAULT_FRAMES)
    if _is_file(text):
        content = read_text(Path(text))
        if Path(text).suffix.lower() == ".json" or not _NAMES_A_MOVE.search(content):
            return _from_cameras(read_path_cameras(Path(text)), amount, frames, scene_depth)
        keys = _keyframes(content.splitlines(), f"{Path(text).name} line", skip_titles=True)
    elif "=" in text:
        keys = _keyframes(text.split(";"), "--path keyframe", skip_titles=False)
    else:
        raise InputError(
            f"--path: '{text}' is not a preset ({', '.join(PRESETS)}), a move such as "
            "'forward=0.2 yaw=10', or a file that exists"
        )
    if amount is not None:
        raise InputError(
            "--amount goes with presets and camera files; moves carry their own amounts"
        )
    return _through(keys, frames or (DEFAULT_FRAMES if len(keys) > 1 else 1))


def _is_file(text: str) -> bool:
    try:
        return Path(text).is_file()
    except OSError:
        return False


def _keyframes(lines: list[str], where: str, skip_titles: bool) -> np.ndarray:
    keys: list[list[float]] = []
    for number, raw in enumerate(lines, start=1):
        line = raw.partition("#")[0].replace("\N{MINUS SIGN}", "-")
        if not line.strip(' \t,;"') or (
            skip_titles and not keys and "=" not in line and not _NAMES_A_MOVE.search(line)
        ):
            continue
        terms = [
            (name.lower(), float(value.replace(",", "."))) for name, value in _TERM.findall(line)
        ]
        names = [name for name, _ in terms]
        if _TERM.sub("", line).strip(' \t,;"') or {*names} - {*MOVES} or len({*names}) < len(names):
            raise InputError(
                f"{where} {number}: write name=number, once each, from {', '.join(MOVES)}"
            )
        if any(abs(value) > MAX_MOVE for _, value in terms):
            raise InputError(f"{where} {number}: values must be within ±{MAX_MOVE}")
        keys.append([dict(terms).get(name, 0.0) for name in MOVES])
    if not keys:
        raise InputError(f"{where} 1: there is no move, such as 'forward=0.2 yaw=10'")
    return np.array(keys)


def _through(keys: np.ndarray, frames: int) -> np.ndarray:
    """From the source view through each keyframe, smoothly and with no overshoot."""
    if frames == 1:
        return move(*keys[-1])[None]
    if keys[0].any() or len(keys) == 1:
        keys = np.vstack([np.zeros(len(MOVES)), keys])
    curve = PchipInterpolator(np.linspace(0, 1, len(keys)), keys)
    return np.array([move(*key) for key in curve(np.linspace(0, 1, frames))])


def _from_cameras(
    cameras: list[Pose], amount: float | None, frames: int | None, scene_depth: float | None
) -> np.ndarray:
    """The file's first camera is put at the input's."""
    if len(cameras) > MAX_FRAMES and frames is None:
        raise InputError(f"the file has {len(cameras)} cameras; pass --frames, up to {MAX_FRAMES}")
    placed = np.array([invert(relative_pose(cameras[0], camera)) for camera in cameras])
    centres, travel = placed[:, :3, 3], np.linalg.norm(placed[:, :3, 3], axis=1).max()
    if scene_depth is not None:
        centres = centres / scene_depth
    elif travel > 1e-6:
        centres = centres / travel * (DEFAULT_TRAVEL if amount is None else amount)
    turns = Rotation.from_matrix(placed[:, :3, :3])
    poses = []
    for at in np.linspace(0, len(cameras) - 1, frames or len(cameras)):
        before, after, share = int(at), min(int(at) + 1, len(cameras) - 1), at % 1
        turn = turns[before] * (turns[before].inv() * turns[after]) ** share
        centre = centres[before] + share * (centres[after] - centres[before])
        poses.append(invert(make_pose(turn.as_matrix(), centre)))
    return np.array(poses)
