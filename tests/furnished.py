"""A lifted room with known furniture, for the tests of paths, edits and files."""

from functools import cache

import viewshift
from viewshift.inputs.examples import example


@cache
def living_room():
    """A sofa with two cushions along the left wall, a coffee table, an armchair and a window.
    The camera looks a little down."""
    return viewshift.lift(example("living-room").layout[::2, ::2])


def named(scene, name):
    return next(one for one in scene.objects if one.name == name and one.source != "invented")
