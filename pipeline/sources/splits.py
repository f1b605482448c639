"""Train, validation and test splits, by video."""

import re
from collections import defaultdict
from collections.abc import Collection, Mapping
from pathlib import PurePosixPath

from viewshift.core.errors import InputError
from viewshift.core.io.digest import digest
from viewshift.pipeline.sources.config import DataConfig

_STRICTEST_FIRST = ("test", "val", "train")
_SPLIT_FOLDER = re.compile(
    r"(?:(?P<train>train(?:ing)?)|(?P<val>val(?:id(?:ation)?)?|eval(?:uation)?)"
    r"|(?P<test>test(?:ing)?))(?:[-_ ]?(?:set|split|data))?",
    re.IGNORECASE,
)


def folder_split(relative_path: str) -> str | None:
    found = filter(None, map(_SPLIT_FOLDER.fullmatch, relative_path.split("/")))
    return next((match.lastgroup for match in found), None)


def strictest(splits: Collection[str | None]) -> str | None:
    return next((split for split in _STRICTEST_FIRST if split in splits), None)


def assign_splits(
    videos: Mapping[str, str],
    folders: Mapping[str, str | None],
    config: DataConfig,
    unsolved: Collection[str] = (),
) -> dict[str, str]:
    """Each clip's split, given its video and the split folder that it lies in.

    A video with clips in two splits goes whole to the one that is held out more. `unsolved`
    clips give no pairs, so a split that has only those counts as empty.
    """
    claims = defaultdict[str, set[str | None]](set)
    for clip, folder in folders.items():
        claims[videos[clip]].add(folder)
    for split, names in (("val", config.val_clips), ("test", config.test_clips)):
        for clip in _clips_named(names, videos, f"data.{split}_clips"):
            claims[videos[clip]].add(split)
    splits = {video: strictest(claims[video]) or "train" for video in videos.values()}
    shares = {"test": config.test_share, "val": config.val_share}
    missing = [split for split, share in shares.items() if share and split not in splits.values()]
    pool = sorted((video for video, split in splits.items() if split == "train"), key=_position)
    for video in pool:
        # Test takes the bottom of the hash range and val the top, so neither moves the other.
        if "test" in missing and _position(video) < shares["test"]:
            splits[video] = "test"
        elif "val" in missing and _position(video) >= 1 - shares["val"]:
            splits[video] = "val"
    paired = {video for clip, video in videos.items() if clip not in unsolved}
    _fill_empty(splits, [video for video in pool if video in paired], ["train", *missing])
    return {clip: splits[video] for clip, video in videos.items()}


def _clips_named(names: Collection[str], clips: Collection[str], param: str) -> list[str]:
    """Clips that have come to share a name go by their paths, and the name then means them all."""
    others, found = {name for name in names if name not in clips}, defaultdict(list)
    for clip in clips if others else ():
        if "/" in clip or "." in clip:
            for name in others.intersection(PurePosixPath(clip).with_suffix("").parts):
                found[name].append(clip)
    if unknown := sorted(others - found.keys()):
        raise InputError(f"{param}: no usable clip is named {', '.join(unknown)}")
    return [clip for name in names for clip in found.get(name, [name])]


def _position(video: str) -> float:
    return int(digest(video)[:8], 16) / 16**8


def _fill_empty(splits: dict[str, str], pool: list[str], wanted: list[str]) -> None:
    """A small source: each empty split, in order, takes a video that another can spare."""
    for rank, split in enumerate(wanted):
        members = {name: [video for video in pool if splits[video] == name] for name in wanted}
        spare = [v for name, v in members.items() if len(v) > (wanted.index(name) < rank)]
        if not members[split] and spare:
            splits[max(spare, key=len)[0]] = split
