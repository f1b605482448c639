"""Score the top-view model beside its baselines: on KITTI fold by fold, or on generated roads."""

import tempfile
from collections import defaultdict
from pathlib import Path

from viewshift.apps.topview.config import TopViewConfig
from viewshift.apps.topview.drawing import colour_grid
from viewshift.apps.topview.grids import KINDS, FrontView
from viewshift.apps.topview.networks import ImageTopView, LayoutTopView
from viewshift.apps.topview.scoring import Predict, Tally, flat_ground
from viewshift.apps.topview.training import TopViewLesson
from viewshift.core.io.images import stretch_nearest
from viewshift.core.labels.vocabulary import PALETTE
from viewshift.core.training.stream import spread_rows
from viewshift.core.training.trainer import Trainer
from viewshift.model.evaluation import pictures
from viewshift.model.evaluation.report import Section, write_tables
from viewshift.workspace.common import DATA, OWN, REPORTS, run_config, section
from viewshift.workspace.owning import writing_into
from viewshift.workspace.running import run

EXAMPLES_PER_FOLD, TILE = 2, 192
RULES = (
    "IoU. Free: cells in view that are not marked as occupied. Hidden: those of them that "
    "something hides. Per image: the whole grid, averaged over images, as MonoLayout scores."
)


def _pretrained(name: str) -> LayoutTopView | ImageTopView:
    return (LayoutTopView if name == "topview" else ImageTopView).load(
        DATA / name / f"{name}.safetensors"
    )


def _tuned(name: str, fold: Path, config: TopViewConfig, folder: Path) -> Predict:
    """Fine-tuned on the other folds for a set number of steps, so the fold chooses nothing."""
    model, changes = (
        _pretrained(name),
        {"steps": config.tuning_steps, "learning_rate": config.tuning_rate},
    )
    with tempfile.TemporaryDirectory() as rest:
        for file in fold.parent.glob("*/*.parquet"):
            if file.parent != fold:
                Path(rest, file.name).symlink_to(file.absolute())
        lesson, run = TopViewLesson(model, Path(rest)), run_config().on_one_device()
        trainer = Trainer(lesson, config.model_copy(update=changes), run)
        trainer.fit()
        trainer.write(folder / f"{name}-{fold.name}.safetensors")
    return model.predict


def evaluate(folder: Path) -> None:
    config, tallies = section("topview", TopViewConfig), defaultdict[str, Tally](Tally)
    examples = Section("Examples")
    folds = sorted((DATA / "kitti" / OWN).glob("fold*"))
    for fold in folds or [DATA / "roads" / "test"]:
        methods: dict[str, Predict] = {"flat_ground": flat_ground}
        for title, name in (("monolayout", "monolayout"), ("model", "topview")):
            methods[title] = (
                _tuned(name, fold, config, folder) if folds else _pretrained(name).predict
            )
        if folds:
            methods["model_not_tuned"] = _pretrained("topview").predict
        for number, view in enumerate(map(FrontView.from_row, spread_rows(fold))):
            grids = {title: tallies[title].add(view, method) for title, method in methods.items()}
            if number < EXAMPLES_PER_FOLD * (1 if folds else 4) and view.grid is not None:
                in_view = view.flat_ground(len(view.grid))[1]
                tiles = {
                    t: colour_grid(g, in_view) for t, g in (grids | {"truth": view.grid}).items()
                }
                tiles = {title: stretch_nearest(tile, TILE, TILE) for title, tile in tiles.items()}
                examples.show(view.name, {"layout": pictures.tile(PALETTE[view.layout], 2)} | tiles)
    summaries = {title: tally.summary() for title, tally in tallies.items()}
    tables = [Section(k, RULES, {t: scores[k] for t, scores in summaries.items()}) for k in KINDS]
    write_tables(folder, "viewshift: the ground from above", [*tables, examples])


def main() -> None:
    with writing_into(REPORTS) as out:
        evaluate(out / "topview")
    print(f"See {REPORTS / 'topview/index.html'}")


if __name__ == "__main__":
    run(main)
