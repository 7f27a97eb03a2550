"""The page as a whole: order, safety, themes, widths and size."""

import traces
from playwright.sync_api import expect
from report_case import ReportCase, diagnosis_report, folder, make_report, trace_report

BRIGHTNESS = "(body, property) => Math.max(...getComputedStyle(body)[property].match(/\\d+/g).map(Number))"


class PageTest(ReportCase):
    def test_the_verdict_comes_first_and_the_charts_in_order(self):
        ids = self.open(diagnosis_report()).locator("section").evaluate_all("all => all.map(one => one.id)")
        self.assertEqual(ids[0], "verdict")
        self.assertEqual(ids[-6:], ["time", "timeline", "sizes", "balance", "targets", "subjects"])

    def test_the_verdict_and_changes_need_no_javascript(self):
        text = self.open(diagnosis_report(), java_script_enabled=False).inner_text("main")
        self.assertIn("A few ranks do most of the I/O", text)
        self.assertRegex(text, r"\+ +io_form_restart += 11,")
        self.assertIn("The charts and tables need JavaScript.", text)

    def test_a_name_with_markup_stays_text(self):
        page = self.open(trace_report())
        page.get_by_label("Search names").fill("onerror")
        page.get_by_role("button", name=traces.HOSTILE).click()
        expect(page.locator("dialog h2")).to_have_text(f"/scratch/in/{traces.HOSTILE}")
        expect(page.locator("img")).to_have_count(0)
        expect(page.locator("script")).to_have_count(2)

    def test_colours_follow_the_readers_theme_but_paper_is_light(self):
        page = self.open(diagnosis_report())
        for scheme, media, is_dark in (("light", "screen", False), ("dark", "screen", True), ("dark", "print", False)):
            with self.subTest(scheme=scheme, media=media):
                page.emulate_media(color_scheme=scheme, media=media)
                self.assertEqual(page.locator("article").first.evaluate(BRIGHTNESS, "backgroundColor") < 64, is_dark)
                self.assertEqual(page.locator("body").evaluate(BRIGHTNESS, "color") > 192, is_dark)

    def test_nothing_overflows_a_narrow_window(self):
        for report in (diagnosis_report(), trace_report()):
            with self.subTest(report.name):
                page = self.open(report, viewport={"width": 360, "height": 700})
                self.assertLessEqual(page.evaluate("document.documentElement.scrollWidth"), 360)
                page.locator(".has-parts").first.click()
                self.assertTrue(page.locator("dialog").evaluate("one => one.scrollWidth <= one.clientWidth"))

    def test_100000_files_take_less_than_2_mb(self):
        trace = folder() / "many.pfw"
        traces.write_many_files(trace, 100_000)
        report = make_report("many", "explore", trace)
        self.assertLess(report.stat().st_size, 2_000_000)
        expect(self.open(report).locator("#subjects [role=status]")).to_contain_text("costliest of all 100,000")
