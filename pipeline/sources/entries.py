"""One clip's row in the index, and how a location is examined to make it."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from viewshift.core.errors import InputError
from viewshift.core.io.digest import digest, digest_files
from viewshift.core.io.text import printable
from viewshift.pipeline.sources import chunks
from viewshift.pipeline.sources.clip import Clip, Frame
from viewshift.pipeline.sources.config import DataConfig
from viewshift.pipeline.sources.location import Location
from viewshift.pipeline.sources.pair_lists import PairList, moving_pairs
from viewshift.pipeline.sources.solved import with_cameras
from viewshift.pipeline.sources.upright import upright

NAMES_SHOWN = 5
MAX_FRAMES = 20_000
# Times are rounded, so a rate that equals the limit must not lose every other frame.
RATE_SLACK = 0.9


@dataclass(frozen=True, slots=True)
class Entry:
    clip: str
    form: str
    cameras: str | None
    frames: str | None
    status: str
    """`usable`, `partial` (some frames are left out) or `refused`."""
    reason: str = ""
    video: str = ""
    split: str = ""
    rows: Sequence[int] = ()
    """The camera rows that are annotated."""
    listed: Sequence[int] = ()
    """Source row, target row, source row ... of its pairs in `data.pair_list`."""
    thinned: int = 0
    """Frames left out to keep to `data.max_frame_rate`."""
    frame_rate: float = 0
    has_labels: bool = False
    fingerprint: str = ""
    """Of everything that annotation reads from the clip."""
    pictures: str = ""
    """A digest of its frames alone, which is the same on any machine. 0.1.0 wrote none."""
    solved: bool = False
    """Whether it came without cameras, and has them now for some of its frames."""
    worlds: Sequence[int] = field(default_factory=list)
    solved_cameras: Sequence[float] = field(default_factory=list)
    """These two are its `Solution`. `worlds` is empty unless solving was tried."""

    def read(self, source: Path) -> Clip:
        """The frames that were indexed, and no others: what is stored of a clip describes those."""
        location = Location(self.clip, self.form, self.cameras, self.frames)
        clip, rows = location.read(source, self.frame_rate), set(self.rows)
        frames = [frame for frame in clip.frames if frame.row in rows]
        if len(frames) != len(rows) or self.pictures not in ("", digest(_contents(frames))):
            raise InputError(
                f"frames of {self.clip} have changed or gone since the index was made; "
                "run `dvc repro` again"
            )
        frames = with_cameras(frames, self.worlds, self.solved_cameras)
        return replace(clip, video=self.video, frames=tuple(map(upright, frames)))


def _contents(frames: list[Frame]) -> list[str]:
    return [digest(frame.picture.content()) for frame in frames]


def examine(source: Path, location: Location, config: DataConfig, listed: PairList) -> list[Entry]:
    """An entry for each clip at the location. Bad footage is refused, and raises nothing."""

    def entry_of(at: Location) -> Entry:
        entry = Entry(at.name, at.form, at.cameras, at.frames, "refused")
        try:
            clip = at.read(source, config.frame_rate)
            return _described(entry, clip, config, listed.get(at.name, []))
        except (InputError, OSError) as error:
            return replace(entry, reason=printable(str(error)))

    if location.form != "chunk":
        return [entry_of(location)]
    try:
        names = chunks.clip_names(source / (location.cameras or ""))
    except (InputError, OSError):
        names = [location.name]
    # One converter of DL3DV puts this before the name of the scene's folder.
    return [entry_of(replace(location, name=n, place=n.removeprefix("dl3dv_"))) for n in names]


def _described(entry: Entry, clip: Clip, config: DataConfig, pairs: list[tuple[int, int]]) -> Entry:
    problems, pairs = [], moving_pairs(pairs)
    if pairs and not _has_every_row(clip, pairs):
        problems.append("its camera file lacks rows, so the pair list's row numbers do not fit it")
        pairs = []
    frames, damaged = _kept_frames(clip, config, {row for pair in pairs for row in pair})
    problems += [
        f"{len(names)} {what} ({some(names)})"
        for what, names in (("missing", clip.missing), ("damaged", damaged))
        if names
    ]
    if len(frames) < 2:
        return replace(entry, reason="; ".join(["fewer than two frames", *problems]))
    rows = {frame.row for frame in frames}
    listed = [row for pair in pairs if rows.issuperset(pair) for row in pair]
    cameras = [
        (
            f.row,
            f.time,
            f.intrinsics.tolist(),
            f.camera_from_world.tolist(),
            f.distortion,
            f.lens_model,
        )
        for f in frames
    ]
    contents = _contents(frames)
    truths = digest_files(path for frame in frames for path in frame.truth.values())
    return replace(
        entry,
        status="partial" if problems else "usable",
        reason="; ".join(problems),
        video=clip.video,
        rows=[frame.row for frame in frames],
        listed=listed,
        thinned=len(clip.frames) - len(frames) - len(damaged),
        frame_rate=config.frame_rate,
        has_labels=any("labels" in frame.truth for frame in frames),
        fingerprint=digest(clip.name, clip.video, cameras, contents, truths, listed),
        pictures=digest(contents),
    )


def _kept_frames(clip: Clip, config: DataConfig, wanted: set[int]) -> tuple[list[Frame], list[str]]:
    """The frames left after thinning, and the names of damaged ones."""
    frames, damaged = list[Frame](), []
    gap = RATE_SLACK * 1e6 / config.max_frame_rate
    for frame in clip.frames:
        if frames and frame.time - frames[-1].time < gap and frame.row not in wanted:
            continue
        if len(frames) == MAX_FRAMES:
            raise InputError(f"over {MAX_FRAMES} frames: cut it, or lower data.max_frame_rate")
        if frame.picture.is_damaged():
            damaged.append(frame.picture.name)
        else:
            frames.append(upright(frame))
    return frames, damaged


def _has_every_row(clip: Clip, pairs: list[tuple[int, int]]) -> bool:
    """An original camera file holds the listed rows, and steps evenly through time."""
    rows, times = np.array([(frame.row, frame.time) for frame in clip.frames]).reshape(-1, 2).T
    steps = np.diff(times) / np.diff(rows)
    even = not len(steps) or np.mean(np.abs(steps / np.median(steps) - 1) > 0.3) < 0.1
    return bool(even and np.max(pairs) < len(clip.frames) + len(clip.missing))


def some(names: Sequence[str]) -> str:
    return printable(", ".join(names[:NAMES_SHOWN])) + ", ..." * (len(names) > NAMES_SHOWN)
