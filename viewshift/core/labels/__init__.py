"""The classes, and the objects, colours and scores of a layout."""
