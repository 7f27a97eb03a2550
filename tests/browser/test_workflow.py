import json
from pathlib import Path

from report_case import ReportCase, folder, make_report

NEXTFLOW_REPORT = Path(__file__).resolve().parents[2] / "examples/workflows/nextflow-report.html"
HOSTILE = "<img src=x onerror=alert(1)>"


def workflow_report(name, workers):
    parents = {"split": [], **{f"work_ID{n}": ["split"] for n in range(workers)}}
    parents[HOSTILE] = [task for task in parents if task != "split"]
    specified = [{"id": task, "name": task, "parents": before} for task, before in parents.items()]
    executed = [{"id": task, "runtimeInSeconds": 30 if task == "work_ID1" else 10, "avgCPU": 99} for task in parents]
    flow = {"specification": {"tasks": specified}, "execution": {"tasks": executed}}
    path = folder() / f"{name}.json"
    path.write_text(json.dumps({"name": name, "schemaVersion": "1.5", "workflow": flow}))
    return make_report(name, "workflow", path)


class WorkflowReport(ReportCase):
    def test_the_graph_flows_downwards_and_keeps_names_as_text(self):
        page = self.open(workflow_report("graph", 3))
        boxes = [box.bounding_box() for box in page.locator("#graph .box").all()]
        self.assertEqual(len(boxes), 3)
        self.assertEqual(sorted(boxes, key=lambda box: box["y"]), boxes)
        self.assertEqual(page.locator("#graph .link.critical").count(), 2)
        self.assertIn(HOSTILE, page.inner_text("#stages"))
        self.assertEqual(page.locator("img").count(), 0)

    def test_a_box_opens_its_figures(self):
        page = self.open(workflow_report("figures", 3))
        page.locator("#graph .box").nth(1).click(position={"x": 190, "y": 50})
        self.assertIn("cpu_util_pct\t99%\tmeasured", page.inner_text("details[open]"))

    def test_bars_are_as_long_as_their_tasks(self):
        page = self.open(workflow_report("bars", 3))
        first, slowest, last = (bar.bounding_box() for bar in page.locator("#tasks rect.critical").all())
        self.assertAlmostEqual(slowest["width"] / first["width"], 3, delta=0.1)
        self.assertAlmostEqual(slowest["x"] + slowest["width"], last["x"], delta=3)

    def test_a_nextflow_report_shows_its_budget_its_settings_and_its_staging(self):
        source = folder() / "nextflow.html"
        source.write_text(NEXTFLOW_REPORT.read_text().replace("ALIGN", HOSTILE))
        page = self.open(make_report("engine", "workflow", source))
        verdict = page.inner_text("#verdict")
        self.assertRegex(verdict, r"staging and container start\s+1 h 28 min\s+22 min 17 s\s+26%")
        self.assertIn("stageInMode = 'symlink'", verdict)
        self.assertIn(HOSTILE, verdict)
        self.assertEqual(page.locator("img").count(), 0)
        staging, command = (page.locator(f"#tasks rect.{kind}").first.bounding_box() for kind in ("staging", "mark"))
        self.assertAlmostEqual(staging["width"] / command["width"], 1260 / 900, delta=0.05)

    def test_many_tasks_make_a_small_page(self):
        report = workflow_report("many", 20_000)
        self.assertLess(report.stat().st_size, 100_000)
        self.assertIn("20,000 tasks", self.open(report).text_content("#tasks"))
