"""What the native benchmarks share: the command, the data folder and real rows."""

import argparse
import json
import pathlib
import random

ROOT = pathlib.Path(__file__).resolve().parents[2]
COMMAND = ROOT / "target/release/undertone"


def arguments(description, rows):
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--data", type=pathlib.Path, default=ROOT.parent / "shared/data", help="the folder of data sets")
    parser.add_argument("--rows", type=int, default=rows)
    return parser.parse_args()


def sample(data, files, count, keep=lambda row: True):
    """Distinct rows, evenly from each file, in a fixed random order."""
    rng, rows = random.Random(0), []
    for file in files:
        own = {row["text"]: row for row in map(json.loads, (data / file).open(encoding="utf-8")) if keep(row)}
        rows += rng.sample(list(own.values()), min(len(own), count // len(files)))
    rng.shuffle(rows)
    return rows


def write(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path
