"""Serves a generated fleet, and uses its dashboard in Chromium."""

import csv
import http.client
import shutil
import signal
import socket
import sqlite3
import subprocess
import unittest
from contextlib import closing
from functools import cache
from pathlib import Path
from urllib.parse import urlsplit

from playwright.sync_api import expect
from report_case import PROGRAM, browser, folder

USER = '=1+1,"<img src=x onerror=alert(1)>'
APPLICATION = "</script><script>alert(2)</script>&q=#"


def run(*words):
    return subprocess.run(words, env={"HOME": str(folder())}, capture_output=True, text=True, check=False, timeout=60)


@cache
def store():
    fleet, path = folder() / "fleet", folder() / "fleet.db"
    run(Path(PROGRAM).with_name("make_fleet"), fleet, "800").check_returncode()
    run(PROGRAM, "fleet", "scan", fleet / "logs", "--store", path).check_returncode()
    with closing(sqlite3.connect(path)) as database, database:
        database.execute("UPDATE jobs SET user = ?, application = ? WHERE user = 'mallory'", (USER, APPLICATION))
    return path


class ServerCase(unittest.TestCase):
    def serve(self, *options, path=None):
        words = [PROGRAM, "fleet", "serve", path or store(), *options]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        self.server = self.enterContext(subprocess.Popen(words, env={"HOME": str(folder())}, text=True, **pipes))
        self.addCleanup(self.server.terminate)
        return self.server.stdout.readline().strip()


class ProgramTest(ServerCase):
    def test_guards_its_routes_over_http(self):
        url = urlsplit(self.serve())
        self.assertEqual(url.hostname, "127.0.0.1")
        for status, method, target, headers in [
            (200, "GET", f"/?{url.query}", {"Range": "bytes=999999999-"}),
            (401, "GET", "/", {}),
            (405, "POST", f"/?{url.query}", {}),
            (403, "GET", f"/?{url.query}", {"Host": "example.org"}),
        ]:
            with closing(http.client.HTTPConnection(url.netloc)) as connection:
                connection.request(method, target, headers=headers)
                self.assertEqual(connection.getresponse().status, status)

    def test_shares_its_port_with_nobody(self):
        port = urlsplit(self.serve()).port
        self.assertIn("this port is taken", run(PROGRAM, "fleet", "serve", store(), "--port", str(port)).stderr)
        with socket.socket() as second, self.assertRaises(OSError):
            second.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
            second.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEPORT, 1)
            second.bind(("127.0.0.1", port))

    def test_ends_at_ctrl_c(self):
        self.serve()
        self.assertIn("ssh -N -L", self.server.stderr.readline())
        self.server.send_signal(signal.SIGINT)
        self.assertEqual(self.server.wait(timeout=5), 0)

    def test_says_when_the_server_is_missing(self):
        alone = folder() / "alone/bin"
        alone.mkdir(parents=True)
        self.assertIn("server is not installed", run(shutil.copy(PROGRAM, alone), "fleet", "serve", store()).stderr)


class DashboardTest(ServerCase):
    def open(self, name, *options, path=None, width=1400):
        """The test fails if the page logs anything, raises an alert or an error, or asks another origin."""
        url = self.serve(*options, path=path)
        origin = url.split("?")[0]
        context = browser().new_context(viewport={"width": width, "height": 900})
        context.set_default_timeout(20_000)
        page = context.new_page()
        problems = []
        page.on("console", lambda message: problems.append(message.text))
        page.on("pageerror", lambda error: problems.append(error.stack))
        page.on("dialog", lambda dialog: (problems.append(dialog.message), dialog.dismiss()))
        page.on("request", lambda request: request.url.startswith(origin) or problems.append(request.url))
        self.addCleanup(self.assertEqual, problems, [])
        self.addCleanup(context.close)
        page.goto(f"{url}#{name}")
        return page

    def export(self, page, part):
        with page.expect_download() as download:
            part.locator(".export").click()
        with open(download.value.path(), newline="") as file:
            return list(csv.DictReader(file))

    def test_a_conversation_leads_to_its_diagnosis_and_its_cluster(self):
        page = self.open("overview")
        row = page.locator("#parties tbody tr").first
        expect(row).to_contain_text(USER)
        row.get_by_text("Diagnosis").click()
        expect(page.locator("dialog")).to_contain_text(APPLICATION)
        expect(page.locator("dialog .change").first).to_be_visible()
        expect(page.locator("#state .waiting")).to_have_count(0)
        link = page.locator("dialog .link")
        node = link.inner_text().split()[-1]
        link.click()
        expect(page.locator(f'[data-cluster="{node}"]')).to_be_in_viewport()

    def test_a_conversation_has_a_page_to_send(self):
        page = self.open("overview")
        with page.expect_download() as download:
            page.locator("#parties .page").first.click()
        page = page.context.new_page()
        page.set_content(Path(download.value.path()).read_text())
        expect(page.locator("body")).to_contain_text(f"For {USER}: how {APPLICATION} can")
        expect(page.locator("img")).to_have_count(0)
        expect(self.open("overview", "--anonymize").locator("#parties")).not_to_contain_text("To send")

    def test_shows_what_changed_and_what_costs_most(self):
        logs, path = folder() / "facility", folder() / "facility.db"
        run(Path(PROGRAM).with_name("make_fleet"), logs, "3000", "1", "events").check_returncode()
        run(PROGRAM, "fleet", "scan", logs / "logs", "--store", path).check_returncode()
        page = self.open("overview", path=path)
        expect(page.locator("#changes")).to_contain_text("code20, run by user20")
        expect(page.locator("#changes")).to_contain_text("/scratch was slow from 2024-01-24")
        expect(page.locator("#rates")).to_contain_text("/scratch")
        page.locator("#paths").get_by_text("Software").click()
        expect(page.locator("#paths")).to_contain_text("/scratch/shared/envs/torch")
        page.locator("#changes").get_by_text("after", exact=True).click()
        expect(page.locator("dialog")).to_contain_text("Moving the data")
        expect(page.locator("#verdict")).to_be_visible()

    def test_the_tree_opens_closes_and_highlights(self):
        page = self.open("clusters", "--sample", "300")
        expect(page.locator(".sampled")).to_contain_text("a sample of 300 jobs")
        root, column = page.locator('[data-node="0"] circle'), page.locator('[data-cluster="0"]')
        root.click()
        expect(page.locator("#node")).to_contain_text("What separates")
        expect(column.locator(".box")).to_have_count(4, timeout=20_000)
        column.locator(".dot").last.click()
        expect(page.locator("dialog")).to_contain_text("Throughput")
        page.keyboard.press("Escape")
        root.click()
        expect(column).to_have_count(0)
        page.fill("#highlight", "onerror")
        expect(page.locator(".node.dim").first).to_be_visible()

    def test_a_brush_selects_what_is_listed_and_exported(self):
        page = self.open("clusters")
        column = page.locator(".column").first
        handle = column.locator('[data-axis="log_throughput"]')
        handle.hover(position={"x": 10, "y": 2})
        page.mouse.down()
        handle.hover(position={"x": 10, "y": 60})
        page.mouse.up()
        expect(column.locator(".selection")).to_contain_text("selected")
        count = int(column.locator(".selection b").inner_text().split()[0])
        self.assertGreater(count, 0)
        self.assertEqual(column.locator(".job:not(.out)").count(), 2 * count)
        self.assertEqual(len(self.export(page, column)), count)
        column.get_by_role("button", name="List").click()
        expect(page.locator("#results")).to_contain_text(f"of {count} jobs")

    def test_a_search_is_paged_and_exported_with_names_as_text(self):
        page = self.open("jobs")
        results = page.locator("#results")
        results.get_by_text("Next").click()
        expect(results).to_contain_text("26 to 50 of 800 jobs")
        page.fill("#search", APPLICATION)
        expect(results).not_to_contain_text("of 800 jobs")
        rows = self.export(page, results)
        self.assertEqual({(row["user"], row["application"]) for row in rows}, {("'" + USER, APPLICATION)})
        page.fill("#search", rows[0]["job_id"])
        expect(results).to_contain_text("1 to 1 of 1 job")
        results.locator(".link").first.click()
        expect(page.locator("dialog")).to_contain_text(rows[0]["source"])

    def test_hidden_names_cannot_be_found(self):
        page = self.open("jobs", "--anonymize")
        expect(page.locator("#results")).to_contain_text("user_1")
        page.fill("#search", "onerror")
        expect(page.locator("#results")).to_contain_text("No job matches")

    def test_says_when_nothing_can_be_clustered(self):
        page = self.open("clusters", "--user", "nobody")
        expect(page.locator("main")).to_contain_text("No job is fit for clustering")
        page.get_by_role("link", name="Overview").click()
        expect(page.locator("main")).to_contain_text("Jobs counted")

    def test_serves_a_table_without_diagnoses(self):
        table = folder() / "jobs.csv"
        run(PROGRAM, "fleet", "stats", store(), "-o", table).check_returncode()
        page = self.open("jobs", path=table)
        page.locator("#results .link").first.click()
        expect(page.locator("dialog")).to_contain_text("came from a table")

    def test_fits_a_narrow_window(self):
        page = self.open("overview", width=380)
        for name, part in [("Overview", "#parties"), ("Clusters", ".box"), ("Jobs", "#results table")]:
            page.get_by_role("link", name=name).click()
            page.wait_for_selector(part)
            self.assertEqual(page.evaluate("document.documentElement.scrollWidth"), 380)
