"""Small footage and workspaces for tests."""

import json
from contextlib import chdir
from fractions import Fraction
from importlib import import_module
from pathlib import Path

import av
import cv2
import numpy as np
import pytest
import torch
from PIL import Image
from ruamel.yaml import YAML
from scipy.ndimage import gaussian_filter
from scipy.spatial.transform import Rotation

from viewshift.core.geometry.pinhole import make_pose
from viewshift.core.labels.vocabulary import IDS
from viewshift.core.training import trainer
from viewshift.graph.derived import params_yaml
from viewshift.pipeline.annotation.tables import DepthView
from viewshift.pipeline.scenes.cameras import pick_walk
from viewshift.pipeline.scenes.rendering import Shader, look
from viewshift.pipeline.scenes.tours import TOURS, build_world
from viewshift.pipeline.sources.clip import Camera
from viewshift.workspace.graphs import stages
from viewshift.workspace.networks import prepare

ROOT = Path(__file__).parents[1]
LENS = np.array([0.5, 0.5, 0.5, 0.5])
on_the_cpu = pytest.mark.usefixtures("no_gpu")
"""A GPU adds in no fixed order, so only a CPU repeats a training bit for bit."""
TINY_PARAMS = {
    "data.size": 64,
    "scenes.clips": 6,
    "scenes.frames": 6,
    "scenes.stills": 20,
    "segment.steps": 30,
    "depth.steps": 30,
    "pairs.max_seconds": 1.0,
    "order.steps": 3,
    "judge.steps": 3,
    "model.width": 32,
    "train.steps": 4,
    "train.objects_alone": 0.5,
    "train.validations": 1,
    "train.validation_pairs": 4,
}


def write_params(folder, changes):
    path, yaml = folder / "params.yaml", YAML()
    params = yaml.load(path if path.exists() else params_yaml())
    for name, value in changes.items():
        section, key = name.split(".")
        params[section][key] = value
    yaml.dump(params, path)


def run_stages(folder, names):
    with chdir(folder):
        for name in names.split():
            if name in ("segmenter", "depth_net"):
                prepare(name)
            else:
                import_module(stages()[name].module).main(*stages()[name].arguments)


def stop_once_at(last, monkeypatch):
    """Interrupts training, which saves at every step. Gives the list of steps begun."""
    real, steps = trainer.Trainer.step, []

    def step(self, batch, done):
        steps.append(self.state.record.step)
        if steps == [*range(last + 1)]:
            raise KeyboardInterrupt
        return real(self, batch, done)

    monkeypatch.setattr(trainer, "SAVE_SECONDS", 0)
    monkeypatch.setattr(trainer.Trainer, "step", step)
    return steps


def shifted(x=0.0, y=0.0, z=0.0):
    return make_pose(np.eye(3), np.array([x, y, z]))


def random_pose(rng, turn=1.0, travel=1.0):
    return make_pose(
        Rotation.from_rotvec(rng.normal(0, turn, 3)).as_matrix(), rng.normal(0, travel, 3)
    )


def flat_view(index=0, pose=None, size=64, unit=2.0):
    camera = Camera(index, index * 333_333, LENS, np.eye(4) if pose is None else pose)
    return DepthView(camera, np.ones((size, size), np.float32), unit, "given")


def room(height=96, width=128):
    """A wall with a painting, and a sofa on the floor."""
    layout = np.full((height, width), IDS["wall"], np.uint8)
    for name, (top, bottom, left, right) in {
        "ceiling": (0, 0.12, 0, 1),
        "floor": (0.72, 1, 0, 1),
        "painting": (0.25, 0.42, 0.55, 0.75),
        "sofa": (0.55, 0.85, 0.15, 0.5),
    }.items():
        rows, columns = (
            slice(int(top * height), int(bottom * height)),
            slice(int(left * width), int(right * width)),
        )
        layout[rows, columns] = IDS[name]
    return layout


def texture(seed=0, height=72, width=128):
    noise = gaussian_filter(np.random.default_rng(seed).normal(size=(height, width)), 1.5)
    return np.clip(128 + 60 * noise / noise.std(), 0, 255).astype(np.uint8)


def save(path, array):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(array).save(path)
    return path


def camera_text(poses, video="video", step=500_000, lens=LENS):
    rows = [
        " ".join([str((index + 1) * step), *(f"{v:.9f}" for v in (*lens, 0, 0, *pose[:3].ravel()))])
        for index, pose in enumerate(poses)
    ]
    return "\n".join([f"https://www.youtube.com/watch?v={video}", *rows, ""])


def write_realestate(folder, name, poses, video=None, step=500_000):
    (folder / "cameras").mkdir(parents=True, exist_ok=True)
    (folder / "cameras" / f"{name}.txt").write_text(camera_text(poses, video or name, step))
    for index in range(len(poses)):
        save(folder / "frames" / name / f"{(index + 1) * step}.jpg", texture(index))


def write_nerfstudio(folder, poses, **settings):
    frames = []
    for index, pose in enumerate(poses):
        save(folder / "images" / f"{index}.png", texture(index, 128, 128))
        opengl = np.linalg.inv(pose) @ np.diag([1, -1, -1, 1])
        frames.append({"file_path": f"images/{index}.png", "transform_matrix": opengl.tolist()})
    lens = {"w": 128, "h": 128, "fl_x": 64, "fl_y": 64, "cx": 64, "cy": 64}
    (folder / "transforms.json").write_text(json.dumps(lens | settings | {"frames": frames[::-1]}))


def write_colmap(folder, poses, camera="PINHOLE 128 128 64 64 64 64"):
    lines = ["# IMAGE_ID, QW, QX, QY, QZ, TX, TY, TZ, CAMERA_ID, NAME"]
    for index, pose in reversed([*enumerate(poses)]):
        save(folder / "images" / f"view {index}.png", texture(index, 128, 128))
        numbers = (*Rotation.from_matrix(pose[:3, :3]).as_quat(scalar_first=True), *pose[:3, 3])
        points = "1.5 2.5 -1 " * 4 * (index % 2)
        lines += [f"{index + 1} {' '.join(map(str, numbers))} 1 view {index}.png", points]
    (folder / "sparse/0").mkdir(parents=True)
    (folder / "sparse/0/images.txt").write_text("\n".join(lines))
    (folder / "sparse/0/cameras.txt").write_text(f"# Cameras\n1 {camera}\n")


def write_chunk(folder, poses, cut_short=None, **changes):
    jpegs = [cv2.imencode(".jpg", texture(index))[1] for index in range(len(poses))]
    record = {
        "key": "clip",
        "url": "https://www.youtube.com/watch?v=video",
        "timestamps": 500_000 * torch.arange(len(poses)),
        "cameras": torch.tensor(np.array([[*LENS, 0, 0, *pose[:3].ravel()] for pose in poses])),
        "images": [torch.tensor(j[:900] if i == cut_short else j) for i, j in enumerate(jpegs)],
    }
    torch.save([record | changes], folder / "000000.torch")


def write_video(path, frames, rate=Fraction(30000, 1001)):
    path.parent.mkdir(parents=True, exist_ok=True)
    with av.open(str(path), "w") as video:
        stream = video.add_stream("h264", rate=rate, options={"crf": "1", "mbtree": "0", "g": "20"})
        stream.height, stream.width = frames[0].shape[:2]
        for frame in frames:
            video.mux(stream.encode(av.VideoFrame.from_ndarray(frame, "rgb24")))
        video.mux(stream.encode())
    return path


def tour(seed, count=10, zoom=1.0, travel=1.0):
    """Frames of a generated home, a third of a second apart, with their true views."""
    rng = np.random.default_rng([0, TOURS, seed])
    world, lens = build_world(rng, outdoor_share=0), np.array([0.5, 0.5 * 16 / 9, 0.5, 0.5])
    poses = np.linalg.inv(pick_walk(world, rng, lens, np.arange(count) / 3, wide=True))
    poses[:, :3, 3] += (1 - travel) * (poses[0, :3, 3] - poses[:, :3, 3])
    lenses = np.linspace(lens, lens * [zoom, zoom, 1, 1], count)
    views = [
        look(world, *camera, 216, 384) for camera in zip(lenses, np.linalg.inv(poses), strict=True)
    ]
    return [*map(Shader(world).picture, views)], views


def numbered_frames(count):
    """Frame i is a flat grey of 2 i."""
    return [np.full((48, 64, 3), 2 * index, np.uint8) for index in range(count)]


def write_video_clip(folder, poses, frames=None):
    write_video(folder / "videos/clip.mp4", numbered_frames(frames or len(poses)))
    (folder / "clip.txt").write_text(camera_text(poses))
