"""One layout as a whole place. No method changes it: an edit gives a new scene."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from viewshift.core.errors import InputError
from viewshift.core.geometry.pinhole import Intrinsics, Pose, field_of_view
from viewshift.core.runtime.threads import in_threads
from viewshift.scene.checks import checked_edits, checked_poses, checked_seed
from viewshift.scene.drawing import Drawer
from viewshift.scene.edits import Edit
from viewshift.scene.framing import Frame, Size, framed
from viewshift.scene.record import MAX_ID, RoomKind, SceneObject, Sight, Surface
from viewshift.scene.view import View, Views


@dataclass(frozen=True, eq=False)
class Scene:
    """`record.py` describes its frame. Lengths are in metres, except in poses and views."""

    kind: RoomKind
    objects: tuple[SceneObject, ...] = field(repr=False)
    outline: np.ndarray = field(repr=False)
    """The floor's corners, anticlockwise. Outdoors there are none."""
    ceiling: float | None
    shell: tuple[Surface, ...] = field(repr=False)
    sight: Sight = field(repr=False)
    seed: int | None = None
    """Of the unseen furniture; None if there is none."""

    def __str__(self) -> str:
        invented = sum(one.source == "invented" for one in self.objects)
        degrees = np.degrees(field_of_view(self.intrinsics[0]))
        return (
            f"{self.place}, {len(self.objects)} objects ({invented} invented), "
            f"seen from {self.camera_height:.2f} m with a field of view of {degrees:.0f}°"
        )

    @property
    def place(self) -> str:
        """Its kind, in words."""
        return self.kind + " room" * (self.kind in ("living", "dining"))

    @property
    def intrinsics(self) -> Intrinsics:
        return self.sight.intrinsics

    @property
    def camera_height(self) -> float:
        return self.sight.height

    @property
    def up(self) -> np.ndarray:
        """In the source camera's frame."""
        return self.sight.camera_from_scene[:3, 2]

    @property
    def unit(self) -> float:
        """Metres in one unit of `poses`: the source's median depth."""
        return self.sight.unit

    @property
    def parts(self) -> list[Surface | SceneObject]:
        return [*self.shell, *self.objects]

    @cached_property
    def drawer(self) -> Drawer:
        return Drawer(self.sight, self.shell, self.objects)

    def frame(self, size: Size | None = None) -> Frame:
        return framed(self.intrinsics, self.sight.ids.shape, size)

    def view(self, pose: Pose, size: Size | None = None) -> View:
        if len(poses := checked_poses(pose)) != 1:
            raise InputError("view takes one pose; views takes a path")
        return self.drawer.view(poses[0], self.frame(size))

    def views(self, poses: ArrayLike, size: Size | None = None) -> Views:
        """`poses` and `size` are as for `viewshift.predict`."""
        path, frame = checked_poses(poses), self.frame(size)
        return Views.of(in_threads(partial(self.drawer.view, frame=frame), path), path, frame)

    def edit(
        self,
        *edits: Edit | str | Sequence[Edit | str],
        poses: ArrayLike | None = None,
        size: Size | None = None,
        **fields: Any,
    ) -> "Scene":
        """Takes `Edit`s, their text, or the fields of one. An edit's `view` is a number in
        `poses`, and its pixels are those of views of this `size`."""
        from viewshift.scene.editing.apply import edited

        scene, path = self, np.zeros((0, 4, 4)) if poses is None else checked_poses(poses)
        for edit in (*checked_edits(edits), *([Edit(**fields)] if fields else [])):
            scene = edited(scene, edit, edit.pose_in(path), None if edit.view is None else size)
        return scene

    def furnished(self, seed: int | None) -> "Scene":
        """With the unseen part furnished anew, or left bare for None. What was edited stays."""
        from viewshift.scene.unseen import invent

        seed = None if seed is None else checked_seed(seed)
        kept = tuple(one for one in self.objects if one.source != "invented")
        bare = replace(self, objects=kept, seed=None)
        if seed is None:
            return bare
        return replace(bare, objects=(*kept, *invent(bare, seed)), seed=seed)

    def save(self, path: str | Path) -> None:
        """As a scene, or for 3D tools if the name ends in .glb. Only ours are overwritten."""
        from viewshift.scene.saving import save_scene

        save_scene(self, Path(path))

    def next_id(self) -> int:
        if (unused := max(int(self.sight.ids.max()), *(p.id for p in self.parts)) + 1) > MAX_ID:
            raise InputError(f"a scene holds at most {MAX_ID} objects")
        return unused
