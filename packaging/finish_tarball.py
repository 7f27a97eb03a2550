"""Cuts an installed conda-forge build loose from its machine, adds its licences, and checks it.

Usage: finish_tarball.py TREE ENVIRONMENT OLDEST_GLIBC
"""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Any

PRELOADED = ("libiosage_trace.so", "libiosage_guard.so")
PROGRAMS = ("iosage-node", "iosage-guard", "iosage-serve", "iosage-workload", "iosage-parquet", "iosage-content")
PARTS = (*PRELOADED, *PROGRAMS, "cacert.pem")
GLIBC = re.compile(r"(ld-linux.*|lib(c|m|dl|rt|pthread|resolv|util))\.so\.\d+")
# They have no file in lib/iosage.
OTHER_PACKAGES = (
    "cli11",
    "nlohmann_json",
    "tomlplusplus",
    "tsl_robin_map",
    "howardhinnant_date",
    "yaml",
    "cpp-httplib",
    "ca-certificates",
)

Package = dict[str, Any]


def output_of(*command: str | Path) -> str:
    return subprocess.check_output(command, text=True)


def binaries_in(tree: Path) -> list[Path]:
    files = (path for path in sorted(tree.rglob("*")) if path.is_file() and not path.is_symlink())
    return [path for path in files if path.read_bytes().startswith(b"\x7fELF")]


def set_search_paths(tree: Path) -> None:
    libraries = tree / "lib/iosage"
    for path in binaries_in(tree):
        if path.name in PRELOADED:
            output_of("patchelf", "--remove-rpath", path)
        elif path.parent != libraries:
            search_path = "$ORIGIN/" + os.path.relpath(libraries, path.parent)
            output_of("patchelf", "--force-rpath", "--set-rpath", search_path, path)


def erase_prefix(tree: Path, environment: Path) -> None:
    """OpenSSL and others would read settings and plug-ins from there, and elsewhere anyone might own that path."""
    prefix = bytes(environment)
    for path in binaries_in(tree):
        content = path.read_bytes()
        if prefix in content:
            path.chmod(0o755)
            path.write_bytes(content.replace(prefix, b"/nonexistent".ljust(len(prefix), b"/")))


def shipped_packages(tree: Path, environment: Path) -> list[Package]:
    packages = [json.loads(path.read_text()) for path in sorted(environment.glob("conda-meta/*.json"))]
    libraries = {f"lib/{path.name}" for path in (tree / "lib/iosage").iterdir()}
    if strays := libraries.difference(*(package["files"] for package in packages)):
        sys.exit(f"no package, and so no licence, is known for: {', '.join(sorted(strays))}")
    return [p for p in packages if p["name"] in OTHER_PACKAGES or not libraries.isdisjoint(p["files"])]


def licence_files(package: Package, environment: Path) -> dict[str, Path]:
    folder = Path(package["extracted_package_dir"]) / "info/licenses"
    files = {str(path.relative_to(folder)): path for path in folder.rglob("*") if path.is_file()}
    return files or {Path(name).name: environment / name for name in package["files"] if "share/licenses/" in name}


def add_licences(tree: Path, environment: Path) -> None:
    target = tree / "share/doc/iosage/licenses"
    packages = shipped_packages(tree, environment)
    files = {package["name"]: licence_files(package, environment) for package in packages}
    # GCC's packages hold only their exception to the GPL, and the LGPL builds on the GPL too. The linker has its text.
    linker = json.loads(next(environment.glob("conda-meta/ld_impl_*.json")).read_text())
    gpl = licence_files(linker, environment)["COPYING3"]
    lines = [
        "# Software from others\n",
        "These are conda-forge's builds, changed only in that the folder of their installation is erased.",
        "Each package's info/recipe names its source. The libraries are in lib/iosage, where you may replace them.\n",
        "| Package | Licence |",
        "|---|---|",
    ]
    for package in packages:
        name, licence = package["name"], package["license"]
        # SQLite's "blessing" is a dedication to the public domain.
        if not files[name] and licence != "blessing":
            sys.exit(f"{name} has no licence file; if the package cache was cleaned, remove {environment}")
        for relative, path in (files[name] | ({"GPL-3.0": gpl} if "GPL-3" in licence else {})).items():
            (target / name / relative).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, target / name / relative)
        lines.append(f"| `conda-forge/{package['subdir']}/{package['fn']}` | {licence} |")
    (target / "README.md").write_text("\n".join(lines) + "\n")


def version_of(text: str) -> tuple[int, ...]:
    return tuple(int(number) for number in text.split("."))


def faults_of(path: Path, tree: Path, glibc: str) -> list[str]:
    headers = output_of("objdump", "--private-headers", path)
    wanted = set(re.findall(r" GLIBC_(\S+)", headers.partition("Version References")[2]))
    faults = [f"needs GLIBC_{v}" for v in wanted if not v[0].isdigit() or version_of(v) > version_of(glibc)]
    for search_path in re.findall(r"R(?:UN)?PATH\s+(.*)", headers):
        faults += [f"searches {folder!r}" for folder in search_path.split(":") if not folder.startswith("$ORIGIN")]
    for library in re.findall(r"NEEDED\s+(\S+)", headers):
        is_carried = (tree / "lib/iosage" / library).exists() and path.name not in PRELOADED
        is_sites = path.name == "iosage-workload" and library.startswith("libmpi.so")
        if not (is_carried or is_sites or GLIBC.fullmatch(library)):
            faults.append(f"lacks {library}")
    return [f"{path.relative_to(tree)} {fault}" for fault in faults]


def is_stray_link(path: Path) -> bool:
    return path.is_symlink() and ("/" in str(path.readlink()) or not path.exists())


def main() -> None:
    tree, environment, glibc = Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3]
    set_search_paths(tree)
    erase_prefix(tree, environment)
    add_licences(tree, environment)
    faults = [f"{part} was not built" for part in PARTS if not (tree / "libexec/iosage" / part).exists()]
    faults += [f"{path} leads out of its folder" for path in tree.rglob("*") if is_stray_link(path)]
    faults += [fault for path in binaries_in(tree) for fault in faults_of(path, tree, glibc)]
    if faults:
        sys.exit("\n".join(faults))


if __name__ == "__main__":
    main()
