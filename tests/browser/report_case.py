"""Makes reports with the program and opens them in Chromium."""

import atexit
import os
import shutil
import subprocess
import tempfile
import unittest
from functools import cache
from pathlib import Path

import traces
from playwright.sync_api import sync_playwright

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = os.environ.get("IOSAGE_PROGRAM", ROOT / "build/bin/iosage")


@cache
def folder():
    path = tempfile.mkdtemp(prefix="iosage-browser-")
    atexit.register(shutil.rmtree, path)
    return Path(path)


@cache
def browser():
    chromium = shutil.which("chromium")
    if chromium is None:
        raise RuntimeError("chromium is not installed; run scripts/setup browser")
    playwright = sync_playwright().start()
    atexit.register(playwright.stop)
    return playwright.chromium.launch(executable_path=chromium)


def make_report(name, *arguments, command=()):
    path = folder() / f"{name}.html"
    # The user's own settings must not reach the program.
    environment = {"PATH": os.environ["PATH"], "HOME": str(folder())}
    subprocess.run([PROGRAM, *arguments, "-o", path, *command], cwd=ROOT, env=environment, check=True)
    return path


@cache
def diagnosis_report():
    job = "examples/scenarios/wrf-restart"
    return make_report("diagnosis", "diagnose", f"{job}/job.darshan", "--job-files", f"{job}/files")


@cache
def trace_report():
    trace = folder() / "checkpoints.pfw"
    traces.write_checkpoints(trace)
    return make_report("trace", "explore", trace)


class ReportCase(unittest.TestCase):
    def open(self, report, **options):
        """The test fails if the page logs anything, raises an alert or an error, or asks for any other address."""
        context = browser().new_context(offline=True, **options)
        context.set_default_timeout(10_000)
        page = context.new_page()
        problems = []
        page.on("console", lambda message: problems.append(message.text))
        page.on("pageerror", lambda error: problems.append(error.stack))
        page.on("dialog", lambda dialog: (problems.append(dialog.message), dialog.dismiss()))
        page.on("request", lambda request: request.url == report.as_uri() or problems.append(request.url))
        self.addCleanup(self.assertEqual, problems, [])
        self.addCleanup(context.close)
        page.goto(report.as_uri())
        return page
