"""From one layout to a scene: the camera, the shell, and then the objects."""
