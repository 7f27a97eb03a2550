"""The calls over time, and a trace without durations."""

import traces
from playwright.sync_api import expect
from report_case import ReportCase, diagnosis_report, folder, make_report

SAMPLES = "examples/study/results"


class CallsTest(ReportCase):
    def test_each_call_has_a_chart_and_words(self):
        page = self.open(make_report("bursts", "explore", f"{SAMPLES}/fio/bursts/1"))
        chart = page.locator("#calls .chart")
        expect(chart).to_contain_text("periodically, every 3.0 s · 700 calls")
        chart.press("Home")
        expect(page.locator("#tooltip")).to_contain_text("pwrite64, 0 s to")

    def test_a_call_can_be_seen_node_by_node(self):
        trace = folder() / "nodes.pfw"
        traces.write_busy_first_node(trace)
        page = self.open(make_report("nodes", "explore", trace))
        card = page.locator("#calls .card").last
        expect(card).to_contain_text("The first node, node0, does more than the others")
        card.get_by_role("button", name="pwrite").click()
        expect(card.locator("text.name")).to_have_text(["node0", "node1", traces.HOSTILE])
        drawn = card.locator("path.mark").evaluate_all("all => all.map(one => one.getBBox().height > 0)")
        self.assertEqual(drawn, [True, False, False])

    def test_counters_have_no_such_section(self):
        expect(self.open(diagnosis_report()).locator("#calls")).to_have_count(0)

    def test_a_trace_without_durations_shows_no_times(self):
        page = self.open(make_report("untimed", "diagnose", f"{SAMPLES}/sqlite/inserts/1"))
        expect(page.locator("#time")).to_contain_text("does not show how long the calls took")
        expect(page.locator("#subjects th[aria-sort]")).to_have_text("Calls")
        expect(page.get_by_role("button", name="Time in I/O")).to_have_count(0)

    def test_repeated_runs_are_compared(self):
        page = self.open(make_report("runs", "explore", f"{SAMPLES}/gromacs/water"))
        expect(page.locator("h3")).to_contain_text("the 3 runs agree")
