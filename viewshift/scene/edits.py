"""An edit to one object: in metres, or in the pixels of any view."""

from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import BeforeValidator, ConfigDict, Field, ValidationError, model_validator

from viewshift.core.errors import InputError
from viewshift.core.settings import Settings, problems
from viewshift.scene.lengths import read_amount

RELATIONS = ("left_of", "right_of", "in_front_of", "behind", "next_to", "on", "above")
STEPS, SIDES = ("right", "forward", "up"), ("width", "depth", "height")
_OBJECT, _PLACE = (("at",), ("id",), ("name",)), tuple((key,) for key in ("spot", *RELATIONS))
_WHERE_TO_ADD = (("box",), ("mask",), ("at",), *_PLACE)
# Each action takes exactly one alternative of each group. An alternative is any of its fields.
_NEEDS: dict[str, list[tuple[tuple[str, ...], ...]]] = {
    "delete": [_OBJECT],
    "move": [_OBJECT, (("by",), STEPS, ("shift",), *_PLACE)],
    "turn": [_OBJECT, (("degrees",),)],
    "resize": [_OBJECT, (("scale",), SIDES)],
    "relabel": [_OBJECT, (("to",),)],
    "replace": [_OBJECT, (("to",),)],
    "add": [_WHERE_TO_ADD, (("to",),)],
}
MAX_METRES = 1000


def _metres(value: object) -> object:
    return amount.value if isinstance(value, str) and (amount := read_amount(value)) else value


Metres = Annotated[float, BeforeValidator(_metres), Field(ge=-MAX_METRES, le=MAX_METRES)]
Side = Annotated[Metres, Field(ge=0.005)]


class Edit(Settings):
    """Pixels are (x, y) from the top left of the view that the edit is made in. Left, right and
    forward are as that view has them."""

    model_config = ConfigDict(arbitrary_types_allowed=True)

    action: Literal["delete", "move", "turn", "resize", "relabel", "replace", "add"]
    view: Annotated[int, Field(ge=0)] | None = None
    """The number of a view of the path; None is the input."""
    at: tuple[float, float] | None = None
    """Picks the object under this pixel, or says where to add."""
    id: Annotated[int, Field(ge=1)] | None = None
    """Picks the object with this instance id."""
    name: str | None = None
    """Picks the largest object of this class."""
    by: tuple[float, float] | None = None
    """A move in pixels."""
    right: Metres | None = None
    forward: Metres | None = None
    up: Metres | None = None
    shift: tuple[Metres, Metres, Metres] | None = None
    """A move in the scene's frame, as far as its support and the walls allow."""
    degrees: Annotated[Metres, Field(ge=-360, le=360)] | None = None
    """Anticlockwise, seen from above."""
    scale: Annotated[float, Field(ge=0.05, le=20)] | None = None
    width: Side | None = None
    depth: Side | None = None
    height: Side | None = None
    to: str | int | None = None
    """The new class, by name or id."""
    variant: Annotated[int, Field(ge=0)] | None = None
    """Another of the class's shapes."""
    spot: tuple[Metres, Metres] | None = None
    """A place on the floor, in the scene's frame."""
    left_of: str | int | None = None
    right_of: str | int | None = None
    in_front_of: str | int | None = None
    behind: str | int | None = None
    next_to: str | int | None = None
    on: str | int | None = None
    above: str | int | None = None
    box: tuple[float, float, float, float] | None = None
    """Where to add a slab: left, top, right, bottom."""
    mask: np.ndarray | None = None
    """The same in any shape: true on the new object."""

    def __init__(self, **fields: Any) -> None:
        try:
            super().__init__(**fields)
        except ValidationError as error:
            raise InputError(problems(error)) from error

    @property
    def relation(self) -> tuple[str, str | int] | None:
        return next(((key, to) for key, to in self if key in RELATIONS and to is not None), None)

    def pose_in(self, poses: np.ndarray) -> np.ndarray:
        if self.view is not None and self.view >= len(poses):
            last = f"the last is {len(poses) - 1}" if len(poses) else "no poses were given"
            raise InputError(f"an edit names view {self.view}, but {last}")
        return np.eye(4) if self.view is None else poses[self.view]

    @model_validator(mode="after")
    def _is_complete(self) -> Self:
        given = {key for key, value in self if value is not None} - {"action", "view"}
        shaped = self.action in ("add", "replace") and not given & {"box", "mask"}
        extra = given - ({"variant", "degrees", *SIDES} if shaped else set())
        for group in _NEEDS[self.action]:
            chosen = [keys for keys in group if given & {*keys}]
            if not chosen and group is _WHERE_TO_ADD:
                continue
            if len(chosen) != 1:
                names = ", ".join("/".join(keys) for keys in group)
                raise ValueError(
                    f"{self.action} needs {'exactly one of ' * (len(group) > 1)}{names}"
                )
            extra -= {*chosen[0]}
        if extra:
            raise ValueError(f"{self.action} does not take {', '.join(sorted(extra))}")
        return self
