"""Contact sheets of scenes: a walk, an orbit and a full turn. They show what scores do not."""

import cv2
import numpy as np
from scipy.spatial.transform import Rotation

import viewshift
from viewshift.core.geometry.pinhole import make_pose
from viewshift.scene.shading import lit

TILE = (240, 160)


def contact_sheet(scene: viewshift.Scene) -> np.ndarray:
    """Above: the source, two steps forward and three of an orbit. Below: the turn."""
    poses = [viewshift.move(forward=step) for step in (0, 0.25, 0.5)]
    poses += [viewshift.move(orbit=angle) for angle in (-50, -25, 30)]
    turns = Rotation.from_rotvec(np.outer(np.arange(1, 7) * 2 * np.pi / 7, scene.up))
    poses += [make_pose(turn, np.zeros(3)) for turn in turns.as_matrix()]
    pictures = (lit(view) for view in scene.views(poses))
    tiles = [cv2.resize(picture, TILE, interpolation=cv2.INTER_AREA) for picture in pictures]
    return np.vstack([np.hstack(tiles[:6]), np.hstack(tiles[6:])])
