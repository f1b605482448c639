import io

import numpy as np
import pytest
import trimesh

from viewshift.apps.factored.meshes import Mesh, to_glb
from viewshift.core.labels.colours import linear_light
from viewshift.core.labels.vocabulary import IDS


def test_linear_light_follows_the_srgb_curve():
    light = linear_light(np.array([0, 10, 128, 255], np.uint8))
    assert light == pytest.approx([0, 0.003035, 0.215861, 1], abs=1e-6)


def test_vertex_colours_are_linear():
    wall = Mesh("wall", np.eye(3), np.array([[0, 1, 2]]), np.array([IDS["wall"]]))
    mesh = trimesh.load(io.BytesIO(to_glb([wall], np.eye(4))), "glb").geometry["wall"]
    # The palette's grey of 120 is 18.8% of white's light.
    assert (mesh.visual.vertex_colors == [48, 48, 48, 255]).all()
