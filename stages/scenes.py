"""Generate the tours and the stills, unless the source is real footage."""

from functools import partial
from pathlib import Path

from viewshift.core.runtime.parallel import map_jobs
from viewshift.pipeline.scenes.config import ScenesConfig
from viewshift.pipeline.scenes.tours import STILLS_PER_WORLD, write_stills, write_tour
from viewshift.pipeline.sources.config import GENERATED, DataConfig
from viewshift.workspace.common import DATA, OWN, section, user_path
from viewshift.workspace.networks import note_stills
from viewshift.workspace.owning import writing_into
from viewshift.workspace.running import run


def main() -> None:
    config, source = section("scenes", ScenesConfig), section("data", DataConfig).source
    if config.furniture:
        config = config.model_copy(update={"furniture": str(user_path(config.furniture))})
    with writing_into(DATA / "scenes") as out:
        (stills := out / OWN).mkdir()
        if not _is_the_footage(DATA / "scenes" / "tours", source):
            (out / "tours").mkdir()
        if source == GENERATED:
            list(map_jobs(partial(write_tour, config, out / "tours"), range(config.clips), "tours"))
            worlds = range(config.stills // STILLS_PER_WORLD)
            list(map_jobs(partial(write_stills, config, stills), worlds, "stills"))
        note_stills(stills)


def _is_the_footage(tours: Path, source: str) -> bool:
    """Tours that `data.source` names as a folder are left as they are."""
    ours, named = tours.resolve(), user_path(source)
    overlap = ours.is_relative_to(named) or named.is_relative_to(ours)
    return source != GENERATED and tours.is_dir() and overlap


if __name__ == "__main__":
    run(main)
