"""Runs clang-format, clang-tidy, ruff and mypy. With --fix, only formats."""

import hashlib
import json
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "iosage-lint"
CLANG_FORMAT = "clang-format-19"
# From version 22 on it skips the system's headers, which makes it three times as fast.
CLANG_TIDY = "clang-tidy-22"


def files(*patterns: str) -> list[str]:
    listing = subprocess.check_output(["git", "ls-files", "-co", "--exclude-standard", *patterns], text=True)
    return [name for name in listing.splitlines() if Path(name).exists()]


def succeeds(*command: str) -> bool:
    return subprocess.run(command, check=False).returncode == 0


@cache
def digest_with_includes(path: Path) -> bytes:
    text = path.read_bytes()
    # A unit names its files by absolute paths, which differ between checkouts.
    digest = hashlib.sha256(text.replace(bytes(ROOT), b""))
    for name in re.findall(rb'^#include "(.+)"', text, re.MULTILINE):
        for header in (ROOT / folder / name.decode() for folder in ("src", "tests", ".", path.parent)):
            if header.exists():
                digest.update(digest_with_includes(header))
    return digest.digest()


@cache
def tidy_setup() -> bytes:
    inputs = files("*.clang-tidy", "cmake/Compiler.cmake")
    return subprocess.check_output([CLANG_TIDY, "--version"]) + b"".join(Path(name).read_bytes() for name in inputs)


def is_tidy(source: str) -> bool:
    """A unit that passed before is skipped until one of its files or the configuration changes."""
    stamp = CACHE / hashlib.sha256(tidy_setup() + source.encode() + digest_with_includes(ROOT / source)).hexdigest()
    if stamp.exists():
        return True
    command = [CLANG_TIDY, "-p", "build/lint", "--quiet", "--extra-arg=-Wno-everything", source]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    if result.returncode == 0:
        stamp.touch()
    else:
        print(result.stdout or result.stderr, flush=True)
    return result.returncode == 0


def write_compile_commands() -> None:
    """The build's commands, without the one GCC option that Clang refuses."""
    commands = Path("build/compile_commands.json").read_text().replace("-mstringop-strategy=libcall", "")
    Path("build/lint").mkdir(exist_ok=True)
    Path("build/lint/compile_commands.json").write_text(commands)


def tidy_units() -> list[str]:
    """What the build compiles, the largest first, without the files that only embed data."""
    paths = {Path(entry["file"]) for entry in json.loads(Path("build/compile_commands.json").read_text())}
    units = [path for path in paths if "Unity" in path.parts or not path.is_relative_to(ROOT / "build")]
    units.sort(key=lambda path: ("Unity" in path.parts, path.stat().st_size), reverse=True)
    return [str(path.relative_to(ROOT)) for path in units]


def main() -> int:
    os.chdir(ROOT)
    cpp = files("*.cpp", "*.h", "tests/*.c", "bench/*.c", ":!examples/everyday")
    python = files("*.py", "*.pyi", ":!examples/scenarios", ":!examples/everyday")
    ruff = (sys.executable, "-m", "ruff")
    if "--fix" in sys.argv:
        return 0 if succeeds(CLANG_FORMAT, "-i", *cpp) and succeeds(*ruff, "format", *python) else 1
    CACHE.mkdir(parents=True, exist_ok=True)
    write_compile_commands()
    results = {
        "clang-format": succeeds(CLANG_FORMAT, "--dry-run", "--Werror", *cpp),
        "ruff format": succeeds(*ruff, "format", "--check", "--quiet", *python),
        "ruff": succeeds(*ruff, "check", "--quiet", *python),
        "mypy": succeeds(sys.executable, "-m", "mypy", "--strict", *(name for name in python if "tests/" not in name)),
    }
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        verdicts = list(pool.map(is_tidy, tidy_units()))
    results["clang-tidy"] = all(verdicts)
    for tool, passed in results.items():
        print(f"{tool}: {'clean' if passed else 'FAILED'}")
    return 0 if all(results.values()) else 1


if __name__ == "__main__":
    sys.exit(main())
