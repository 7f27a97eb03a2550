"""Compares the HDBSCAN hierarchy with that of the `hdbscan` package, in its results and its time."""

import argparse
import csv
import subprocess
import sys
import tempfile
import time
from array import array
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

import hdbscan  # type: ignore[import-not-found, import-untyped, unused-ignore]
from timing import BIN, ROOT, Command, verdict

# The package's "generic" algorithm is left out: its matrix of 90,000 rows would take 65 GB.
ALGORITHMS = ("boruvka_kdtree", "boruvka_balltree", "prims_kdtree", "prims_balltree")
MOST_ROWS = 90_000
NEIGHBOURS = 10
LEAST_SIZE = 5
CUT_QUANTILES = (0.1, 0.3, 0.5, 0.7, 0.9, 0.99)
# We add in single precision, the package in double.
ROUNDING = 1e-5
LEAST_RATIO = 5

Rows = list[list[float]]


@dataclass
class Result:
    seconds: float
    weight: float
    labels: list[list[int]]


def read_features(path: Path) -> Rows:
    """Rounded to single precision, so that both sides get the same numbers."""
    with path.open(newline="") as file:
        reader = csv.reader(file)
        kept = [at for at, name in enumerate(next(reader, [])) if name.endswith("_share") or name.startswith("log_")]
        rows = [array("f", (float(row[at]) for at in kept)).tolist() for row in islice(reader, MOST_ROWS)]
    if not kept or len(rows) <= NEIGHBOURS:
        sys.exit(f"{path} needs more than {NEIGHBOURS} rows, and columns named *_share or log_*")
    return rows


def fit_package(rows: Rows, algorithm: str) -> tuple[float, Any]:
    model = hdbscan.HDBSCAN(
        metric="manhattan",
        min_samples=NEIGHBOURS,
        min_cluster_size=LEAST_SIZE,
        algorithm=algorithm,
        approx_min_span_tree=False,
        core_dist_n_jobs=-1,
    )
    start = time.perf_counter()
    model.fit(rows)
    return time.perf_counter() - start, model.single_linkage_tree_


def weights_of(linkage: Any) -> list[float]:
    return sorted(linkage.to_numpy()[:, 2].tolist())


def cuts_between(weights: list[float]) -> list[float]:
    """Each lies clear of every weight, so that rounding cannot put an edge on its other side."""
    cuts = set()
    for quantile in CUT_QUANTILES:
        rest = weights[int(quantile * len(weights)) :]
        gaps = ((low, high) for low, high in zip(rest, rest[1:], strict=False) if high - low > 2 * ROUNDING * high)
        cuts.add(sum(next(gaps, (weights[-1], 2 * weights[-1] + 1))) / 2)
    return sorted(cuts)


def run_ours(driver: Path, rows: Rows, cuts: list[float]) -> Result:
    """The median of three runs."""
    with tempfile.NamedTemporaryFile() as matrix:
        array("f", (value for row in rows for value in row)).tofile(matrix)
        matrix.flush()
        command: Command = [driver, matrix.name, str(len(rows[0])), *map(str, cuts)]
        runs = [subprocess.check_output(command, text=True).splitlines() for _ in range(3)]
    seconds, weight, *labels = sorted(runs, key=lambda lines: float(lines[0]))[1]
    return Result(float(seconds), float(weight), [list(map(int, line.split())) for line in labels])


def differing(a: list[int], b: list[int]) -> int:
    """How many rows' labels differ, once each cluster is named after its first row."""

    def renamed(labels: list[int]) -> list[int]:
        names = {-1: -1}
        return [names.setdefault(label, row) for row, label in enumerate(labels)]

    return sum(x != y for x, y in zip(renamed(a), renamed(b), strict=True))


def compare(ours: Result, algorithm: str, theirs: Result) -> bool:
    excess = (theirs.weight - ours.weight) / (ours.weight or 1)
    counts = [differing(a, b) for a, b in zip(ours.labels, theirs.labels, strict=True)]
    print(
        f"| hdbscan, {algorithm} | {theirs.seconds:.2f} s | {theirs.seconds / ours.seconds:.1f} "
        f"| {theirs.weight:.4f} ({excess:+.1e}) | {', '.join(map(str, counts))} |"
    )
    return abs(excess) <= ROUNDING and not any(counts)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("features", nargs="?", type=Path, default=ROOT / "build" / "bench" / "features.csv")
    parser.add_argument("--algorithms", nargs="+", choices=ALGORITHMS, default=["prims_kdtree"])
    parser.add_argument("--driver", type=Path, default=BIN / "spanning_tree")
    options = parser.parse_args()
    if not options.features.exists():
        sys.exit(f"{options.features} does not exist; name a CSV file of features")
    rows = read_features(options.features)
    fits = {algorithm: fit_package(rows, algorithm) for algorithm in options.algorithms}
    cuts = cuts_between(min((weights_of(linkage) for _, linkage in fits.values()), key=sum))
    ours = run_ours(options.driver, rows, cuts)

    print(f"{len(rows):,} rows of {len(rows[0])} features, cut at {', '.join(f'{cut:.4g}' for cut in cuts)}")
    print(f"Clusters at each cut: {', '.join(str(len(set(labels) - {-1})) for labels in ours.labels)}\n")
    print("| Program | Time | Ratio | Tree weight | Labels that differ at each cut |")
    print("|---|--:|--:|--:|---|")
    print(f"| IOSage | {ours.seconds:.2f} s | 1.0 | {ours.weight:.4f} | |")
    agreeing = []
    for algorithm, (seconds, linkage) in fits.items():
        labels = [linkage.get_clusters(cut, LEAST_SIZE).tolist() for cut in cuts]
        if compare(ours, algorithm, Result(seconds, sum(weights_of(linkage)), labels)):
            agreeing.append(algorithm)
    ratio = min(seconds for seconds, _ in fits.values()) / ours.seconds
    print(f"\nAgrees with {', '.join(agreeing) or 'none'}: {verdict(bool(agreeing))}")
    print(f"{ratio:.1f} times as fast as the fastest, of at least {LEAST_RATIO}: {verdict(ratio >= LEAST_RATIO)}")
    return 0 if agreeing and ratio >= LEAST_RATIO else 1


if __name__ == "__main__":
    sys.exit(main())
