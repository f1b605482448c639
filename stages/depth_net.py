"""Fetch or fit the depth net."""

from viewshift.workspace.common import run
from viewshift.workspace.networks import prepare

if __name__ == "__main__":
    run(lambda: prepare("depth_net"))
