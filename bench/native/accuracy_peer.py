"""Positive against negative, beside the default sentiment model of transformers.js in float32, on the same English test rows."""

import json
import statistics
import subprocess

from common import COMMAND, arguments
from transformers import pipeline

PEER = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"


def undertone(texts):
    lines = "".join(json.dumps({"text": text}) + "\n" for text in texts)
    flags = ["--input-format", "jsonl", "--format", "jsonl"]
    run = subprocess.run([COMMAND, "sentiment", *flags], input=lines.encode(), capture_output=True, check=True)
    scores = [json.loads(line)["score"] for line in run.stdout.splitlines()]
    return ["unknown" if score is None else "positive" if score > 0 else "negative" for score in scores]


def peer(texts):
    return [answer["label"].lower() for answer in pipeline("text-classification", PEER)(texts, truncation=True, batch_size=8)]


args = arguments(__doc__, rows=None)
for name in ["labelled-en", "sst2"]:
    rows = [json.loads(line) for line in (args.data / name / "test.jsonl").open(encoding="utf-8")]
    rows = sorted([row for row in rows if row["label"] != "neutral"][: args.rows], key=lambda row: len(row["text"]))
    for judge in [undertone, peer]:
        right = [int(answer == row["label"]) for answer, row in zip(judge([row["text"] for row in rows]), rows)]
        print(f"{name}, {len(rows)} rows, {judge.__name__}: {100 * statistics.mean(right):.1f}", flush=True)
