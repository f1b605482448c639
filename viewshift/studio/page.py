"""The studio's Gradio page."""

from collections.abc import Callable
from functools import partial
from html import escape
from pathlib import Path
from typing import Any, get_args

import gradio as gr
import numpy as np

from viewshift.apps.pictures.config import Method
from viewshift.core.errors import InputError
from viewshift.core.labels.vocabulary import IDS, NAMES, PALETTE
from viewshift.inputs import kinds
from viewshift.inputs.colour_maps import ADE_COLOURS, hex_colour, read_colours
from viewshift.inputs.examples import EXAMPLE_WORLDS, example
from viewshift.inputs.label_maps import Reading
from viewshift.inputs.legend import Legend, read_legend
from viewshift.inputs.paths import PRESETS, read_path
from viewshift.inputs.source import read_photo, read_source
from viewshift.scene.checkpoints import load_checkpoint, require_scene_model
from viewshift.scene.following import estimate_lens
from viewshift.scene.source import Source
from viewshift.studio.session import Session

SLIDERS = {"forward": 0.6, "right": 0.6, "up": 0.3, "yaw": 120, "pitch": 30, "orbit": 40}
BRUSHES = ["wall", "floor", "ceiling", "windowpane", "door", "painting", "bed", "sofa", "table"]
BRUSHES += ["chair", "cabinet", "lamp", "plant", "sky", "building", "tree", "grass", "road"]
TO_THIS_VIEW = "to this view"
NUDGE, GROWTH, NEW_OBJECT_SIZE = 0.05, 1.2, 0.2


def legend_html(class_ids: list[int]) -> str:
    swatch = '<nobr style="margin-right:1em"><span style="color:{}">■</span> {}</nobr>'
    return " ".join(swatch.format(hex_colour(PALETTE[i]), NAMES[i]) for i in class_ids)


def blank_room() -> np.ndarray:
    layout = np.full((432, 768), IDS["wall"])
    layout[:70], layout[310:] = IDS["ceiling"], IDS["floor"]
    return PALETTE[layout]


class Page:
    def __init__(self, checkpoint: Path | None, read: Callable[..., Source]) -> None:
        self.checkpoint, self.read = checkpoint, read
        with gr.Blocks(
            title="viewshift studio", analytics_enabled=False, delete_cache=(600, 3600)
        ) as self.blocks:
            self.session = gr.State()
            gr.Markdown("## viewshift studio")
            with gr.Row():
                with gr.Column(scale=3):
                    self.view = gr.Image(
                        show_label=False,
                        interactive=False,
                        format="png",
                        buttons=[],
                        elem_id="view",
                    )
                    self.legend = gr.HTML(elem_id="legend")
                    self.show = gr.Radio(
                        ["classes", "objects", "depth", "invented", "picture"],
                        value="classes",
                        label="Show",
                    )
                with gr.Column(scale=2):
                    self._camera_panel()
                    self._edit_panel()
                    self._download_panel()
            self._input_panel()
            self._on(self.show.change, lambda session: None)
            self._on(self.view.select, None)

    def _shown(self, session: Session, show: str) -> tuple[Any, ...]:
        name = session.selected_name()
        status = f"Selected: **{name}**" if name else "Click an object in the view to edit it."
        return session.picture(show), legend_html(np.unique(session.view.layout).tolist()), status

    def _on(
        self, event: Callable[..., Any], act: Callable[..., object] | None, *inputs: Any
    ) -> Any:
        """Do something to the session, then redraw. With no `act`, select what was clicked."""

        def handle(session: Session | None, show: str, *values: Any) -> Any:
            if session is None or act is None:
                return gr.skip()
            _politely(act, session, *values)
            return self._shown(session, show)

        def select(session: Session, show: str, click: gr.SelectData) -> Any:
            session.select(*click.index)
            return self._shown(session, show)

        return event(
            handle if act else select,
            [self.session, self.show, *inputs],
            [self.view, self.legend, self.status],
            **_ONE_AT_A_TIME,
        )

    def _camera_panel(self) -> None:
        with gr.Row():
            self.sliders = [
                gr.Slider(
                    -reach, reach, 0, step=1 if reach > 1 else 0.01, label=name, min_width=190
                )
                for name, reach in SLIDERS.items()
            ]
        self.status = gr.Markdown(elem_id="status")

        def look(session: Session, *values: float | None) -> None:
            session.look(read_path(_as_move(values))(session.scene)[0][0])

        self._on(partial(gr.on, [slider.change for slider in self.sliders]), look, *self.sliders)

    def _edit_panel(self) -> None:
        def nudge(x: int, y: int, session: Session) -> None:
            step = NUDGE * session.view.layout.shape[1]
            session.edit(action="move", by=(x * step, y * step))

        rows: list[dict[str, Callable[[Session], object]]] = [
            {
                arrow: partial(nudge, *way)
                for arrow, way in zip("←↑↓→", [(-1, 0), (0, -1), (0, 1), (1, 0)], strict=True)
            },
            {
                "Smaller": partial(Session.edit, action="resize", scale=1 / GROWTH),
                "Larger": partial(Session.edit, action="resize", scale=GROWTH),
                "Delete": partial(Session.edit, action="delete"),
                "Undo": Session.undo,
            },
        ]
        for row in rows:
            with gr.Row():
                for label, act in row.items():
                    self._on(gr.Button(label, size="md", min_width=60).click, act)
        with gr.Row(equal_height=True):
            name = gr.Dropdown(
                sorted(NAMES[1:]), value="painting", label="Class", container=False, min_width=120
            )
            relabel, add = (
                gr.Button(label, size="md", min_width=60) for label in ("Relabel", "Add here")
            )
        self._on(relabel.click, lambda session, to: session.edit(action="relabel", to=to), name)
        self._on(add.click, lambda session, to: session.add(to, NEW_OBJECT_SIZE), name)
        self._on(gr.Button("Resample the unseen parts", size="md").click, Session.resample)

    def _opens(self, event: Callable[..., Any], load: Callable[..., Source], *inputs: Any) -> None:
        def start(show: str, *values: Any) -> Any:
            source = _politely(load, *values)
            for note in source.notes:
                gr.Info(escape(note))
            session = Session(source, self.checkpoint)
            return session, *self._shown(session, show), *[0] * len(SLIDERS)

        event(
            start,
            [self.show, *inputs],
            [self.session, self.view, self.legend, self.status, *self.sliders],
            **_ONE_AT_A_TIME,
        )

    def _input_panel(self) -> None:
        with gr.Tab("Examples"):
            names = gr.Radio(
                [*EXAMPLE_WORLDS], value=next(iter(EXAMPLE_WORLDS)), label="Generated scenes"
            )
            self._opens(partial(gr.on, [names.input, self.blocks.load]), example, names)
        with gr.Tab("Upload"), gr.Row():
            file, legend = (
                gr.File(label=label, height=150)
                for label in ("Label map or photo", "Legend (optional)")
            )
            with gr.Column():
                kind = gr.Radio([*get_args(kinds.Kind)], value="auto", label="Kind (--kind)")
                zero_based = gr.Checkbox(label="Ids count from 0 (--zero-based)")
                fov = gr.Textbox(
                    label="Field of view in degrees", placeholder="EXIF's, or estimated"
                )
                self._opens(
                    gr.Button("Open", variant="primary").click,
                    self._uploaded,
                    file,
                    legend,
                    kind,
                    zero_based,
                    fov,
                )
        with gr.Tab("Pictures"), gr.Row():
            self._picture_panel()
        with gr.Tab("Paint"):
            gr.HTML(legend_html([IDS[name] for name in BRUSHES]))
            colours = [hex_colour(PALETTE[IDS[name]]) for name in BRUSHES]
            brush = gr.Brush(
                default_size=25,
                colors=[*colours],
                default_color=colours[BRUSHES.index("sofa")],
                color_mode="fixed",
            )
            canvas = gr.ImageEditor(
                blank_room(),
                brush=brush,
                sources=(),
                transforms=(),
                layers=False,
                format="png",
                show_label=False,
                height=520,
                elem_id="canvas",
            )
            self._opens(gr.Button("Use this painting", variant="primary").click, _painted, canvas)

    def _picture_panel(self) -> None:
        def use(session: Session, method: Method, file: str | None, prompt: str) -> None:
            session.use_painter(method, read_photo(file) if file else None, prompt)

        photo = gr.File(label="Photo (if it is not the input)", height=150, elem_id="exemplar")
        with gr.Column():
            method = gr.Radio([*get_args(Method)], value="spade", label="Method")
            prompt = gr.Textbox(label="Prompt, for controlnet")
            button = gr.Button("Make pictures", variant="primary")
        done = self._on(button.click, use, method, photo, prompt)
        done.success(lambda: "picture", None, self.show)

    def _uploaded(
        self, file: str | None, legend: str | None, kind: Any, zero_based: bool, fov: str
    ) -> Source:
        if file is None:
            raise InputError("choose a file first")
        try:
            degrees = float(fov) if fov and fov.strip() else None
        except ValueError as error:
            raise InputError("the field of view must be a number of degrees") from error
        return self.read(
            Path(file),
            Reading(kind, zero_based, read_legend(Path(legend)) if legend else Legend()),
            degrees,
        )

    def _download_panel(self) -> None:
        def export(session: Session, path: str, frames: float, *values: float | None) -> gr.File:
            text = _as_move(values) if path == TO_THIS_VIEW else path
            direct = _politely(read_path, text, None, int(frames))
            return gr.File(str(session.export(direct)), visible=True)

        with gr.Row():
            path = gr.Dropdown([TO_THIS_VIEW, *PRESETS], label="Path")
            frames = gr.Slider(2, 240, 48, step=1, label="Frames")
        button = gr.Button("Make the path", variant="primary")
        file = gr.File(label="Download", interactive=False, visible=False, elem_id="download")
        button.click(
            export, [self.session, path, frames, *self.sliders], file, concurrency_id="scene"
        )


# A session changes with each event, so events take turns. A dragged slider skips ahead.
_ONE_AT_A_TIME = {
    "concurrency_id": "scene",
    "trigger_mode": "always_last",
    "show_progress": "hidden",
}


def _as_move(values: tuple[float | None, ...]) -> str:
    return " ".join(f"{name}={value or 0}" for name, value in zip(SLIDERS, values, strict=True))


def _politely(act: Callable[..., Any], *values: Any) -> Any:
    try:
        return act(*values)
    except InputError as error:
        # Gradio shows messages as HTML, and these can hold a user's file name.
        raise gr.Error(escape(str(error)), duration=20, print_exception=False) from error


def _painted(canvas: dict[str, np.ndarray]) -> Source:
    layout = read_colours(
        np.ascontiguousarray(canvas["composite"][..., :3]), ADE_COLOURS, lossy=False
    )
    return Source(layout, estimate_lens(layout))


def serve(port: int, checkpoint: Path | None, segmenter: str, depth_net: str | None) -> None:
    if checkpoint:
        require_scene_model(load_checkpoint(checkpoint))
    page = Page(checkpoint, partial(read_source, segmenter=segmenter, depth_net=depth_net))
    # System fonts, so that the page fetches nothing from elsewhere.
    theme = gr.themes.Default(
        primary_hue="blue", font=["system-ui", "sans-serif"], font_mono=["monospace"]
    )
    page.blocks.launch(
        server_name="127.0.0.1",
        server_port=port,
        share=False,
        ssr_mode=False,
        mcp_server=False,
        theme=theme,
        footer_links=[],
        max_file_size="200mb",
    )
