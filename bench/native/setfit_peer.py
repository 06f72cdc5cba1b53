"""SetFit on the shipped model's base, with the draws that `bench/teaching.js --draws FILE` wrote."""

import argparse
import json
import pathlib
import statistics
import tempfile
import time

from datasets import Dataset
from setfit import SetFitModel, Trainer, TrainingArguments

BASE = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"


def score(draw, pairs):
    """The accuracy in scope, and the seconds of training. SetFit has no answer for rows out of scope."""
    model = SetFitModel.from_pretrained(BASE, device="cpu")
    examples = Dataset.from_list([{"text": row["text"], "label": row["label"]} for row in draw["examples"]])
    with tempfile.TemporaryDirectory() as folder:
        settings = TrainingArguments(
            output_dir=folder, num_iterations=pairs, save_strategy="no", report_to="none", show_progress_bar=False
        )
        began = time.perf_counter()
        Trainer(model=model, args=settings, train_dataset=examples).train()
        seconds = time.perf_counter() - began
    test = [row for row in draw["test"] if row["label"] != "other"]
    answers = model.predict([row["text"] for row in test])
    return 100 * statistics.mean(int(answer == row["label"]) for answer, row in zip(answers, test)), seconds


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("draws", type=pathlib.Path)
parser.add_argument("--only", default="banking77, ten", help="the name of the draws")
parser.add_argument("--count", type=int, default=5, help="how many of them to run")
parser.add_argument("--pairs", type=int, default=20, help="SetFit's `num_iterations`; 20 is that of its paper")
args = parser.parse_args()
for draw in json.loads(args.draws.read_text())[args.only][: args.count]:
    accuracy, seconds = score(draw, args.pairs)
    print(f"SetFit, {args.only}: accuracy {accuracy:.1f}, trained in {seconds:.0f} s", flush=True)
