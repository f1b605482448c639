"""A table of scores as CSV, LaTeX and Markdown."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

Summary = Mapping[str, Mapping[str, Any]]
"""Each method's measures, as `Scoreboard.summary` gives them."""

TITLES = {"miou": "mIoU", "accuracy": "Accuracy", "miou_seen": "Seen", "miou_unseen": "Unseen"}
TITLES |= {"nll": "NLL", "fid": "FID", "vsc": "VSC"}
HEADLINE = ("miou", "accuracy", "nll", "fid", "vsc")
MARKS = {"uses_depth": "†", "uses_image": "‡"}
_LATEX = str.maketrans({"_": r"\_", "%": r"\%", "±": r"$\pm$", "†": r"\dag{}", "‡": r"\ddag{}"})


def describe_pairs(summary: Summary) -> str:
    row = next(iter(summary.values()))
    videos = f"{row['videos']} video{'s' * (row['videos'] != 1)}"
    return f"{row['pairs']} pairs from {videos}, fingerprint {row['fingerprint']}"


def cells(summary: Summary) -> list[list[str]]:
    """A header, then a line a method. A column that no method has is left out."""
    rows = [{"Method": _marked(name, row)} | _measures(row) for name, row in summary.items()]
    titles = [title for title in rows[0] if any(row[title] != "-" for row in rows)]
    return [titles, *([row[title] for title in titles] for row in rows)]


def _marked(name: str, row: Mapping[str, Any]) -> str:
    return " ".join([name, *(mark for key, mark in MARKS.items() if row[key])])


def _measures(row: Mapping[str, Any]) -> dict[str, str]:
    shown = {t: "-" if row.get(key) is None else f"{row[key]:.3f}" for key, t in TITLES.items()}
    spread = "" if row["miou_spread"] is None else f" ± {row['miou_spread']:.3f}"
    interval = "-" if row["miou_low"] is None else f"{row['miou_low']:.2f}-{row['miou_high']:.2f}"
    return {"mIoU": shown.pop("mIoU") + spread, "95% interval": interval} | shown


def markdown(header: Sequence[str], *body: Sequence[str]) -> str:
    return "".join(f"| {' | '.join(line)} |\n" for line in (header, ["---"] * len(header), *body))


def write_score_tables(summary: Summary, stem: Path) -> None:
    """Each carries the pairs' fingerprint."""
    pd.DataFrame(summary).T.rename_axis("method").to_csv(stem.with_suffix(".csv"))
    (header, *body), about = cells(summary), describe_pairs(summary)
    stem.with_suffix(".md").write_text(f"{markdown(header, *body)}\n{about}.\n", encoding="utf-8")
    first, *rest = (" & ".join(line).translate(_LATEX) + r" \\" for line in (header, *body))
    latex = [
        rf"\begin{{tabular}}{{l{'r' * (len(header) - 1)}}}",
        *(r"\hline", first, r"\hline", *rest, r"\hline"),
        rf"\multicolumn{{{len(header)}}}{{l}}{{\footnotesize {about}.}}",
        "\\end{tabular}\n",
    ]
    stem.with_suffix(".tex").write_text("\n".join(latex), encoding="utf-8")
