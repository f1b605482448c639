"""What each video or picture generator takes. This imports nothing slow."""

from dataclasses import dataclass
from typing import Literal

from viewshift.core.errors import InputError

GeneratorName = Literal["wan", "cosmos", "controlnet"]


@dataclass(frozen=True)
class Generator:
    name: GeneratorName
    signals: tuple[str, ...]
    size: tuple[int, int] | None = None
    """None keeps the source's form, with a shorter side of 512."""
    frames: int | None = None
    rate: float | None = None
    """None for stills."""
    side_step: int = 16

    def size_for(self, size: tuple[int, int] | None, shape: tuple[int, ...]) -> tuple[int, int]:
        if size and any(side % self.side_step for side in size):
            raise InputError(f"{self.name} takes sides that are multiples of {self.side_step}")
        height, width = (64 * min(round(8 * side / min(shape)), 20) for side in shape)
        return size or self.size or (width, height)

    def frames_for(self, frames: int | None) -> int | None:
        if self.rate and frames is not None and frames % 4 != 1:
            raise InputError(f"{self.name} takes 4n+1 frames, such as {self.frames}, not {frames}")
        return frames or self.frames


GENERATORS = (
    Generator("wan", ("depth", "edge", "mask", "photo"), (832, 480), 81, 16),
    Generator("cosmos", ("depth", "edge", "seg"), (1280, 720), 121, 30),
    Generator("controlnet", ("depth", "edge", "seg"), side_step=8),
)


def generator_named(name: str) -> Generator:
    if not (found := [one for one in GENERATORS if one.name == name]):
        raise InputError(f"the generator is one of {', '.join(g.name for g in GENERATORS)}")
    return found[0]
