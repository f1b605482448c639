"""The DVC graph as a whole: its params, its code stamps, and making and upgrading a workspace."""
