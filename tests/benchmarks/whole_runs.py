"""Time the command from start to exit, on first use and after, and hill-climbing at scale."""

import argparse
import tempfile
from pathlib import Path

import razorbn
from harness import COMMAND, best_time, fresh_sample, new_seed, show_header, show_row, whole_process


def start_up(folder, options):
    table = folder / "alarm.csv.gz"
    fresh_sample("alarm", 20_000, options.seed)[0].to_csv(table, index=False)
    show_row("--help", "", *min(whole_process(*COMMAND, "--help") for _ in range(3)))
    for recipe in options.recipes:
        learn = (*COMMAND, "learn", table, "--recipe", recipe, "-o", folder / "alarm.json")
        cache = {"NUMBA_CACHE_DIR": str(folder / recipe)}
        first, _ = whole_process(*learn, **cache)
        show_row(
            f"{recipe}, alarm, 20,000",
            first,
            *min(whole_process(*learn, **cache) for _ in range(3)),
        )


def scale(folder, options):
    table = folder / "munin.csv"
    fresh_sample("munin", 5000, options.seed)[0].to_csv(table, index=False)
    learn = (*COMMAND, "learn", table, "--recipe", "hc")
    show_row("hc, munin, 5,000", "", *min(whole_process(*learn) for _ in range(2)))
    tall, _ = fresh_sample("alarm", 10**6, options.seed)
    for threads in (1, 2):
        seconds, _ = best_time(lambda threads=threads: razorbn.learn(tall, "hc", threads=threads))
        show_row(f"hc, alarm, 1,000,000, from memory, threads: {threads}", "", seconds, "")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("study", choices=["start-up", "scale"])
    parser.add_argument("--recipes", nargs="+", default=["tabu"])
    parser.add_argument("--seed", type=int, default=new_seed())
    options = parser.parse_args()
    print(f"seed {options.seed}")
    show_header("Run", "First use, s", "Seconds", "Peak MB")
    with tempfile.TemporaryDirectory() as folder:
        {"start-up": start_up, "scale": scale}[options.study](Path(folder), options)


if __name__ == "__main__":
    main()
