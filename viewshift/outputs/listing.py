"""A scene's objects as a table."""

from rich import box
from rich.console import Console
from rich.table import Column, Table

from viewshift.scene.scene import Scene

CAPTION = "Metres. x is ahead along the walls and y to the left, from the camera; z is its foot."


def print_objects(scene: Scene) -> None:
    numbers = (Column(title, justify="right") for title in ("x", "y", "z", "Faces"))
    titles = (Column("Id", justify="right"), *map(Column, ("Name", "Width×depth×height")), *numbers)
    table = Table(*titles, "On", "Is", box=box.SIMPLE_HEAD, caption=CAPTION, pad_edge=False)
    names = {one.id: f"{one.name} {one.id}" for one in scene.objects}
    for one in scene.objects:
        size = "×".join(f"{side:.2f}" for side in one.size)
        place = (f"{value:z.2f}" for value in (*one.centre[:2], one.bottom))
        support = names.get(one.carrier or 0, one.support)
        table.add_row(
            str(one.id), one.name, size, *place, f"{one.heading:.0f}°", support, one.source
        )
    Console(width=110).print(table)
