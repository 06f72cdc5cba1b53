"""Runs the example in local mode: python test_judge.py COMMAND"""

import pathlib
import sys

from judge import with_sentiment
from pyspark.sql import SparkSession

CASES = [
    ("Lovely room,\nkind staff.", ("positive", "en", None)),
    ("Die Lieferung kam viel zu spät und war kaputt.", ("negative", "de", None)),
    ("房间很干净，服务也很好。", ("positive", "zh", None)),
    (None, ("unknown", None, None)),
    ("a" * 1_000_001, (None, None, "text-too-long")),
]

spark = SparkSession.builder.master("local[2]").config("spark.driver.host", "127.0.0.1").getOrCreate()
spark.sparkContext.addPyFile(str(pathlib.Path(__file__).with_name("judge.py")))
table = spark.createDataFrame([(index, text) for index, (text, _) in enumerate(CASES)], "id int, text string")
# More partitions than rows, so that some are empty.
rows = sorted(with_sentiment(table.repartition(7), sys.argv[1]).collect(), key=lambda row: row.id)
found = [(row.sentiment.label, row.sentiment.language, row.sentiment.error) for row in rows]
assert found == [expected for _, expected in CASES], found
