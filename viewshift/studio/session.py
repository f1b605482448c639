"""What one visitor is looking at, with no user interface in it."""

import copy
import shutil
import tempfile
from pathlib import Path

import cv2
import numpy as np

from viewshift.apps.pictures.config import Method
from viewshift.apps.pictures.painters import Painter, make_painter
from viewshift.core.errors import InputError
from viewshift.core.geometry.pinhole import Pose, sample_nearest
from viewshift.core.labels.colours import colour_depth, colour_instances
from viewshift.core.labels.vocabulary import NAMES, PALETTE
from viewshift.model.lifted.model import LiftedModel
from viewshift.model.lifted.scene import Scene, View
from viewshift.outputs.folder import RECORD, OutputFolder
from viewshift.outputs.views import path_files, write_views
from viewshift.scene.editing import apply_edit
from viewshift.scene.edits import Edit
from viewshift.scene.following import make_scene
from viewshift.scene.source import Source

UNDO_STEPS = 30


def _branch(scene: Scene) -> Scene:
    """Surfaces never change, so two scenes can share them."""
    other = copy.copy(scene)
    other.known, other.invented = list(scene.known), list(scene.invented)
    other.classes, other.rng = scene.classes.copy(), copy.deepcopy(scene.rng)
    return other


class Session:
    def __init__(self, model: LiftedModel, source: Source) -> None:
        self.scene, self.pose = make_scene(model, source, seed=0), np.eye(4)
        self.photo = source.photo
        self.paint: Painter | None = None
        self.history: list[Scene] = []
        self.selected: int | None = None
        self.point: tuple[float, float] | None = None
        # Removed, with the downloads in it, when the session is dropped.
        self.folder = tempfile.TemporaryDirectory(prefix="viewshift-")
        self.look(self.pose)

    def look(self, pose: Pose) -> None:
        self.pose, self.view = pose, next(self.scene.views([pose]))

    def select(self, x: float, y: float) -> None:
        self.point = (x, y)
        uv = np.array([x + 0.5, y + 0.5]) / self.scene.size[::-1]
        self.selected = int(sample_nearest(self.view.instances, uv)) or None

    def selected_name(self) -> str | None:
        return None if self.selected is None else NAMES[self.scene.classes[self.selected]]

    def edit(self, **fields: object) -> None:
        """Edit the selected object."""
        if self.selected is None:
            raise InputError("click an object in the view first")
        self._apply(Edit.model_validate({"id": self.selected, **fields}))
        if fields["action"] == "delete":
            self.selected = None

    def add(self, name: str, share_of_height: float) -> None:
        if self.point is None:
            raise InputError("click the place for the new object first")
        (x, y), half = self.point, share_of_height * self.scene.size[0] / 2
        self._apply(Edit(action="add", to=name, box=(x - half, y - half, x + half, y + half)))
        self.select(x, y)

    def _apply(self, edit: Edit) -> None:
        edited = _branch(self.scene)
        apply_edit(edited, edit, self.pose, edited.intrinsics)
        self._become(edited)

    def resample(self) -> None:
        """Invent the unseen parts anew. What the user has placed or removed stays so."""
        fresh = _branch(self.scene)
        fresh.invented, fresh.seed = [], fresh.seed + 1
        fresh.rng = np.random.default_rng(fresh.seed)
        fresh.grow([np.eye(4)])
        self._become(fresh)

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
        if method == "controlnet":
            paint = make_painter(method, None, prompt, self.scene.seed)
        else:
            paint = make_painter(
                method, self.photo if photo is None else photo, None, self.scene.seed
            )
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

    def export(self, poses: np.ndarray) -> Path:
        """The same files as `viewshift predict` writes, zipped."""
        with tempfile.TemporaryDirectory() as folder:
            views = _branch(self.scene).views(list(poses))
            output = OutputFolder(Path(folder), path_files(len(poses)))
            write_views(output, views, poses, self.scene.intrinsics, self.paint)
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
