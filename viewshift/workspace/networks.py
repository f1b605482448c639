"""What the `segmenter` and `depth_net` stages both do."""

import json
from pathlib import Path
from typing import Any

from viewshift.core.io.digest import digest_folder
from viewshift.pipeline.perception.config import NetworkPlan
from viewshift.pipeline.sources.config import GENERATED
from viewshift.workspace.cache import cache_folder
from viewshift.workspace.common import DATA, OWN, run_config, user_path
from viewshift.workspace.owning import writing_into
from viewshift.workspace.plans import network_plan

STILLS, STILLS_NOTE = DATA / "scenes" / OWN, "stills.json"


def note_stills(folder: Path) -> None:
    """Later stages depend on this file, so that DVC need not look at every still for each."""
    (folder / STILLS_NOTE).write_text(json.dumps({"digest": digest_folder(folder)}))


def prepare(stage: str) -> None:
    plan = network_plan(stage)
    with writing_into(DATA / stage) as out:
        (folder := out / OWN).mkdir()
        about = {"revision": "given"} if plan.action == "given" else _network(stage, plan, folder)
        (folder / "about.json").write_text(json.dumps(about, indent=2))


def _network(stage: str, plan: NetworkPlan, folder: Path) -> dict[str, Any]:
    # Torch takes seconds to import, and given maps have no need of it.
    from viewshift.pipeline.perception.preparing import prepare_network

    run, generated = run_config(), plan.location == GENERATED
    location = STILLS if generated else user_path(plan.location) if plan.fingerprint else None
    scratch = cache_folder(stage, run.precision, generated and digest_folder(STILLS))
    about = prepare_network(plan, str(location or plan.location), folder, scratch, run)
    print(f"{stage}: {about}")
    return about | {"revision": f"{plan.encoder or plan.location}@{digest_folder(folder)}"}
