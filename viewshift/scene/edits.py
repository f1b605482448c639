"""An edit to one object, made in any view."""

from typing import Annotated, Literal, Self

import numpy as np
from pydantic import ConfigDict, Field, model_validator

from viewshift.core.errors import InputError
from viewshift.core.settings import Settings

_NEEDS = {"delete": (), "move": ("by",), "resize": ("scale",), "relabel": ("to",), "add": ("to",)}


class Edit(Settings):
    """Positions are pixels, (x, y) from the top left, of the view that the edit is made in."""

    model_config = ConfigDict(arbitrary_types_allowed=True)

    action: Literal["delete", "move", "resize", "relabel", "add"]
    view: Annotated[int, Field(ge=0)] | None = None
    """The number of a view of the path; None is the input."""
    at: tuple[float, float] | None = None
    """Picks the object under this point."""
    id: Annotated[int, Field(ge=1)] | None = None
    """Picks the object with this instance id."""
    name: str | None = None
    """Picks the largest object of this class."""
    by: tuple[float, float] | None = None
    scale: Annotated[float, Field(ge=0.05, le=20)] | None = None
    to: str | int | None = None
    """The new class, by name or id."""
    box: tuple[float, float, float, float] | None = None
    """Where to add: left, top, right, bottom."""
    mask: np.ndarray | None = None
    """Where to add, in any shape: true on the new object."""

    def pose_in(self, poses: np.ndarray) -> np.ndarray:
        if self.view is not None and self.view >= len(poses):
            last = f"the last is {len(poses) - 1}" if len(poses) else "no poses were given"
            raise InputError(f"an edit names view {self.view}, but {last}")
        return np.eye(4) if self.view is None else poses[self.view]

    @model_validator(mode="after")
    def _is_complete(self) -> Self:
        given = {key for key, value in self if value is not None} - {"action", "view"}
        places = ("box", "mask") if self.action == "add" else ("at", "id", "name")
        if len(given & {*places}) != 1:
            raise ValueError(f"{self.action} needs exactly one of {', '.join(places)}")
        if missing := {*_NEEDS[self.action]} - given:
            raise ValueError(f"{self.action} needs {', '.join(missing)}")
        if extra := given - {*places, *_NEEDS[self.action]}:
            raise ValueError(f"{self.action} does not take {', '.join(sorted(extra))}")
        return self
