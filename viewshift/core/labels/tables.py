"""The CSV files beside this module. docs/inputs.md says where each comes from."""

import csv
from pathlib import Path


def read_table(name: str) -> list[dict[str, str]]:
    return list(csv.DictReader(Path(__file__).with_name(f"{name}.csv").read_text().splitlines()))
