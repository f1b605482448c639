"""IDF1 of our tracker and of plain SORT, on footage with true labels, depth and instances."""

from pathlib import Path

import typer
from sequences import SIZE, read_clips
from tables import write_table

from viewshift.pipeline.annotation.alignment import measured_view
from viewshift.pipeline.annotation.cleanup import clean_clip
from viewshift.pipeline.annotation.config import CleanConfig, TrackConfig
from viewshift.pipeline.annotation.scoring import AnnotationScores
from viewshift.pipeline.annotation.tracking import track_clip

TRACKERS = {
    "Ours": TrackConfig(),
    "SORT, its own settings": TrackConfig(camera=False, min_match=0.3, patience=1),
    "SORT, our settings": TrackConfig(camera=False),
    "SORT, any overlap": TrackConfig(camera=False, min_match=0.01, patience=3),
}


def main(source: Path) -> None:
    cleaning, rows = CleanConfig(fuse_seconds=0), []
    for clip in read_clips(source):
        if "instances" not in clip.frames[0].truth:
            print(f"{clip.name}: skipped, as it has no true instances")
            continue
        labels = [frame.read_truth("labels", SIZE) for frame in clip.frames]
        views = [measured_view(frame, frame.read_truth("depth", SIZE)) for frame in clip.frames]
        objects = clean_clip(labels, views, cleaning)
        for name, config in TRACKERS.items():
            totals = AnnotationScores(config, cleaning.min_area, order_margin=0)
            totals.add_clip(clip.frames, labels, track_clip(objects, views, config), views)
            scores = totals.summary()["track"]
            rows.append(
                {
                    "Clip": clip.name,
                    "Tracker": name,
                    "IDF1": scores["idf1"],
                    "On true masks": scores["idf1_on_true_masks"],
                }
            )
    write_table("tracking", rows)


if __name__ == "__main__":
    typer.run(main)
