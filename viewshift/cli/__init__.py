"""The `viewshift` command. Each subcommand imports what it needs, so `--help` is quick."""

import typer

from viewshift.cli import research, shots, views
from viewshift.core.runtime.ending import one_line_endings
from viewshift.core.runtime.starting import collect_garbage_seldom

app = typer.Typer(
    help="One semantic layout and a camera move give the layout of the new view.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)

for command in (
    shots.predict,
    shots.lift,
    views.topview,
    views.factor,
    views.example,
    views.studio,
):
    app.command(rich_help_panel="One layout or photo")(command)
for tool in (research.init, research.upgrade, research.download, research.export):
    app.command(rich_help_panel="Workspaces and data")(tool)
for step in (research.compare, research.testset, research.score, research.pretrain):
    app.command(rich_help_panel="Training and scoring")(step)


def main() -> None:
    collect_garbage_seldom()
    with one_line_endings():
        app()
