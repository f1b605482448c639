"""A video's web address, in any spelling, as one name."""

import re

from viewshift.core.io.digest import digest

_ADDRESS = re.compile(
    r"""(?<![\w.@/-]) ( [a-z]\w{0,20}:// | (?:[\w-]{1,63}\.){1,5}[a-z]{2,20}/ ) [^\s";]+""",
    re.IGNORECASE | re.VERBOSE,
)
_YOUTUBE_ID = re.compile(
    r"""(?: youtu\.be/ | /watch/?\?(?:\S*&)?v=
        | youtube(?:-nocookie)?\.com/(?: embed/ | shorts/ | live/ | v/ | \S*[?&]v= ) ) ([\w-]+)""",
    re.IGNORECASE | re.VERBOSE,
)
_WEB_PARTS = re.compile(r"https?://(?:www\.|m\.)?([^/?#]*)([^?#]*)(?:\?([^#]*))?", re.IGNORECASE)
_NOT_THE_VIDEOS = re.compile(r"(t|si|share|feature|fbclid|utm_\w+)=")
"""Where to start playing, and who shared it."""


def find_address(line: str) -> str | None:
    """With its scheme. A comment may cite a tool's page, so there it must be a video's for sure."""
    if not (found := _ADDRESS.search(line)):
        return None
    address = found[0].rstrip(",")
    address = address if "://" in found[1] else f"https://{address}"
    alone = not line.replace(found[0], "").strip('#,;" \t\r\ufeff')
    stated = "://" in found[1] and "#" not in line[: found.start()]
    return address if alone or stated or _YOUTUBE_ID.search(address) else None


def video_name(url: str) -> str:
    """YouTube's id, or else a digest of the address. A whole video's file has this name."""
    if known := _YOUTUBE_ID.search(url):
        return known[1]
    if not (parts := _WEB_PARTS.match(url if "://" in url else f"https://{url}")):
        return digest(url)
    host, path, query = parts.groups("")
    query = "&".join(term for term in query.split("&") if not _NOT_THE_VIDEOS.match(term))
    return digest(f"https://{host.lower()}{path.rstrip('/')}{'?' * bool(query)}{query}")
