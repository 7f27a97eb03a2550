"""Charts, their legends and their tooltips."""

import traces
from playwright.sync_api import expect
from report_case import ReportCase, folder, make_report, trace_report


class ChartTest(ReportCase):
    def setUp(self):
        self.page = self.open(trace_report())
        self.tooltip = self.page.locator("#tooltip")

    def test_every_chart_has_a_legend_and_a_tooltip_under_the_mouse(self):
        charts = self.page.locator(".chart").all()
        self.assertGreaterEqual(len(charts), 5)
        expect(self.page.locator(".chart + .legend")).to_have_count(len(charts))
        for chart in charts:
            chart.scroll_into_view_if_needed()
            self.page.evaluate("new Promise(requestAnimationFrame)")
            chart.hover()
            expect(self.tooltip).to_contain_text(" ")
            self.page.mouse.move(0, 0)
            expect(self.tooltip).to_be_empty()

    def test_tab_reaches_a_chart_and_shows_its_tooltip(self):
        self.page.locator("nav a").last.focus()
        self.page.keyboard.press("Tab")
        expect(self.page.locator(".chart").first).to_be_focused()
        expect(self.tooltip).to_contain_text("Moved 512 MiB")
        self.page.keyboard.press("Escape")
        expect(self.tooltip).to_be_empty()

    def test_arrow_keys_read_the_request_sizes(self):
        chart = self.page.locator("#sizes .chart")
        chart.press("ArrowRight")
        chart.press("ArrowRight")
        expect(self.tooltip).to_contain_text("Over 1 KiB, up to 10 KiB")
        expect(self.tooltip).to_contain_text("Writes 9,600 (100%)")
        expect(self.tooltip).to_be_in_viewport(ratio=1)

    def test_the_heatmap_shows_phases_and_the_straggler(self):
        timeline = self.page.locator("#timeline")
        expect(timeline).to_contain_text(f"{traces.PHASES} phases of I/O, one every")
        for _ in range(traces.SLOW_RANK):
            timeline.locator(".chart").press("ArrowDown")
        expect(self.tooltip).to_contain_text(f"Straggler rank {traces.SLOW_RANK}")
        expect(self.tooltip).to_contain_text(f"Phase 1 of {traces.PHASES}")

    def test_the_heatmap_changes_its_measure(self):
        timeline = self.page.locator("#timeline")
        expect(timeline.locator(".legend")).to_contain_text("MiB")
        timeline.get_by_role("button", name="Time in I/O").press("Enter")
        expect(timeline.locator(".legend")).to_contain_text("Time in I/O per process")
        expect(timeline.locator(".legend")).not_to_contain_text("MiB")

    def test_the_balance_names_the_slow_rank(self):
        expect(self.page.locator("#balance")).to_contain_text(f"(rank {traces.SLOW_RANK})")

    def test_a_missing_part_is_a_line_and_no_chart(self):
        expect(self.page.locator("#targets")).to_contain_text("no Lustre records")
        expect(self.page.locator("#targets .chart")).to_have_count(0)


class NodeLoadTest(ReportCase):
    def test_the_load_of_a_traced_run_lies_on_the_time_axis_of_the_heatmap(self):
        trace = folder() / "run"
        script = "for i in 1 2 3; do head -c 1000000 /dev/zero > $0/data; sleep 0.1; done"
        page = self.open(make_report("run", "run", "--trace-dir", trace, command=["sh", "-c", script, trace]))
        heatmap, load = page.locator("#timeline .chart").all()
        grounds = [chart.locator(".ground").first.bounding_box() for chart in (heatmap, load)]
        self.assertEqual(*((round(box["x"]), round(box["width"])) for box in grounds))
        expect(load).to_contain_text("Memory used")
        load.press("ArrowRight")
        expect(page.locator("#tooltip")).to_contain_text(" s to ")
