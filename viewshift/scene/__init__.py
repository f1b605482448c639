"""One layout as a scene: making it, editing it and moving through it."""
