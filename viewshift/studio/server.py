"""The studio's page and its requests, on loopback. Each request works in a thread of its own."""

import secrets
import socket
from collections import OrderedDict
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal

import anyio
import uvicorn
from pydantic import Field
from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.requests import Request
from starlette.responses import FileResponse, JSONResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from viewshift.core.errors import InputError
from viewshift.core.settings import Settings, validate
from viewshift.scene.checkpoints import load_checkpoint, require_scene_model
from viewshift.scene.edits import Edit
from viewshift.studio.description import constants, describe_scene, describe_sight
from viewshift.studio.opening import File, Undecided
from viewshift.studio.tab import Networks, Opening, Output, Room
from viewshift.studio.wording import for_the_page

HOST, STATIC = "127.0.0.1", Path(__file__).with_name("static")
MAX_TABS, MAX_MEGABYTES = 32, 200
_NOTHING_FROM_ELSEWHERE = {
    "content-security-policy": "default-src 'self'; img-src 'self' blob: data:; "
    "frame-ancestors 'none'"
}


class Action(Settings):
    """The body of every request of a tab."""

    do: Literal[
        "resume",
        "open",
        "photo",
        "edit",
        "refurnish",
        "undo",
        "redo",
        "path",
        "picture",
        "download",
    ]
    tab: str | None = None
    job: str = ""
    """A name by which the page asks for its progress, or stops it."""
    opening: Opening = Opening()
    photo: File | None = None
    edit: dict[str, Any] = Field(default_factory=dict)
    camera: str | int = "yaw=0"
    output: Output = Output()
    what: Literal["shot", "scene", "glb"] = "shot"


class Stopped(Exception):
    pass


@dataclass
class Job:
    scope: anyio.CancelScope = field(default_factory=anyio.CancelScope)
    share: float | None = None
    stopped: bool = False

    def report(self, share: float) -> None:
        if self.stopped:
            raise Stopped
        self.share = share


class Studio:
    def __init__(self, networks: Networks) -> None:
        self.networks, self.jobs = networks, dict[str, Job]()
        self.rooms = OrderedDict[str, Room]()

    async def act(self, request: Request) -> Response:
        try:
            action = validate(Action, await _body(request))
            job = self.jobs[action.job] = Job()
            try:
                with job.scope:
                    room = self.rooms.get(action.tab or "")
                    work = anyio.to_thread.run_sync(
                        self._answer, action, room, job, abandon_on_cancel=True
                    )
                    return self._kept(action, *await work)
            finally:
                self.jobs.pop(action.job, None)
        except Undecided as error:
            return JSONResponse({"error": str(error), "choices": error.choices}, 422)
        except (InputError, OSError) as error:
            return JSONResponse({"error": for_the_page(str(error))}, 422)
        except Stopped:
            pass
        return JSONResponse({"error": "stopped"}, 409)

    def _answer(self, action: Action, room: Room | None, job: Job) -> tuple[Room | None, Any]:
        """The tab's next room, if it has changed, and the reply."""
        if action.do == "open":
            room = Room.opened(self.networks, action.opening)
        if room is None and action.do == "resume":
            return None, {}
        if room is None:
            raise InputError("this tab's room is no longer open: open it again")
        if action.do == "path":
            return None, room.path(action.output)
        if action.do == "picture":
            return None, room.picture(action.output, action.camera)
        if action.do == "download":
            return None, room.download(action.what, action.output, job.report)
        changes: dict[str, Callable[[Room], Room]] = {
            "photo": lambda room: room.with_photo(action.photo) if action.photo else room,
            "edit": lambda room: room.edited(Edit(**action.edit), str(action.camera)),
            "refurnish": Room.refurnished,
            "undo": Room.undone,
            "redo": Room.redone,
        }
        room = changes.get(action.do, replace)(room)
        return room, {
            "scene": describe_scene(room.scene),
            "sight": describe_sight(room.scene) if action.do in ("open", "resume") else None,
            "note": for_the_page(room.note),
            "has": {
                "photo": room.photo is not None,
                "undo": bool(room.earlier),
                "redo": bool(room.later),
            },
        }

    def _kept(self, action: Action, room: Room | None, reply: Any) -> Response:
        if isinstance(reply, bytes):
            return Response(reply, media_type="application/octet-stream")
        if room:
            # A page that loads gets a new name, or a duplicated tab would share the other's room.
            tab = action.tab if action.tab and action.do != "resume" else secrets.token_hex()
            self.rooms[tab], reply["tab"] = room, tab
            self.rooms.move_to_end(tab)
            if len(self.rooms) > MAX_TABS:
                self.rooms.popitem(last=False)
        return JSONResponse(reply)

    async def watch(self, request: Request) -> Response:
        """DELETE stops the job. What cannot be interrupted runs on, and its result is dropped."""
        job = self.jobs.get(request.path_params["job"])
        if job and request.method == "DELETE":
            job.stopped = True
            job.scope.cancel()
        return JSONResponse({"share": job and job.share})


async def _body(request: Request) -> Any:
    # Another site's page cannot send this type without asking first, and we never say yes.
    if request.headers.get("content-type") != "application/json":
        raise InputError("requests must be JSON")
    if int(request.headers.get("content-length", 10**12)) > 1.4e6 * MAX_MEGABYTES:
        raise InputError(f"that is over the limit of {MAX_MEGABYTES} MB")
    try:
        return await request.json()
    except ValueError as error:
        raise InputError("the request is not JSON") from error


def application(networks: Networks) -> Starlette:
    studio = Studio(networks)
    routes = [
        Route("/", lambda _: FileResponse(STATIC / "index.html", headers=_NOTHING_FROM_ELSEWHERE)),
        Route("/constants", lambda _: JSONResponse(constants())),
        Route("/act", studio.act, methods=["POST"]),
        Route("/jobs/{job}", studio.watch, methods=["GET", "DELETE"]),
        Mount("/", StaticFiles(directory=STATIC)),
    ]
    # A site whose name has been pointed at this machine must not get in.
    return Starlette(
        routes=routes, middleware=[Middleware(TrustedHostMiddleware, [HOST, "localhost"])]
    )


def serve(port: int, networks: Networks) -> None:
    require_scene_model(load_checkpoint(networks.checkpoint))
    try:
        listener = socket.create_server((HOST, port))
    except OSError as error:
        raise InputError(f"port {port} is not free; choose another with --port") from error
    print(f"The studio is at http://{HOST}:{port}", flush=True)
    config = uvicorn.Config(application(networks), log_level="warning", timeout_graceful_shutdown=1)
    with suppress(KeyboardInterrupt):
        uvicorn.Server(config).run([listener])
