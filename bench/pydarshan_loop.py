"""The peer for folders: a plain PyDarshan loop that reads the records that a diagnosis reads."""

import sys
from multiprocessing import Pool
from pathlib import Path

import darshan  # type: ignore[import-not-found, import-untyped, unused-ignore]

MODULES = ("POSIX", "MPI-IO", "STDIO", "H5F", "H5D", "PNETCDF_FILE", "PNETCDF_VAR", "DFS", "DAOS")


def count_records(path: Path) -> int:
    with darshan.DarshanReport(str(path), read_all=False) as report:
        for module in MODULES:
            if module in report.modules:
                report.mod_read_all_records(module)
        if "LUSTRE" in report.modules:
            report.mod_read_all_lustre_records()
        return sum(len(records) for records in report.records.values())


if __name__ == "__main__":
    paths = sorted(Path(sys.argv[1]).iterdir())
    workers = int(sys.argv[2])
    if workers == 1:
        print(sum(map(count_records, paths)))
    else:
        with Pool(workers) as pool:
            print(sum(pool.imap_unordered(count_records, paths, chunksize=16)))
