"""Fetch or fit the depth net."""

from viewshift.workspace.networks import prepare
from viewshift.workspace.running import run

if __name__ == "__main__":
    run(lambda: prepare("depth_net"))
