"""Time reading: frames in memory, and large CSV files as whole processes.

python tests/benchmarks/reading.py frames
python tests/benchmarks/reading.py files FOLDER [ROWS]...   # writes the files if they are absent
"""

import os
import sys
from pathlib import Path

import pyarrow.csv

import razorbn
from harness import best_time, fresh_sample, new_seed, show_header, show_row, whole_process

KINDS = {"discrete": 0, "numeric": 40, "mixed": 20}
CHUNK = 250_000


def frames():
    show_header("Table", "Columns", "read, ms", "read and `hc`, ms")
    for name, rows in (("child", 500), ("alarm", 20_000), ("andes", 5_000)):
        frame, _ = fresh_sample(name, rows, new_seed())
        forms = {
            "categorical": frame,
            "text": frame.astype("str"),
            "object": frame.astype(object),
            "integer": frame.apply(lambda column: column.cat.codes.astype("int64")),
        }
        for form, table in forms.items():
            read = best_time(lambda table=table: razorbn.read_table(table), calls=20)[0]
            learn = best_time(lambda table=table: razorbn.learn(table, "hc"), calls=20)[0]
            show_row(f"{name}, {rows:,}", form, 1000 * read, 1000 * learn)


def write(path, kind, rows):
    network = razorbn.random_network(40, 60, continuous=KINDS[kind], seed=1)
    with path.open("wb") as file:
        for start in range(0, rows, CHUNK):
            frame = network.sample(min(CHUNK, rows - start), seed=start).to_pandas().round(5)
            options = pyarrow.csv.WriteOptions(include_header=not start, quoting_style="none")
            pyarrow.csv.write_csv(pyarrow.table(frame), file, options)


def files(folder, *sizes):
    show_header("Kind", "Rows", "File, MB", "Seconds", "Peak memory, MB")
    for rows in map(int, sizes or [1_000_000]):
        for kind in os.environ.get("KINDS", " ".join(KINDS)).split():
            path = Path(folder, f"{kind}-{rows}.csv")
            if not path.exists():
                write(path, kind, rows)
            seconds, megabytes = whole_process(sys.executable, "-m", "razorbn", "learn", path)
            show_row(kind, f"{rows:,}", path.stat().st_size / 1e6, seconds, megabytes)


if __name__ == "__main__":
    {"frames": frames, "files": files}[sys.argv[1]](*sys.argv[2:])
