"""Tunes real programs with nothing but consent: from the trace to the edit, the build and the proof."""

import json

import pytest

from conftest import IOSAGE

WALK = """
    #include <fstream>
    int main() {
      std::ofstream out("walk.txt");
      for (long step = 0; step < 300000; ++step) out << step << std::endl;
    }
"""
BUILDS = {
    "make": ({"Makefile": "walk: src/walk.cpp\n\t$(CXX) -O1 -g $< -o $@\n"}, "make", "./walk"),
    "cmake": (
        {"CMakeLists.txt": "cmake_minimum_required(VERSION 3.16)\nproject(w CXX)\nadd_executable(walk src/walk.cpp)\n"},
        "cmake -B build -DCMAKE_BUILD_TYPE=RelWithDebInfo && cmake --build build",
        "build/walk",
    ),
    "script without debug information": (
        {"prepare.sh": "FLAGS=-O1\ncd src\ng++ $FLAGS -c walk.cpp\ng++ walk.o -o ../walk\necho >>../prepared\n"},
        "sh prepare.sh",
        "./walk",
    ),
}


def tune(job, *words):
    return json.loads(job.execute(IOSAGE, "tune", "--format", "json", *words))


def files_of(job):
    return {path: path.read_bytes() for path in job.folder.rglob("*") if path.is_file() and "home" not in path.parts}


def kept(result):
    return [one["recommendation"]["remedy"] for one in result["attempts"] if one["outcome"] == "kept"]


@pytest.fixture
def project(job):
    job.environment["HOME"] = str(job.folder / "home")
    job.folder /= "project"
    (job.folder / "src").mkdir(parents=True)
    return job


@pytest.mark.parametrize("build", BUILDS)
def test_it_rebuilds_as_the_project_does(project, build):
    files, command, program = BUILDS[build]
    project.write("src/walk.cpp", WALK)
    for name, text in files.items():
        (project.folder / name).write_text(text)
    project.execute("sh", "-c", command)
    before = files_of(project)
    result = tune(project, "--allow", "C", "--", program)
    assert (result["verdict"], kept(result)) == ("faster", ["edit-no-endl"]), result
    assert "+  for (long step = 0; step < 300000; ++step) out << step << '\\n';" in result["patch"]
    assert "the bytes of walk.txt" in result["confirmation"]["checks"]
    assert files_of(project) == before


def test_it_says_what_it_lacks(project):
    project.write("src/walk.cpp", WALK)
    project.execute("g++", "-g", "src/walk.cpp", "-o", "walk")
    assert "how to build src/walk.cpp" in tune(project, "--allow", "C", "--", "./walk")["attempts"][0]["reason"]
    text = project.execute(IOSAGE, "tune", "--setup", "g++ -g src/walk.cpp -o walk", "--", "./walk")
    assert text.startswith("Nothing is changed yet: with --allow C, 1 change can be tried; the best forecast is"), text


STATIONS = """
    import netCDF4, numpy
    with netCDF4.Dataset("stations.nc", "w") as nc:
        shape = (nc.createDimension("time", None), nc.createDimension("station", 4))
        u = nc.createVariable("u", "f4", shape, zlib=True)
        u[:] = numpy.ones((40000, 4)) * VALUE
"""


def test_it_proves_a_change_of_layout_by_content(project):
    project.write("job.py", STATIONS.replace("VALUE", "2"))
    result = tune(project, "--allow", "B", "--", "python3", "job.py")
    assert (result["verdict"], kept(result)) == ("faster", ["edit-larger-chunks"]), result
    assert "the content of stations.nc" in result["confirmation"]["checks"]


def test_it_keeps_no_edit_that_alters_the_results(project):
    project.write("job.py", STATIONS.replace("VALUE", "u.chunking()[0]"))
    result = tune(project, "--allow", "B,C", "--", "python3", "job.py")
    assert (result["verdict"], result["patch"]) == ("no_change", "")
    assert "stations.nc has other content" in result["attempts"][0]["validation"]["reason"]
