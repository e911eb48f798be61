"""Folds every file under a directory with Apache Spark.

Usage: spark-submit fold_with_spark.py DIRECTORY OUTPUT

Every executor needs collapse-any on its PATH, and the directory at the same path.
"""

import subprocess
import sys
from collections.abc import Iterable, Iterator
from operator import add
from pathlib import Path

from pyspark import SparkContext

FILES_PER_PARTITION = 25


def fold(paths: Iterable[str]) -> Iterator[tuple[bytes, int]]:
    """Stacks stay bytes, so that they sort as collapse-any sorts them."""
    command = ["collapse-any", "--nthreads", "1", "--", *paths]
    run = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, check=False)
    messages = run.stderr.decode(errors="replace")
    if run.returncode != 0:
        raise RuntimeError(messages)  # It names the file.
    sys.stderr.write(messages)
    for line in run.stdout.split(b"\n")[:-1]:
        stack, _, weight = line.rpartition(b" ")
        yield stack, int(weight)


def main(directory: str, output: str) -> None:
    paths = sorted(str(path) for path in Path(directory).resolve().rglob("*") if path.is_file())
    if not paths:
        sys.exit(f"{directory}: no files")
    with SparkContext(appName="collapse-any") as spark:
        files = spark.parallelize(paths, max(1, len(paths) // FILES_PER_PARTITION))
        rows = files.mapPartitions(fold).reduceByKey(add).collect()
    Path(output).write_bytes(b"".join(b"%s %d\n" % row for row in sorted(rows)))


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(sys.argv[1], sys.argv[2])
