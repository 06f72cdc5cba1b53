"""Adds a sentiment to each row of a Spark table: spark-submit judge.py COMMAND IN.parquet OUT.parquet"""

import itertools
import json
import os
import subprocess
import sys

from pyspark.sql import SparkSession
from pyspark.sql.types import StructType

ROWS_A_RUN = 20_000
ADDED = StructType().add("label", "string").add("score", "double").add("language", "string").add("error", "string")


def judge(command, texts):
    """One result for each text. Spark runs a task on each core, so the command gets one thread."""
    lines = "".join(json.dumps({"text": text or ""}) + "\n" for text in texts)
    flags = ["--input-format", "jsonl", "--column", "text", "--format", "jsonl"]
    environment = {**os.environ, "RAYON_NUM_THREADS": "1"}
    run = subprocess.run([command, "sentiment", *flags], input=lines.encode(), capture_output=True, env=environment)
    # A bad row also makes the exit status 1, but it has its line, with an `error`.
    results = [json.loads(line) for line in run.stdout.splitlines()]
    if len(results) != len(texts):
        raise RuntimeError(run.stderr.decode())
    return results


def with_sentiment(table, command, column="text"):
    """The table with a further column, `sentiment`. Each executor needs the command at that path."""

    def partition(rows):
        while batch := list(itertools.islice(rows, ROWS_A_RUN)):
            for row, result in zip(batch, judge(command, [row[column] for row in batch])):
                error = result.get("error", {}).get("code")
                yield (*row, (result.get("label"), result.get("score"), result.get("language"), error))

    return table.rdd.mapPartitions(partition).toDF(StructType([*table.schema]).add("sentiment", ADDED))


if __name__ == "__main__":
    path, source, target = sys.argv[1:]
    spark = SparkSession.builder.appName("undertone").getOrCreate()
    with_sentiment(spark.read.parquet(source), path).write.parquet(target)
