"""What happens around every stage's `main`."""

import sys
from collections.abc import Callable

from viewshift.core.runtime.ending import one_line_endings
from viewshift.workspace.graphs import stage_named_by, stages
from viewshift.workspace.owning import refuse_foreign
from viewshift.workspace.stamps import remembering_code, renew_stamp


def run(main: Callable[[], object]) -> None:
    spec = sys.modules["__main__"].__spec__
    with one_line_endings(". Finished work is kept: put that right and run again"):
        if spec and (name := stage_named_by(spec.name, sys.argv[1:])):
            stage, _, row = name.partition("@")
            refuse_foreign(stages()[stage].out_paths(row))
            with remembering_code():
                renew_stamp(name)
        main()
