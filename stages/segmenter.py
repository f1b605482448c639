"""Fetch or fit the segmenter."""

from viewshift.workspace.networks import prepare
from viewshift.workspace.running import run

if __name__ == "__main__":
    run(lambda: prepare("segmenter"))
