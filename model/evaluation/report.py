"""The parts of `reports/index.html`."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from viewshift.core.geometry.pinhole import turn_degrees
from viewshift.core.labels.colours import colour_depth, colour_instances
from viewshift.core.labels.vocabulary import NAMES, PALETTE
from viewshift.model.evaluation import pictures
from viewshift.model.evaluation.methods import Method
from viewshift.model.evaluation.scoring import MIN_VIDEOS
from viewshift.model.evaluation.tables import describe_pairs, markdown
from viewshift.pipeline.annotation.tables import DepthView, Objects
from viewshift.pipeline.pairs.shards import Pair
from viewshift.pipeline.sources.clip import Clip

EXAMPLES, STRIP_FRAMES, MIN_CHARTED_PAIRS = 6, 6, 10


def render(template: str, path: Path, **values: Any) -> None:
    loader = FileSystemLoader(Path(__file__).with_name("templates"))
    environment = Environment(loader=loader, autoescape=True, undefined=StrictUndefined)
    environment.globals |= {"describe_pairs": describe_pairs, "min_videos": MIN_VIDEOS}
    path.write_text(environment.get_template(template).render(values), encoding="utf-8")


@dataclass
class Section:
    title: str
    note: str = ""
    scores: Mapping[str, Mapping[str, float | None]] = field(default_factory=dict)
    examples: list[dict[str, Any]] = field(default_factory=list)

    def show(self, caption: str, tiles: Mapping[str, np.ndarray], kind: str = "png") -> None:
        uris = {title: pictures.picture(rgb, kind) for title, rgb in tiles.items()}
        self.examples.append({"caption": caption, "tiles": uris})


def write_tables(folder: Path, title: str, sections: Sequence[Section]) -> None:
    """A page of tables and pictures, with the scores beside it as JSON and as Markdown."""
    folder.mkdir(parents=True, exist_ok=True)
    scores = {section.title: section.scores for section in sections if section.scores}
    (folder / "metrics.json").write_text(json.dumps(scores, indent=2))
    render("tables.html", folder / "index.html", title=title, sections=sections)
    tables = "\n".join(_markdown(name, table) for name, table in scores.items())
    (folder / "table.md").write_text(tables, encoding="utf-8")
    print(tables)


def _markdown(title: str, table: Mapping[str, Mapping[str, float | None]]) -> str:
    lines = [
        [name, *("-" if value is None else f"{value:.3f}" for value in row.values())]
        for name, row in table.items()
    ]
    return markdown([title, *next(iter(table.values()))], *lines)


def move_charts(by_move: pd.DataFrame) -> list[str]:
    """None, if the moves are all of one size. Sizes with only a few pairs would be noise."""
    by_move = by_move[by_move.pairs >= MIN_CHARTED_PAIRS]
    lines = {
        str(name): (rows.move, rows.miou) for name, rows in by_move.groupby("method", sort=False)
    }
    axis = "size of move (radians + median depths), from"
    return [pictures.chart(lines, axis, "mIoU")] if by_move.move.nunique() > 1 else []


def curve_charts(folder: Path) -> list[str]:
    charts = []
    labels = {
        "objects": "loss on objects alone",
        "train": "training loss",
        "val": "validation score",
    }
    for group, label in labels.items():
        tables = {
            p.stem: pd.read_csv(p, sep="\t")
            for p in sorted(folder.glob(f"plots/metrics/{group}/*.tsv"))
        }
        lines = {
            name: (table["step"], table[name])
            for name, table in tables.items()
            if table[name].any()
        }
        charts += [pictures.chart(lines, "step", label, log=group != "val")] if lines else []
    return charts


def galleries(
    per_pair: pd.DataFrame, pairs: Iterable[Pair], methods: Mapping[str, Method], ranked_by: str
) -> dict[str, Any]:
    """Typical pairs, evenly through the clips; each of the worst clips' worst; and a legend."""
    ranked = per_pair[per_pair.method == ranked_by].sort_values("accuracy", kind="stable")
    key = ["clip", "source_time", "target_time"]
    clips = [rows for _, rows in ranked.groupby("clip")][:EXAMPLES]
    each = max(EXAMPLES // 2 // len(clips), 1)
    middles = [
        rows.iloc[len(rows) * (at + 1) // (each + 1)][key] for rows in clips for at in range(each)
    ]
    chosen = {
        "typical": [*dict.fromkeys(map(tuple, middles))],
        "worst": list(
            ranked.drop_duplicates("clip")[key].head(EXAMPLES).itertuples(index=False, name=None)
        ),
    }
    wanted = {one for keys in chosen.values() for one in keys}
    shown, classes = {}, set[int]()
    for pair in pairs:
        if (name := (pair.clip, pair.source_time, pair.target_time)) not in wanted:
            continue
        predicted = {method: each.predict([pair])[0] for method, each in methods.items()}
        layouts = {"source": pair.source_layout, **predicted, "target": pair.target_layout}
        classes |= set(np.unique(list(layouts.values())).tolist())
        aspect = pair.intrinsics[1] / pair.intrinsics[0]
        shown[name] = {
            "caption": f"{pair.clip}: {(pair.target_time - pair.source_time) / 1e6:+.1f} s, turn "
            f"{turn_degrees(pair.pose):.0f}°, travel {np.linalg.norm(pair.pose[:3, 3]):.2f}",
            "tiles": {
                title: pictures.layout_picture(one, aspect) for title, one in layouts.items()
            },
        }
    legend = {
        NAMES[class_id]: "#" + PALETTE[class_id].tobytes().hex() for class_id in sorted(classes)
    }
    return {kind: [shown[one] for one in keys] for kind, keys in chosen.items()} | {
        "legend": legend
    }


def contact_tile(clip: Clip, tracked: Sequence[Objects]) -> str:
    """The clip's middle frame beside its labels."""
    middle = len(clip.frames) // 2
    image = next(clip.images([middle]))
    aspect = image.shape[1] / image.shape[0]
    both = [
        pictures.tile(image, aspect, smooth=True),
        pictures.tile(PALETTE[tracked[middle].labels], aspect),
    ]
    return pictures.picture(np.hstack(both), "jpeg")


def track_strip(clip: Clip, tracked: Sequence[Objects], views: Sequence[DepthView]) -> str:
    """Frames, labels, tracks and depth, in time order."""
    columns = []
    indices = np.unique(np.linspace(0, len(views) - 1, STRIP_FRAMES).astype(int))
    for index, image in zip(indices, clip.images(indices), strict=True):
        objects = tracked[index]
        aspect = image.shape[1] / image.shape[0]
        maps = (
            PALETTE[objects.labels],
            colour_instances(objects.instances),
            colour_depth(views[index].depth),
        )
        columns.append(
            np.vstack(
                [pictures.tile(image, aspect, True), *(pictures.tile(m, aspect) for m in maps)]
            )
        )
    return pictures.picture(np.hstack(columns), "jpeg")
