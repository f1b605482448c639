"""The network that reads a camera, walls and boxes from one layout."""
