"""Fetch the videos that RealEstate10K's camera files name, with yt-dlp."""

import re
import time
from collections import Counter
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from viewshift.core.errors import InputError
from viewshift.core.runtime.progress import progress
from viewshift.pipeline.sources.addresses import video_name
from viewshift.pipeline.sources.realestate import read_url
from viewshift.pipeline.sources.refusals import (
    HELD_OFF,
    RESTRICTED,
    SETTLED,
    outcome_of,
    read_refusals,
    write_refusals,
)
from viewshift.pipeline.sources.videos import VIDEO_SUFFIXES

FAILURES_IN_A_ROW, BOT_CHECKS_IN_A_ROW = 20, 5
HELD_OFF_ADVICE = (
    "YouTube takes this machine for a bot. Run again in an hour, with a longer --pause, or with "
    "--cookies"
)


def download(
    cameras: Path,
    folder: Path,
    height: int,
    retry: bool = False,
    cookies: Path | None = None,
    pause: float = 0,
) -> Counter[str]:
    """Counts of videos by outcome. A second call does only what the first left undone."""
    if find_spec("yt_dlp") is None:
        raise InputError("downloading needs its extra: install viewshift again with [download]")
    urls = _named_videos(cameras)
    folder.mkdir(parents=True, exist_ok=True)
    present = {path.stem for path in folder.iterdir() if path.suffix.lower() in VIDEO_SUFFIXES}
    refused = {name: why for name, why in read_refusals(folder).items() if name not in present}
    settled = set() if retry else {*SETTLED} - ({RESTRICTED} if cookies else set())
    outcomes = {name: outcome_of(why) for name, why in refused.items()}
    outcomes = {name: outcome for name, outcome in outcomes.items() if outcome in settled}
    outcomes |= dict.fromkeys(present, "already there")
    # What failed waits its turn, so that no run stops where the last one did.
    order = [name for name in urls if name not in refused] + [*refused]
    to_do, streak = [name for name in order if name in urls and name not in outcomes], list[str]()
    with _downloader(folder, height, cookies) as downloader:
        for number, name in enumerate(progress(to_do, "videos")):
            time.sleep(pause if number else 0)
            refused.pop(name, None)
            outcomes[name] = "downloaded"
            if problem := _fetch(downloader, urls[name], name):
                refused[name], outcomes[name] = problem, outcome_of(problem)
                print(f"{outcomes[name]} {name}: {problem}")
            write_refusals(folder, refused)
            streak = [*streak, problem] if problem and outcomes[name] not in SETTLED else []
            _stop_if_hopeless(streak)
    return Counter(outcomes[name] for name in urls)


def _stop_if_hopeless(streak: list[str]) -> None:
    """`streak` holds the messages since the last video that came, or was settled."""
    if [*map(outcome_of, streak)].count(HELD_OFF) >= BOT_CHECKS_IN_A_ROW:
        raise InputError(HELD_OFF_ADVICE)
    if len(streak) >= FAILURES_IN_A_ROW:
        raise InputError(
            f"{len(streak)} videos failed in a row. Check the network and the disk, upgrade "
            f"yt-dlp, and run again to go on. The last said: {streak[-1]}"
        )


def _named_videos(cameras: Path) -> dict[str, str]:
    urls = {}
    for path in [cameras] if cameras.is_file() else sorted(cameras.rglob("[!.]*.[tT][xX][tT]")):
        url = read_url(path)
        if url and url.startswith(("http://", "https://")):
            urls[video_name(url)] = url
        else:
            print(f"skipped {path.name}: it names no web address")
    if not urls:
        raise InputError(f"no camera file in {cameras} names a video")
    return urls


def _downloader(folder: Path, height: int, cookies: Path | None) -> Any:
    """One for all videos, which keeps YouTube's session and its player's code."""
    from yt_dlp import YoutubeDL
    from yt_dlp.utils import YoutubeDLError

    if cookies and not cookies.is_file():
        raise InputError(f"--cookies: there is no file {cookies}")
    options = {
        "paths": {"home": str(folder)},
        # Picture alone, so nothing has to be merged, in the codec that decodes fastest.
        "format": "bestvideo/best",
        "format_sort": [f"res:{height}", "vcodec:h264"],
        "cookiefile": cookies and str(cookies),
        # A video with a piece left out would put frames at the wrong cameras.
        "skip_unavailable_fragments": False,
        "retries": 3,
        "fragment_retries": 3,
        "noplaylist": True,
        "cachedir": False,
        "socket_timeout": 30,
        "color": "no_color",
        "logger": _Logger(),
    }
    try:
        downloader = YoutubeDL(options)
        _ = downloader.cookiejar  # yt-dlp reads the file at its first use
    except YoutubeDLError as error:
        raise InputError(f"--cookies: {cookies} is not a cookies.txt in Netscape's form") from error
    return downloader


def _fetch(downloader: Any, url: str, name: str) -> str:
    """What went wrong, if anything. yt-dlp resumes a `.part` file, and renames it when whole."""
    downloader.params["outtmpl"]["default"] = f"{name}.%(ext)s"
    try:
        downloader.download([url])
    except Exception as error:  # an odd page can trip any line of an extractor
        return " ".join(str(error).removeprefix("ERROR: ").split()) or repr(error)
    return ""


class _Logger:
    """Shows, once each, the warnings that say why many videos will fail."""

    def __init__(self) -> None:
        self.shown = set[str]()

    def warning(self, message: str) -> None:
        topic = re.search("JavaScript runtime|cookies are no longer valid", message)
        if topic and topic[0] not in self.shown:
            self.shown.add(topic[0])
            print(f"yt-dlp warns: {message}")

    def debug(self, message: str) -> None:
        """yt-dlp's errors reach us as exceptions."""

    error = debug
