import re
import runpy
import sys
from importlib import import_module
from pathlib import Path

import pytest

from viewshift.workspace.graphs import stages
from viewshift.workspace.owning import refuse_foreign

BENCHMARKS = Path(__file__).parents[1] / "benchmarks"
SHARED_CODE = {"plain_recipe", "sequences", "room_checks", "room_sheets"}
SHARED_CODE |= {"timing", "speed_inputs", "steps_here"}
PAGE = "a\n<!-- one -->\nold\n<!-- /one -->\nb\n<!-- two -->\n<!-- /two -->\nc\n"


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(BENCHMARKS)
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def tables():
    return import_module("tables")


@pytest.fixture
def run(monkeypatch):
    def run(script, *arguments):
        monkeypatch.setattr(sys, "argv", [f"{script}.py", *arguments])
        with pytest.raises(SystemExit) as stop:
            runpy.run_path(str(BENCHMARKS / f"{script}.py"), run_name="__main__")
        return stop.value.code

    return run


@pytest.mark.parametrize("script", sorted({p.stem for p in BENCHMARKS.glob("*.py")} - SHARED_CODE))
def test_every_script_imports_and_gives_help(script, run, capsys):
    assert run(script, "--help") == 0
    assert "Usage" in capsys.readouterr().out


def test_stand_ins_cover_the_graph_and_count_as_ours():
    scaling = import_module("scaling")
    scaling.write_outputs(clips=3)
    outs = [out for name in scaling.STOOD_IN for out in stages()[name].out_paths()]
    assert all(out.exists() for out in outs)
    assert scaling.BUNDLE_FOLDERS.keys() <= {*outs}
    refuse_foreign(outs)


def test_a_table_gives_its_command_without_absolute_paths(tables, tmp_path, monkeypatch, capsys):
    arguments = ["/home/ann/clips", f"--net={tmp_path}/data/net", "--gap", "3"]
    monkeypatch.setattr(sys, "argv", [str(BENCHMARKS / "some.py"), *arguments])
    tables.write_table("some", [{"Method": "a|b", "Pairs": 7, "mIoU": 0.12345}], "A note.")
    text = Path("reports/measured/some.md").read_text(encoding="utf-8")
    assert text in capsys.readouterr().out
    assert text.startswith("| Method | Pairs | mIoU |\n|---|---|---|\n| a\\|b | 7 | 0.123 |\n\n")
    command = "`python benchmarks/some.py .../clips --net=data/net --gap 3`"
    assert re.search(rf"{re.escape(command)} on .+, \d+ cores?, .+\. A note\.\n$", text)


def test_a_table_replaces_its_own_file_but_not_a_users(tables, capsys):
    path = Path("reports/measured/some.md")
    for value in ("first", "second"):
        tables.write_measures("some", {"Time": value})
        assert value in path.read_text(encoding="utf-8")
    path.write_text("my notes")
    with pytest.raises(SystemExit, match="is in the way"):
        tables.write_measures("some", {"Time": "third"})
    assert path.read_text() == "my notes"
    assert "third" in capsys.readouterr().out


def test_pasting_replaces_only_the_named_blocks(run):
    Path("page.md").write_text(PAGE)
    Path("one.md").write_text("| \\1 |\n")
    Path("other.md").write_text("| 2 |\n")
    for _ in range(2):
        assert run("tables", "one.md", "two=other.md", "--page", "page.md") == 0
        assert Path("page.md").read_text() == (
            "a\n<!-- one -->\n\n| \\1 |\n\n<!-- /one -->\n"
            "b\n<!-- two -->\n\n| 2 |\n\n<!-- /two -->\nc\n"
        )


@pytest.mark.parametrize(
    ("page", "file", "complaint"),
    [
        (PAGE, "three=one.md", "<!-- three -->"),
        (PAGE, "two.md", "two.md"),
        (PAGE + "<!-- two -->\n", "two=one.md", "<!-- two -->"),
        (PAGE + "<!-- /three -->\n<!-- three -->\n", "three=one.md", "<!-- three -->"),
    ],
    ids=["no block", "no file", "two starts", "end first"],
)
def test_a_failed_paste_changes_nothing(page, file, complaint, run):
    Path("page.md").write_text(page)
    Path("one.md").write_text("new")
    assert complaint in run("tables", "one.md", file, "--page", "page.md")
    assert Path("page.md").read_text() == page


def test_every_block_of_the_results_can_be_pasted_into(tables):
    page = tables.RESULTS.read_text(encoding="utf-8")
    names = {*re.findall(r"^<!-- /?([\w-]+) -->$", page, re.MULTILINE)}
    assert names
    for name in names:
        tables.paste(page, name, "")
