"""Train, validation and test splits, by video."""

from collections.abc import Mapping
from pathlib import PurePosixPath

from viewshift.core.errors import InputError
from viewshift.core.io.digest import digest
from viewshift.pipeline.sources.config import DataConfig

_STRICTEST_FIRST = ("test", "val", "train")


def folder_split(relative_path: str) -> str | None:
    parts = PurePosixPath(relative_path.lower()).parts
    return next((part for part in parts if part in _STRICTEST_FIRST), None)


def assign_splits(
    videos: Mapping[str, str], folders: Mapping[str, str | None], config: DataConfig
) -> dict[str, str]:
    """Each clip's split, given its video and the split folder that it lies in.

    A video with clips in two splits goes whole to the one that is held out more.
    """
    named = {"val": config.val_clips, "test": config.test_clips}
    claims = {(videos[clip], split) for clip, split in folders.items() if split}
    for split, clips in named.items():
        if unknown := [clip for clip in clips if clip not in videos]:
            raise InputError(f"data.{split}_clips: no usable clip is named {', '.join(unknown)}")
        claims |= {(videos[clip], split) for clip in clips}
    splits = {
        video: next((split for split in _STRICTEST_FIRST if (video, split) in claims), "train")
        for video in videos.values()
    }
    shares = {"test": config.test_share, "val": config.val_share}
    missing = [split for split, share in shares.items() if share and split not in splits.values()]
    pool = sorted((video for video, split in splits.items() if split == "train"), key=_position)
    for video in pool:
        # Test takes the bottom of the hash range and val the top, so neither moves the other.
        if "test" in missing and _position(video) < shares["test"]:
            splits[video] = "test"
        elif "val" in missing and _position(video) >= 1 - shares["val"]:
            splits[video] = "val"
    _fill_empty(splits, pool, ["train", *missing])
    return {clip: splits[video] for clip, video in videos.items()}


def _position(video: str) -> float:
    return int(digest(video)[:8], 16) / 16**8


def _fill_empty(splits: dict[str, str], pool: list[str], wanted: list[str]) -> None:
    """A small source: each empty split, in order, takes a video that another can spare."""
    for rank, split in enumerate(wanted):
        members = {name: [video for video in pool if splits[video] == name] for name in wanted}
        spare = [v for name, v in members.items() if len(v) > (wanted.index(name) < rank)]
        if not members[split] and spare:
            splits[max(spare, key=len)[0]] = split
