"""What one visitor is looking at, with no user interface in it."""

import shutil
import tempfile
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from viewshift.apps.pictures.config import Method
from viewshift.apps.pictures.painters import Painter, make_painter
from viewshift.core.errors import InputError
from viewshift.core.geometry.pinhole import Pose, sample_nearest
from viewshift.core.labels.colours import colour_depth, colour_instances
from viewshift.core.labels.vocabulary import NAMES, PALETTE
from viewshift.outputs.folder import RECORD
from viewshift.outputs.views import write_take
from viewshift.scene.editing.apply import edited
from viewshift.scene.edits import Edit
from viewshift.scene.following import Director, Take, scene_of
from viewshift.scene.scene import Scene
from viewshift.scene.source import Source
from viewshift.scene.view import View

UNDO_STEPS = 30


class Session:
    def __init__(self, source: Source, checkpoint: Path | None = None) -> None:
        self.scene, self.pose = scene_of(source, None if source.scene else checkpoint), np.eye(4)
        self.photo = source.photo
        self.paint: Painter | None = None
        self.history: list[Scene] = []
        self.selected: int | None = None
        self.point: tuple[float, float] | None = None
        # Removed, with the downloads in it, when the session is dropped.
        self.folder = tempfile.TemporaryDirectory(prefix="viewshift-")
        self.look(self.pose)

    def look(self, pose: Pose) -> None:
        self.pose, self.view = pose, self.scene.view(pose)

    def select(self, x: float, y: float) -> None:
        self.point = (x, y)
        uv = np.array([x + 0.5, y + 0.5]) / self.view.layout.shape[::-1]
        self.selected = int(sample_nearest(self.view.instances, uv)) or None

    def selected_name(self) -> str | None:
        return None if self.selected is None else NAMES[self.scene.drawer.classes[self.selected]]

    def edit(self, **fields: Any) -> None:
        """Edit the selected object."""
        if self.selected is None:
            raise InputError("click an object in the view first")
        self._apply(Edit(id=self.selected, **fields))
        if fields["action"] == "delete":
            self.selected = None

    def add(self, name: str, share_of_height: float) -> None:
        if self.point is None:
            raise InputError("click the place for the new object first")
        (x, y), half = self.point, share_of_height * len(self.view.layout) / 2
        self._apply(Edit(action="add", to=name, box=(x - half, y - half, x + half, y + half)))
        self.select(x, y)

    def _apply(self, edit: Edit) -> None:
        self._become(edited(self.scene, edit, self.pose))

    def resample(self) -> None:
        """Furnish the unseen parts anew. What the user has placed or moved stays so."""
        self.selected = None
        self._become(self.scene.furnished((self.scene.seed or 0) + 1))

    def _become(self, scene: Scene) -> None:
        self.history, self.scene = [*self.history, self.scene][-UNDO_STEPS:], scene
        self.look(self.pose)

    def undo(self) -> None:
        if not self.history:
            raise InputError("there is nothing to undo")
        self.scene, self.selected = self.history.pop(), None
        self.look(self.pose)

    def use_painter(self, method: Method, photo: np.ndarray | None, prompt: str | None) -> None:
        """The photo defaults to the one that was opened."""
        seed = self.scene.seed or 0
        if method == "controlnet":
            paint = make_painter(method, None, prompt, seed)
        else:
            paint = make_painter(method, self.photo if photo is None else photo, None, seed)
        paint(self.view)
        self.paint = paint

    def picture(self, show: str) -> np.ndarray:
        if show == "picture":
            self.paint = self.paint or make_painter(None, self.photo)
            image = self.paint(self.view)
        else:
            image = _paint(self.view, show)
        if self.selected is not None:
            mask = (self.view.instances == self.selected).view(np.uint8)
            outlines, _ = cv2.findContours(mask, cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)
            for colour, width in (((0, 0, 0), 2), ((255, 255, 255), 1)):
                cv2.drawContours(image, outlines, -1, colour, width * max(mask.shape[1] // 350, 1))
        return image

    def export(self, direct: Director) -> Path:
        """The same files as `viewshift predict` writes, zipped."""
        with tempfile.TemporaryDirectory() as folder:
            write_take(Path(folder), Take.of(self.scene, direct), self.paint)
            Path(folder, RECORD).unlink()
            return Path(shutil.make_archive(f"{self.folder.name}/path", "zip", folder))


def _paint(view: View, show: str) -> np.ndarray:
    if show == "depth":
        return np.ascontiguousarray(colour_depth(view.depth))
    if show == "objects":
        return colour_instances(view.instances)
    colours = PALETTE[view.layout]
    if show == "invented":
        colours[view.invented] = colours[view.invented] // 3 + 170
    return colours
