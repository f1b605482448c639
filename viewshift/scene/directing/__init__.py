"""Camera moves that know the room: level, in metres, and aimed at its objects."""
