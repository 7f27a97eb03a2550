"""Times the commands that write long tables, beside a floor or pyarrow. An argument names another build to compare."""

import sys
import tempfile
from pathlib import Path

from export import write_run
from timing import IOSAGE, Command, medians, seconds

CALLS = 1_000_000
TO_PARQUET = """
import sys, pyarrow, pyarrow.csv, pyarrow.parquet
pyarrow.set_cpu_count(1)
pyarrow.parquet.write_table(pyarrow.csv.read_csv(sys.argv[1]), sys.argv[2])
"""


def main() -> None:
    programs = [IOSAGE, *map(Path, sys.argv[1:])]
    print("| Command | Output | Time | Floor or peer | Its time | Over it |\n|---|--:|--:|---|--:|--:|")
    with tempfile.TemporaryDirectory() as scratch:
        run, copy, calls = (Path(scratch) / name for name in ("run", "copy", "calls.csv"))
        write_run(run, CALLS)
        seconds([IOSAGE, "export", run, "-o", calls])
        for command, ending in (
            ("dump", "txt"),
            ("dump", "csv"),
            ("dump", "json"),
            ("export", "csv"),
            ("export", "parquet"),
        ):
            output = Path(scratch) / f"output.{ending}"
            other: Command = ["dd", f"if={output}", f"of={copy}", "bs=64k"]
            if ending == "parquet":
                other = [sys.executable, "-c", TO_PARQUET, calls, copy]
            contenders: list[Command] = [[program, command, run, "-o", output] for program in programs]
            *ours, theirs = medians([(contender, 1) for contender in [*contenders, other]])
            title = "pyarrow, from the CSV" if ending == "parquet" else "Copying the output"
            times = ", ".join(f"{time:.2f} s" for time in ours)
            size = f"{output.stat().st_size / 1e6:.0f} MB"
            print(f"| `{command}` to {ending} | {size} | {times} | {title} | {theirs:.2f} s | {ours[0] / theirs:.1f} |")
            output.unlink()


if __name__ == "__main__":
    main()
