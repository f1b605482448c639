"""Fetch the videos that RealEstate10K's camera files name, with yt-dlp."""

import re
from collections import Counter
from importlib.util import find_spec
from pathlib import Path

from viewshift.core.errors import InputError
from viewshift.core.runtime.progress import progress
from viewshift.pipeline.sources.realestate import read_url, video_name
from viewshift.pipeline.sources.videos import VIDEO_SUFFIXES

VANISHED_FILE = "_vanished.tsv"
FAILURES_IN_A_ROW = 20
_VANISHED = re.compile(
    r"HTTP Error (404|410)|private video|video is private|been removed|no longer available"
    r"|video (is )?(unavailable|not available)|been terminated",
    re.IGNORECASE,
)


def download(cameras: Path, folder: Path, height: int, retry: bool = False) -> Counter[str]:
    """Counts of videos by outcome. A second call does only what the first left undone."""
    if find_spec("yt_dlp") is None:
        raise InputError("downloading needs its extra: install viewshift again with [download]")
    urls, counts = _named_videos(cameras), Counter[str]()
    folder.mkdir(parents=True, exist_ok=True)
    present = {path.stem for path in folder.iterdir() if path.suffix.lower() in VIDEO_SUFFIXES}
    record, failures = folder / VANISHED_FILE, 0
    if retry:
        record.unlink(missing_ok=True)
    lines = record.read_text(encoding="utf-8-sig").splitlines() if record.exists() else []
    vanished = {line.partition("\t")[0] for line in lines}
    for name, url in progress(urls.items(), "videos"):
        if name in present or name in vanished:
            counts["already there" if name in present else "vanished"] += 1
            continue
        problem = _fetch(url, folder, name, height)
        # YouTube words a rate limit like a missing video.
        gone = bool(_VANISHED.search(problem)) and "try again later" not in problem.lower()
        outcome = "vanished" if gone else "failed" if problem else "downloaded"
        counts[outcome] += 1
        if problem:
            print(f"{outcome} {name}: {problem}")
        if gone:
            with record.open("a", encoding="utf-8") as file:
                file.write(f"{name}\t{problem}\n")
        failures = failures + 1 if outcome == "failed" else 0
        if failures == FAILURES_IN_A_ROW:
            raise InputError(f"{failures} videos failed in a row. Run again later to go on")
    return counts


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


def _fetch(url: str, folder: Path, name: str, height: int) -> str:
    """What went wrong, if anything. yt-dlp resumes a `.part` file, and renames it when whole."""
    from yt_dlp import YoutubeDL
    from yt_dlp.utils import YoutubeDLError

    options = {
        "paths": {"home": str(folder)},
        "outtmpl": f"{name}.%(ext)s",
        # Picture alone, so nothing has to be merged, in the codec that decodes fastest.
        "format": "bestvideo/best",
        "format_sort": [f"res:{height}", "vcodec:h264"],
        "noplaylist": True,
        "cachedir": False,
        "socket_timeout": 30,
        "logger": _Silence(),
    }
    try:
        with YoutubeDL(options) as downloader:
            downloader.download([url])
    except YoutubeDLError as error:
        return " ".join(str(error).removeprefix("ERROR: ").split())
    return ""


class _Silence:
    def debug(self, message: str) -> None:
        """yt-dlp's errors reach us as exceptions."""

    warning = error = debug
