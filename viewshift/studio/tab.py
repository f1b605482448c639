"""What one tab has open, and all that it can ask for. Nothing here knows of HTTP.

A `Room` never changes: an action gives a new one, so work that is stopped leaves no trace.
"""

import shutil
import tempfile
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any, Literal, get_args

import numpy as np
from pydantic import Base64Bytes, Field

from viewshift.api.arguments import as_source
from viewshift.api.files import prepare_shot
from viewshift.apps.pictures.config import Method
from viewshift.core.errors import InputError
from viewshift.core.geometry.pinhole import Pose
from viewshift.core.io.png import encode_rgb
from viewshift.core.labels.vocabulary import PALETTE
from viewshift.core.settings import Settings
from viewshift.inputs.examples import EXAMPLE_WORLDS, example
from viewshift.inputs.paths import read_path
from viewshift.inputs.source import read_source
from viewshift.outputs.controls import control_size
from viewshift.outputs.folder import RECORD
from viewshift.outputs.generators import GeneratorName, generator_named
from viewshift.outputs.views import Shot
from viewshift.scene.directing.moves import Rig
from viewshift.scene.edits import Edit
from viewshift.scene.following import scene_of
from viewshift.scene.gltf import encode_glb
from viewshift.scene.saving import encode_scene
from viewshift.scene.scene import Scene
from viewshift.scene.source import Source
from viewshift.scene.view import View
from viewshift.studio.opening import File, Upload, read_upload, read_uploaded_photo

UNDO_STEPS, MAX_FRAMES, RESEEDS = 100, 1001, 3
Report = Callable[[float], None]
"""Takes the share that is done, and raises if the work has been stopped."""


@dataclass(frozen=True)
class Networks:
    checkpoint: Path | None
    segmenter: str
    depth_net: str | None
    controlnet: str | None
    depth_controlnet: str | None
    base_model: str


class Painting(Settings):
    width: int = Field(ge=1)
    ids: Base64Bytes


class Opening(Settings):
    example: str | None = None
    upload: Upload | None = None
    painting: Painting | None = None


class Output(Settings):
    """The page's settings. Each is an option of `viewshift predict`."""

    path: str = Field("yaw=0", max_length=20_000)
    frames: int | None = Field(None, ge=1, le=MAX_FRAMES)
    generator: GeneratorName | None = None
    style: Literal["colours", "invented", "depth", "edge", Method] = "colours"
    prompt: str | None = Field(None, max_length=2000)


@dataclass(frozen=True)
class Room:
    networks: Networks
    scene: Scene
    photo: np.ndarray | None = None
    note: str = ""
    earlier: tuple[Scene, ...] = ()
    later: tuple[Scene, ...] = ()
    _shots: dict[Output, Shot] = field(default_factory=dict, init=False)

    @classmethod
    def opened(cls, networks: Networks, opening: Opening) -> "Room":
        source = _source_of(networks, opening)
        scene = scene_of(source, None if source.scene else networks.checkpoint)
        return cls(networks, scene, source.photo, "; ".join([str(scene), *source.notes]))

    def with_photo(self, file: File) -> "Room":
        return replace(
            self, photo=read_uploaded_photo(file), note=f"pictures now follow {file.name}"
        )

    def edited(self, edit: Edit, camera: str) -> "Room":
        """`camera` is the move to the visitor's view."""
        pose = self._directed(camera)[0]
        return self._becoming(self.scene.edit(edit.model_copy(update={"view": 0}), poses=pose), "")

    def refurnished(self) -> "Room":
        """What the visitor has placed or changed stays."""
        first = (self.scene.seed or 0) + 1
        for scene in map(self.scene.furnished, range(first, first + RESEEDS)):
            if count := sum(one.source == "invented" for one in scene.objects):
                return self._becoming(
                    scene, f"the unseen part has {count} new pieces; your edits are kept"
                )
        return replace(self, note="the unseen part has no room for anything")

    def undone(self) -> "Room":
        if not self.earlier:
            return replace(self, note="there is nothing to undo")
        *earlier, scene = self.earlier
        return replace(
            self, scene=scene, earlier=(*earlier,), later=(self.scene, *self.later), note=""
        )

    def redone(self) -> "Room":
        if not self.later:
            return replace(self, note="there is nothing to redo")
        return replace(self._becoming(self.later[0], ""), later=self.later[1:])

    def _becoming(self, scene: Scene, note: str) -> "Room":
        earlier = (*self.earlier, self.scene)[-UNDO_STEPS:]
        return replace(self, scene=scene, note=note, earlier=earlier, later=())

    def _directed(self, text: str, frames: int | None = None) -> tuple[np.ndarray, list[str]]:
        return read_path(text, frames=frames, from_files=False)(self.scene)

    def _shot(self, output: Output) -> Shot:
        """The last one is kept, with its painter, while only the camera moves."""
        if (shot := self._shots.get(output)) is None:
            if output.style == "exemplar" and self.photo is None:
                raise InputError("this style needs the map's photo: add one under Open")
            nets, diffuses = self.networks, output.style == "controlnet"
            shot = prepare_shot(
                replace(Source.of_scene(self.scene), photo=self.photo),
                read_path(output.path, frames=output.frames, from_files=False),
                frames=output.frames,
                generator=output.generator,
                images=output.style if output.style in get_args(Method) else None,  # type: ignore[arg-type]
                prompt=output.prompt if diffuses or output.generator else None,
                image_checkpoint=nets.controlnet if diffuses else None,
                depth_checkpoint=nets.depth_controlnet,
                base_model=nets.base_model,
            )
            self._shots.clear()
            self._shots[output] = shot
        return shot

    def path(self, output: Output) -> dict[str, Any]:
        """Each frame's move in metres and degrees, and the lens that it is seen through."""
        poses, notes = self._directed(output.path, output.frames)
        frame = self.scene.frame()
        if output.generator:
            (generator := generator_named(output.generator)).frames_for(len(poses))
            frame = self.scene.frame(
                control_size(generator, None, frame.shape, self.photo is not None)
            )
        moves = Rig(self.scene).moves(poses) * np.repeat([self.scene.unit, 1], 3)
        lens = {"lens": frame.intrinsics.tolist(), "shape": frame.shape}
        return {"moves": moves.round(5).tolist(), "note": "; ".join(notes), **lens}

    def picture(self, output: Output, camera: str | int) -> bytes:
        """Of a move, or of a frame of the path."""
        shot = self._shot(output)
        poses = self._directed(camera)[0] if isinstance(camera, str) else shot.take.poses[camera:]
        if not len(poses):
            raise InputError(f"the path has no frame {camera}")
        view = shot.take.draw(poses[0])
        if output.style in ("depth", "edge") and shot.controls:
            return encode_rgb(shot.controls.picture(output.style, view))
        if output.style == "invented":
            return encode_rgb(view.invented * np.uint8(255))
        return encode_rgb(shot.paint(view) if shot.paint else PALETTE[view.layout])

    def download(self, what: str, output: Output, report: Report) -> bytes:
        if what == "scene":
            return encode_scene(self.scene)
        # With a room of its own, so that the page's views share no half-written video with it.
        shot = replace(self)._shot(output)
        take, done = shot.take, iter(range(len(shot.take.poses)))
        if what == "glb":
            return encode_glb(self.scene, take.poses, take.frame, shot.rate)

        def draw(pose: Pose) -> View:
            report(next(done) / len(take.poses))
            return take.draw(pose)

        with tempfile.TemporaryDirectory() as folder:
            replace(shot, take=replace(take, draw=draw)).write(files := Path(folder, "shot"))
            (files / RECORD).unlink()
            return Path(shutil.make_archive(str(files), "zip", files)).read_bytes()


def _source_of(networks: Networks, opening: Opening) -> Source:
    if opening.upload:
        read = partial(read_source, segmenter=networks.segmenter, depth_net=networks.depth_net)
        return read_upload(opening.upload, read)
    if (painting := opening.painting) and len(painting.ids) % painting.width == 0:
        if not any(painting.ids):
            raise InputError("the canvas is empty: paint some walls and a floor first")
        return as_source(np.frombuffer(painting.ids, np.uint8).reshape(-1, painting.width))
    if opening.example not in EXAMPLE_WORLDS:
        raise InputError("there is nothing to open")
    return example(opening.example)
