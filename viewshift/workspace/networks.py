"""What the `segmenter` and `depth_net` stages both do."""

import json

from viewshift.core.io.digest import digest_folder
from viewshift.pipeline.perception.config import NetworkPlan
from viewshift.pipeline.sources.config import GENERATED
from viewshift.workspace.common import DATA, user_path


def prepare(stage: str) -> None:
    plan = NetworkPlan.model_validate_json((DATA / "plans" / f"{stage}.json").read_bytes())
    folder = DATA / stage
    folder.mkdir(parents=True, exist_ok=True)
    about = {"revision": "given"}
    if plan.action != "given":
        # Torch takes seconds to import, and given maps have no need of it.
        from viewshift.pipeline.perception.preparing import prepare_network

        if plan.fingerprint:
            location = str(user_path(plan.location))
        else:
            location = (
                str(DATA / "scenes" / "stills") if plan.location == GENERATED else plan.location
            )
        about = prepare_network(plan, location, folder)
        print(f"{stage}: {about}")
        about["revision"] = f"{plan.encoder or plan.location}@{digest_folder(folder)}"
    (folder / "about.json").write_text(json.dumps(about, indent=2))
