"""Exact search beside GOBNILP's recorded times, and on problems at and beyond its reach.

python tests/benchmarks/exact.py optima|open|files|hybrid|memory [SEED]
"""

import csv
import math
import resource
import sys

import numpy as np
import pandas as pd

import razorbn
from harness import DATA, best_time, fresh_sample, geometric_mean, new_seed, show_header, show_row

SECONDS = 60


def shuffled(name, rng):
    frame = pd.read_csv(DATA / "optima" / name, dtype="category")
    frame.columns = [f"v{at:03}" for at in rng.permutation(frame.shape[1])]
    return frame[rng.permutation(frame.columns)]


def outcome(result):
    step = result.stats["steps"][-1]
    gap = "none known" if result.bound is None else f"{result.bound - result.score:.2f}"
    return f"{step['parent_sets']:,}", f"{result.score:.3f}", gap, step["stopped"]


def optima(seed):
    """From table to proof. GOBNILP's scoring that did not finish counts as 60 seconds."""
    rng, ratios = np.random.default_rng(seed), []
    show_header("Sample", "Score", "Sets", "GOBNILP", "1 thread", "Ratio", "2 threads", "Ratio")
    for row in csv.DictReader((DATA / "optima" / "optima.csv").read_text().splitlines()):
        frame, cells = shuffled(row["file"], rng), []
        options = {"score": row["score"], "max_parents": int(row["max_parents"])}
        theirs = float(row["scoring_cpu_s"] or SECONDS) + float(row["solving_cpu_s"])
        for threads in (1, 2):
            seconds, result = best_time(
                lambda: razorbn.learn(frame, "exact", threads=threads, **options),  # noqa: B023
                enough=1.0,
            )
            assert result.optimal
            assert math.isclose(result.score, float(row["optimum"]), rel_tol=0, abs_tol=1e-6)
            cells += [seconds, theirs / seconds]
        ratios.append(cells[1::2])
        show_row(
            row["file"].removesuffix(".csv.gz"), row["score"], outcome(result)[0], theirs, *cells
        )
    for name, summary in (("Geometric mean", geometric_mean), ("Least", min)):
        one, two = map(summary, zip(*ratios, strict=True))
        show_row(name, "", "", "", "", one, "", two)


def open_cases(seed):
    show_header("Sample", "Score", "Seconds", "Sets", "Best", "Gap", "Stopped")
    for score, limit in (("bic", 4), ("bdeu", 3)):
        frame = shuffled("win95pts_1000.csv.gz", np.random.default_rng(seed))
        result = razorbn.learn(frame, "exact", score=score, max_parents=limit, time_limit=SECONDS)
        show_row("win95pts_1000", score, result.stats["seconds"], *outcome(result))


def files(seed):
    show_header("File", "Variables", "Seconds", "Sets", "Best", "Gap", "Stopped")
    for path in sorted((DATA / "scores").iterdir()):
        result = razorbn.learn(path, seed=seed, time_limit=SECONDS)
        show_row(path.name, len(result.dag.variables), result.stats["seconds"], *outcome(result))


def hybrid(seed):
    show_header("Network", "tabu's BIC", "Seconds", "hybrid's BIC", "Seconds")
    for name in ("andes", "pigs"):
        frame, cells = fresh_sample(name, 5000, seed)[0], []
        for recipe in ("tabu", "hybrid"):
            result = razorbn.learn(frame, recipe, score="bic")
            cells += [f"{result.score:.1f}", result.stats["seconds"]]
        show_row(name, *cells)


def memory(seed):
    """Problems that cannot fit. The peak is the whole process's, over the rows so far."""
    show_header("Network", "Recipe", "Score", "Parents", "Seconds", "Stopped", "Peak MB")
    for name, rows, recipe, score, limit in (
        ("pigs", 1000, "exact", "bic", 6),
        ("munin", 1000, "exact", "bdeu", 4),
        ("alarm", 500, "exact", "loglik", 10),
    ):
        frame = fresh_sample(name, rows, seed)[0]
        stats = razorbn.learn(frame, recipe, score=score, max_parents=limit).stats
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024
        show_row(name, recipe, score, limit, stats["seconds"], stats["stopped"], peak)


if __name__ == "__main__":
    parts = {
        "optima": optima,
        "open": open_cases,
        "files": files,
        "hybrid": hybrid,
        "memory": memory,
    }
    seed = int(sys.argv[2]) if sys.argv[2:] else new_seed()
    print("seed", seed)
    for score in ("bic", "bdeu"):  # loads the kernels
        razorbn.learn(fresh_sample("insurance", 300, 0)[0], "exact", score=score, max_parents=3)
    parts[sys.argv[1]](seed)
