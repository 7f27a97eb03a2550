"""Works out a workflow file's critical path and costliest stage, with no code of IOSage's: reference.py FILE..."""

import csv
import json
import re
import sys
from collections import Counter
from functools import cache
from pathlib import Path

UNITS = {"ms": 0.001, "s": 1, "m": 60, "h": 3600, "d": 86400}


def wfformat(path):
    flow = json.loads(path.read_text())["workflow"]
    tasks = {task["id"]: task for task in flow["specification"]["tasks"]}
    runtimes = {task["id"]: task["runtimeInSeconds"] for task in flow["execution"]["tasks"]}

    programs = {task["id"]: task["command"]["program"] for task in flow["execution"]["tasks"]}

    @cache
    def rest(name):
        return runtimes[name] + max(map(rest, tasks[name]["children"]), default=0)

    seconds = Counter()
    for name, task in tasks.items():
        seconds[programs[name] if "_ID" in name else task["name"]] += runtimes[name]
    return max(map(rest, tasks)), seconds


def tables(paths):
    seconds = Counter()
    for path in paths:
        rows = list(csv.DictReader(path.read_text().splitlines(), delimiter="\t"))
        for row in rows:
            if "s" in row:
                seconds[path.name.split(".")[0]] += float(row["s"]) / len(rows)
            elif row["status"] == "COMPLETED":
                parts = re.findall(r"([\d.]+)([a-z]+)", row["realtime"])
                seconds[row["name"].split(" (")[0]] += sum(float(number) * UNITS[unit] for number, unit in parts)
    return None, seconds


files = [Path(name) for name in sys.argv[1:]]
critical, by_stage = wfformat(files[0]) if files[0].suffix == ".json" else tables(files)
stage, most = by_stage.most_common(1)[0]
print(json.dumps({"critical": critical, "stage": stage, "seconds": most, "all": sum(by_stage.values())}))
