"""iosage-content gives one line for one content however it is stored, and another line for any other content."""

import bz2
import fcntl
import gzip
import json
import lzma
import os
import re
import sqlite3
import subprocess
import zipfile
from contextlib import closing

import h5py
import netCDF4
import numcodecs
import numpy as np
import pytest
import zarr
from zarr.codecs import BloscCodec, BytesCodec, Crc32cCodec, GzipCodec, ShardingCodec, TransposeCodec

from conftest import IOSAGE

PROGRAM = IOSAGE.parents[1] / "libexec" / "iosage" / "iosage-content"
VALUES = np.arange(7 * 10 * 6, dtype="f8").reshape(7, 10, 6)
VALUES[:4, :5] = 0
ONE_CHANGED = np.where(VALUES == 419, 420, VALUES)
TWO_SWAPPED = np.select([VALUES == 418, VALUES == 419], [419, 418], VALUES)
OTHER_ARRAYS = [ONE_CHANGED, TWO_SWAPPED, VALUES.reshape(7, 6, 10), VALUES.view("i8")]

pytestmark = pytest.mark.filterwarnings("ignore:::zarr", "ignore::UserWarning", "ignore::FutureWarning")


def lines(*paths, memory=1 << 30):
    bounded = ["prlimit", f"--data={memory}", "--core=0", PROGRAM, *paths]
    done = subprocess.run(bounded, capture_output=True, text=True, timeout=60, check=True)
    found = done.stdout.splitlines()
    assert len(found) == len(paths)
    return found


def check(folder, write, kind, same, different, suffix=""):
    """Writes a file with each set of options, and compares it with one that has none. Returns that one's BYTES."""
    variants = [{}, *same, *different]
    paths = [folder / f"{number}{suffix}" for number in range(len(variants))]
    for path, options in zip(paths, variants, strict=True):
        write(path, **options)
    found = lines(*paths)
    for line, options in zip(found, variants, strict=True):
        assert re.fullmatch(kind + r" \d+ [0-9a-f]{16}", line), options
    for line, options in zip(found[1:], same, strict=False):
        assert line == found[0], options
    assert len(set(found)) == 1 + len(different), found
    return int(found[0].split()[1])


def test_a_bam_file_may_quote_other_commands(tmp_path):
    def write(path, command="view -b", reference="chr1", reads=b"ACGT", level=6):
        header = f"@SQ\tSN:{reference}\tLN:9\n@PG\tID:samtools\tCL:{command}\n".encode()
        path.write_bytes(gzip.compress(b"BAM\1" + len(header).to_bytes(4, "little") + header + reads, level))

    check(tmp_path, write, "stream", [{"command": "view -u", "level": 0}], [{"reference": "chr2"}, {"reads": b"ACGA"}])


def assert_refused(path, reason=""):
    [line] = lines(path)
    assert line.startswith("- ") and reason in line, line


def cut(path, count=5):
    os.truncate(path, path.stat().st_size - count)


def write_hdf5(path, values=VALUES, name="x", unit="m", link="/g", target="g", word="b", file=None, pad=0, **layout):
    with h5py.File(path, "w", **(file or {})) as out:
        # This moves all that follows, and leaves free space.
        out["gone"] = np.ones(pad)
        for group in ["h", "g"] if pad else ["g", "h"]:
            out.create_group(group)
        out["g"].create_dataset(name, data=values, **layout).attrs["unit"] = unit
        out["g/loop"] = out["/"]
        out["soft"] = h5py.SoftLink(link)
        out["outside"] = h5py.ExternalLink("missing.h5", "/")
        out["type"] = np.dtype("i2")
        out["nothing"] = h5py.Empty("f4")
        out["scalar"] = 1.5
        out.attrs["references"] = [out[target].ref, h5py.Reference()]
        small = {"chunks": (1,)} if pad else {}
        out.create_dataset("words", data=["a", word, ""], dtype=h5py.string_dtype(), **small)
        out.create_dataset("ragged", (3,), dtype=h5py.vlen_dtype("i4"), **small)[1] = [1, 2, 3]
        record = np.dtype([("flag", "?"), ("pair", "f8", 2), ("long", "g")], align=bool(pad))
        records = np.full(2 * record.itemsize, pad % 256, "u1").view(record)
        records["flag"], records["pair"], records["long"] = True, 2, 3
        out["records"] = records
        del out["gone"]


def test_hdf5(tmp_path):
    same = [
        {"chunks": (1, 1, 1)},
        {"chunks": (3, 4, 5), "compression": "gzip", "shuffle": True, "fletcher32": True, "track_times": True},
        {"chunks": (20, 2, 6), "maxshape": (None, 10, 6), "pad": 999},
        {"file": {"libver": ("v110", "v110"), "track_order": True}, "pad": 77},
    ]
    different = [{"name": "y"}, {"unit": "s"}, {"link": "/h"}, {"target": "h"}, {"word": "c"}]
    check(tmp_path, write_hdf5, "hdf5", same, different + [{"values": values} for values in OTHER_ARRAYS])


def test_netcdf(tmp_path):
    def write(path, values=VALUES, dimensions=("t", "y", "x"), flush=False, **layout):
        with netCDF4.Dataset(path, "w") as out:
            for name, length in {"t": None, "y": 10, "x": 6, "z": 6}.items():
                out.createDimension(name, length)
            variable = out.createVariable("v", "f8", dimensions, **layout)
            for step, plane in enumerate(values):
                variable[step] = plane
                if flush:
                    out.sync()
            out.createVariable("names", str, ("x",))[0] = "first"

    same = [{"flush": True}, {"chunksizes": (4, 3, 2), "compression": "zlib"}]
    check(tmp_path, write, "hdf5", same, [{"values": ONE_CHANGED}, {"dimensions": ("t", "y", "z")}])


def test_hdf5_larger_than_memory(tmp_path):
    with h5py.File(tmp_path / "numbers", "w") as out:
        out.create_dataset("x", (6000, 8000), "f8", chunks=(6000, 10))[5, 5] = 1
    [line] = lines(tmp_path / "numbers", memory=64 << 20)
    assert line.startswith("hdf5 384000000 ")


def test_hdf5_with_more_variable_data_than_one_read_takes(tmp_path):
    def write(path, last="x", **layout):
        with h5py.File(path, "w") as out:
            out.create_dataset("x", data=["x" * (14 << 20)] * 5 + [last], dtype=h5py.string_dtype(), **layout)
        written.append(path)

    written = []
    assert check(tmp_path, write, "hdf5", [{"chunks": (4,)}], [{"last": "y"}]) == (70 << 20) + 1
    for path in written:
        path.unlink()


def test_hdf5_is_read_while_it_is_locked(tmp_path):
    write_hdf5(tmp_path / "a")
    with open(tmp_path / "a") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        assert lines(tmp_path / "a")[0].startswith("hdf5 ")


def test_hdf5_that_cannot_be_read_whole(tmp_path):
    write_hdf5(tmp_path / "cut")
    cut(tmp_path / "cut")
    assert_refused(tmp_path / "cut", "truncated")
    with h5py.File(tmp_path / "filter", "w") as out:
        data = out.create_dataset("x", (4,), "u1", chunks=(4,), compression=300, allow_unknown_filter=True)
        data.id.write_direct_chunk((0,), b"abcd")
    assert_refused(tmp_path / "filter", "filter")
    with h5py.File(tmp_path / "external", "w") as out:
        out.create_dataset("x", data=[1], external=[(tmp_path / "raw", 0, 8)])
    assert_refused(tmp_path / "external", "other files")
    with h5py.File(tmp_path / "region", "w") as out:
        out.attrs["part"] = out.create_dataset("x", data=[1, 2]).regionref[:1]
    assert_refused(tmp_path / "region", "references")


def write_zarr(path, values=VALUES, name="g/x", unit="m", title="a", version=3, note=None, merge=False, **layout):
    root = zarr.create_group(path, zarr_format=version, attributes={"title": title, "gap": float("nan")})
    layout = {"dtype": values.dtype, "fill_value": 0, "attributes": {"unit": unit}} | layout
    root.create_array(name, shape=values.shape, **layout)[...] = values
    if note:
        (path / name / "notes.txt").write_text(note)
    if merge:
        zarr.consolidate_metadata(path)


def test_zarr(tmp_path):
    chunks = {"chunks": (4, 5, 4)}
    inner = ShardingCodec(chunk_shape=(2, 5, 2), codecs=[TransposeCodec(order=(2, 0, 1)), BytesCodec()])
    nested = ShardingCodec(chunk_shape=(4, 5, 2), codecs=[inner], index_location="start")
    same = [
        chunks | {"compressors": None, "config": {"write_empty_chunks": True}},
        chunks | {"compressors": [GzipCodec(), Crc32cCodec()], "merge": True},
        chunks | {"compressors": BloscCodec(), "chunk_key_encoding": {"name": "v2", "separator": "."}},
        chunks | {"filters": [TransposeCodec(order=(1, 2, 0))], "serializer": BytesCodec(endian="big")},
        chunks | {"filters": [TransposeCodec(order=(1, 2, 0)), TransposeCodec(order=(0, 2, 1))]},
        chunks | {"shards": (8, 5, 8)},
        chunks | {"serializer": nested},
        chunks | {"version": 2, "order": "F", "compressors": numcodecs.Zlib(), "merge": True},
        chunks
        | {"version": 2, "compressors": numcodecs.Blosc(), "chunk_key_encoding": {"name": "v2", "separator": "/"}},
    ]
    different = [{"name": "g/y"}, {"unit": "s"}, {"title": "b"}, {"fill_value": 1}, {"dimension_names": list("tyx")}]
    different += [{"values": values} for values in OTHER_ARRAYS]
    assert check(tmp_path, write_zarr, "zarr", same, [*different, {"note": "a"}, {"note": "b"}]) == VALUES.nbytes


@pytest.mark.parametrize(
    ("dtype", "fill", "other"),
    [
        ("?", True, False),
        ("i2", -3, 4),
        ("u8", 2**64 - 1, 2**64 - 2),
        ("f2", -1.5, 2),
        ("f4", np.nan, 1),
        ("f4", 0.1, 1),
        ("c16", complex(1, -np.inf), 2),
        ("M8[s]", np.datetime64("NaT"), np.datetime64(5, "s")),
        ("U3", "ab", "é"),
        ("S3", b"", b"a"),
        ("T", "é", "longer"),
    ],
)
def test_zarr_chunks_of_fill_values_may_be_left_out(tmp_path, dtype, fill, other):
    def write(path, at=4, **layout):
        values = np.array([other if place == at else fill for place in range(5)], dtype)
        write_zarr(path, values, fill_value=fill, **layout)

    check(tmp_path, write, "zarr", [{"chunks": (2,)}, {"chunks": (2,), "version": 2}], [{"at": 3}])


def test_zarr_scalar_at_the_top(tmp_path):
    def write(path, value=1, version=3):
        zarr.create_array(path, shape=(), dtype="i4", fill_value=0, zarr_format=version)[...] = value

    assert check(tmp_path, write, "zarr", [{"version": 2}], [{"value": 2}]) == 4


@pytest.mark.parametrize(
    "layout", [{}, {"compressors": None}, {"compressors": BloscCodec()}, {"chunks": (1, 10, 6), "shards": (7, 10, 6)}]
)
def test_zarr_with_a_chunk_cut_short(tmp_path, layout):
    write_zarr(tmp_path, **layout)
    cut(tmp_path / "g/x/c/0/0/0")
    assert_refused(tmp_path)


def test_zarr_that_is_not_understood(tmp_path):
    write_zarr(tmp_path / "filter", version=2, filters=[numcodecs.Delta("f8")])
    assert_refused(tmp_path / "filter", "delta")
    write_zarr(tmp_path / "codec", version=2, compressors=numcodecs.LZ4())
    assert_refused(tmp_path / "codec", "lz4")
    write_zarr(tmp_path / "link")
    (tmp_path / "link" / "outside").symlink_to(tmp_path / "codec")
    assert_refused(tmp_path / "link", "link")
    assert_refused(tmp_path, "not the top of a zarr store")


def write_sqlite(path, before="", after="", value="'z'"):
    with closing(sqlite3.connect(path)) as database:
        database.executescript(f"""
            {before};
            CREATE TABLE "a ""table" (x, y);
            CREATE TABLE keyed (k TEXT, v, PRIMARY KEY (k COLLATE NOCASE DESC)) WITHOUT ROWID;
            INSERT INTO "a ""table" VALUES (3, {value}), (1, 2.5), (2, NULL);
            INSERT INTO keyed VALUES ('b', 1), ('a', 3), ('C', 2);
            {after};
        """)


def test_sqlite(tmp_path):
    same = [{"before": f"PRAGMA {it}"} for it in ("page_size=512", "journal_mode=WAL", "journal_mode=PERSIST")]
    same += [{"after": 'CREATE INDEX i ON "a ""table" (x, y); CREATE INDEX j ON keyed (v, k); ANALYZE'}]
    changes = [
        "DELETE FROM keyed WHERE v = 1",
        "ALTER TABLE keyed RENAME v TO w",
        "create  unique index i ON keyed (v)",
        "CREATE VIEW v AS SELECT 1",
        "CREATE TRIGGER t AFTER DELETE ON keyed BEGIN SELECT 1; END",
        "CREATE VIRTUAL TABLE f USING fts5(t)",
        "PRAGMA user_version = 1",
    ]
    different = [{"after": change} for change in changes]
    different += [{"value": value} for value in ("x'7a'", "''", "NULL", "0", "0.0")]
    check(tmp_path, write_sqlite, "sqlite", same, different, suffix=" ?#%41.db")
    assert not [*tmp_path.glob("*-wal"), *tmp_path.glob("*-shm")]


@pytest.mark.parametrize(("mode", "reason"), [("WAL", "-wal"), ("DELETE", "-journal")])
def test_sqlite_in_the_middle_of_a_change(tmp_path, mode, reason):
    write_sqlite(tmp_path / "a", before=f"PRAGMA journal_mode={mode}")
    with closing(sqlite3.connect(tmp_path / "a")) as database:
        database.executescript("PRAGMA cache_size=1; BEGIN; INSERT INTO keyed VALUES ('d', zeroblob(200000))")
        assert_refused(tmp_path / "a", reason)


def test_sqlite_cut_short(tmp_path):
    write_sqlite(tmp_path / "a")
    cut(tmp_path / "a")
    assert_refused(tmp_path / "a")


COMPRESSORS = [gzip.compress, bz2.compress, lzma.compress, numcodecs.Zstd().encode]


def test_streams(tmp_path):
    data = VALUES.tobytes() * 100 + b"end"

    def write(path, data=data, pack=bytes, at=None):
        path.write_bytes(pack(data) if at is None else pack(data[:at]) + pack(data[at:]))

    same = [{"pack": pack, "at": at} for pack in COMPRESSORS for at in (None, 13)]
    same += [{"pack": lambda data: gzip.compress(data, 0, mtime=5) + gzip.compress(b"")}]
    different = [{"data": data[:-1] + b"D"}, {"data": data + b"\0"}, {"data": b""}]
    assert check(tmp_path, write, "stream", same, different) == len(data)


def test_zeros_are_no_decompression_bomb(tmp_path):
    (tmp_path / "a").write_bytes(gzip.compress(bytes(1 << 20)) * 100)
    assert lines(tmp_path / "a", memory=64 << 20)[0].startswith(f"stream {100 << 20} ")


@pytest.mark.parametrize("pack", COMPRESSORS)
def test_streams_that_end_early_or_late(tmp_path, pack):
    packed = pack(VALUES.tobytes())
    for damaged in (packed[:-1], packed[: len(packed) // 2], packed + b"more"):
        (tmp_path / "a").write_bytes(damaged)
        assert_refused(tmp_path / "a")


def test_zip(tmp_path):
    def write(path, save=np.savez, names="aé", values=VALUES):
        save(path, **dict.fromkeys(names, values))

    same = [{"save": np.savez_compressed}, {"names": "éa"}]
    check(tmp_path, write, "stream", same, [{"names": "aè"}, {"values": ONE_CHANGED}], suffix=".npz")
    whole = (tmp_path / "0.npz").read_bytes()
    for damaged in (whole[:-30], whole + b"more", whole * 2, whole[:1000] + b"?" + whole[1001:]):
        (tmp_path / "a").write_bytes(damaged)
        assert_refused(tmp_path / "a", "zip")
    with zipfile.ZipFile(tmp_path / "folders", "w") as out:
        out.writestr("folder/", "")
        out.writestr("folder/file", "abc")
    assert lines(tmp_path / "folders")[0].startswith("stream 3 ")


def test_json(tmp_path):
    def write(path, text='é "b\\', number=1.5e-30, **layout):
        path.write_text(json.dumps({"x": [text, number, np.nan, -np.inf, None, True, {}, []] * 3000}, **layout))

    same = [{"indent": 2}, {"separators": (",", ":")}]
    check(tmp_path, write, "json", same, [{"text": 'é"b\\'}, {"number": 1.5e-31}], suffix=".json")


@pytest.mark.parametrize("text", ["", "[1 2]", "1\n2", '{"a":1', "[1,]", "1\0", "- 1", "[" * 100_000], ids=range(8))
def test_what_is_not_json_is_a_stream(tmp_path, text):
    (tmp_path / "a.json").write_text(text)
    assert lines(tmp_path / "a.json")[0].startswith(f"stream {len(text)} ")


def test_each_path_gets_its_line(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    (tmp_path / "file").write_text("abc")
    found = lines(tmp_path / "missing\nfile", tmp_path / "pipe", tmp_path / "file")
    assert [line.split()[0] for line in found] == ["-", "-", "stream"]
