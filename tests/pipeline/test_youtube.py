"""yt-dlp's real YouTube extractor against a stand-in on loopback, so the messages are its own."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace
from urllib.parse import urlsplit

import pytest
from typer.testing import CliRunner
from yt_dlp import YoutubeDL
from yt_dlp.networking import Request

from viewshift.cli import app
from viewshift.core.errors import InputError
from viewshift.pipeline.sources import download as downloading
from viewshift.pipeline.sources.download import download

VIDEO, GONE = b"the bytes of a video", "Video unavailable"
PAGE = b'ytcfg.set({"INNERTUBE_CONTEXT": {"client": {"clientName": "WEB"}}});'


def refusal(reason, more=None, **screen):
    texts = {"reason": {"simpleText": reason}, "subreason": {"simpleText": more}}
    screen["playerErrorMessageRenderer"] = texts
    return {"status": "UNPLAYABLE", "reason": reason, "errorScreen": screen}


AGE = refusal("Sign in to confirm your age", "This video may be inappropriate for some users.")
BOT = refusal("Sign in to confirm you’re not a bot", "This helps protect our community. Learn more")
COUNTRY = refusal(GONE, "The uploader has not made this video available in your country")
UNHEARD_OF = refusal(GONE, "Playback on other websites has been disabled by the video owner")
REFUSALS = {
    "vanished": [
        refusal(GONE),
        refusal(GONE, "This video has been removed by the uploader"),
        refusal(GONE, "This video is no longer available due to a copyright claim by A"),
        refusal("This video has been removed for violating YouTube's Terms of Service"),
        refusal("Private video", "Sign in if you've been granted access to this video"),
    ],
    "blocked": [
        COUNTRY,
        refusal(GONE, "This video contains content from A, who has blocked it in your country"),
    ],
    "restricted": [AGE, refusal("Join this channel to get access to members-only content")],
    "held off": [
        BOT,
        refusal(GONE, playerCaptchaViewModel={"shown": True}),
        refusal(GONE, "This content isn't available, try again later."),
        refusal(GONE, "This content isn’t available."),
    ],
    "failed": [UNHEARD_OF],
}


@pytest.fixture
def youtube(tmp_path, monkeypatch):
    """`add` lists videos, each with its refusal or None. A cookie lifts `AGE` and `BOT`."""
    statuses, asked = {}, []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.answer(VIDEO if self.path == "/videoplayback" else PAGE)

        def do_POST(self):
            name = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["videoId"]
            reply = {"videoDetails": {"videoId": name, "title": name}, "contents": {"a": 1}}
            status = statuses[name]
            asked.extend([name] * (name not in asked))
            if status is None or (
                status in (AGE, BOT) and "me=1" in self.headers.get("Cookie", "")
            ):
                stream = {"itag": 134, "url": "https://video.invalid/videoplayback", "height": 360}
                stream["mimeType"] = 'video/mp4; codecs="avc1.4d401e"'
                status, reply["streamingData"] = {"status": "OK"}, {"adaptiveFormats": [stream]}
            self.answer(json.dumps(reply | {"playabilityStatus": status}).encode())

        def answer(self, body):
            self.send_response(200)
            self.send_header("Content-Length", len(body))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_):
            pass

    def add(*answers):
        for answer in answers:
            statuses[name := f"video{len(statuses):06d}"] = answer
            (tmp_path / f"{name}.txt").write_text(f"https://www.youtube.com/watch?v={name}\n")

    def run(**options):
        asked.clear()
        return download(tmp_path, tmp_path / "videos", 360, **options)

    real = YoutubeDL.urlopen

    def to_the_stand_in(downloader, request):
        """Every request of yt-dlp's goes through here, so none leaves the machine."""
        request = Request(request) if isinstance(request, str) else request.copy()
        request.url = f"http://127.0.0.1:{server.server_port}{urlsplit(request.url).path}"
        return real(downloader, request)

    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(YoutubeDL, "urlopen", to_the_stand_in)
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield SimpleNamespace(add=add, run=run, statuses=statuses, asked=asked)
        server.shutdown()


def listed(folder):
    lists = folder.glob("videos/_*.tsv")
    return {path.stem[1:]: len(path.read_text("utf-8").splitlines()) for path in lists}


def test_each_refusal_is_told_from_the_others(youtube, tmp_path, capsys):
    expected = [outcome for outcome, answers in REFUSALS.items() for _ in answers]
    youtube.add(*(answer for answers in REFUSALS.values() for answer in answers), None)
    assert youtube.run()["downloaded"] == 1
    said = capsys.readouterr().out
    for name, outcome in zip(youtube.statuses, expected, strict=False):
        assert f"{outcome} {name}: [youtube]" in said
    assert [path.read_bytes() for path in tmp_path.glob("videos/*.mp4")] == [VIDEO]
    assert listed(tmp_path) == {"vanished": 5, "blocked": 2, "restricted": 2, "failed": 5}
    assert youtube.run()["vanished"] == 5 and len(youtube.asked) == 5
    youtube.statuses.update(dict.fromkeys(youtube.statuses))
    assert youtube.run(retry=True)["downloaded"] == len(expected) and not listed(tmp_path)


def test_no_run_of_refused_videos_holds_up_the_rest(youtube, monkeypatch):
    monkeypatch.setattr(downloading, "FAILURES_IN_A_ROW", 2)
    youtube.add(*[COUNTRY] * 3, *[AGE] * 3, *[UNHEARD_OF] * 3, None)
    with pytest.raises(InputError, match=r"2 videos failed in a row.*other websites"):
        youtube.run()
    names = [*youtube.statuses]
    assert youtube.asked == names[:8]
    with pytest.raises(InputError, match="in a row"):
        youtube.run()
    assert youtube.asked == names[8:] + names[6:8]


def test_a_bot_check_stops_the_run_and_cookies_get_past_it(youtube, tmp_path, monkeypatch):
    youtube.add(AGE, *[BOT] * 6)
    with pytest.raises(InputError, match=r"for a bot.*--cookies"):
        youtube.run()
    assert listed(tmp_path) == {"restricted": 1, "failed": 5}
    jar, pauses = tmp_path / "cookies", []
    with pytest.raises(InputError, match="no file"):
        youtube.run(cookies=jar)
    jar.write_text('[{"name": "me"}]')
    with pytest.raises(InputError, match="Netscape"):
        youtube.run(cookies=jar)
    assert jar.read_text() == '[{"name": "me"}]'
    jar.write_text("# Netscape HTTP Cookie File\n127.0.0.1\tFALSE\t/\tFALSE\t0\tme\t1\n")
    monkeypatch.setattr(downloading, "time", SimpleNamespace(sleep=pauses.append))
    command = f"download {tmp_path} --out {tmp_path}/videos --cookies {jar} --pause 7"
    result = CliRunner().invoke(app, command)
    assert result.exit_code == 0 and "videos: 7 downloaded" in result.output
    assert sum(pauses) == 6 * 7


def test_a_captcha_that_an_earlier_release_took_for_a_removal_is_asked_again(youtube, tmp_path):
    youtube.add(None, None)
    first, second = youtube.statuses
    (tmp_path / "videos").mkdir()
    (tmp_path / "videos/_vanished.tsv").write_text(
        f"{first}\t{GONE}. YouTube is requiring a captcha challenge before playback\n"
        f"{second}\t[youtube] {second}: {GONE}\n"
    )
    assert youtube.run() == {"downloaded": 1, "vanished": 1}
