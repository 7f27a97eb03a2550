"""Sorting, searching and drilling down."""

import traces
from playwright.sync_api import expect
from report_case import ReportCase, trace_report


class TableTest(ReportCase):
    def setUp(self):
        self.page = self.open(trace_report())
        self.table = self.page.locator("#subjects .card")
        self.names = self.table.locator("tbody button")

    def test_the_costliest_file_comes_first(self):
        expect(self.names.first).to_contain_text(f".rank{traces.SLOW_RANK}")

    def test_a_header_sorts_and_then_reverses(self):
        header = self.table.get_by_role("columnheader", name="Read")
        header.get_by_role("button").press("Enter")
        expect(header).to_have_attribute("aria-sort", "descending")
        expect(self.names.first).to_contain_text("/scratch/in/")
        header.get_by_role("button").press("Enter")
        expect(header).to_have_attribute("aria-sort", "ascending")
        expect(self.names.first).to_contain_text("/scratch/out/")

    def test_search_finds_names_with_all_its_words(self):
        self.page.get_by_label("Search names").fill("RANK7 step2")
        expect(self.names).to_have_text(["/scratch/out/step2.rank7"])
        self.page.get_by_label("Search names").fill("absent")
        expect(self.table.get_by_role("status")).to_have_text("0 of 49 files match.")

    def test_more_rows_come_on_request(self):
        expect(self.names).to_have_count(20)
        self.table.get_by_role("button", name="Show more").press("Enter")
        expect(self.names).to_have_count(49)
        expect(self.names.nth(20)).to_be_focused()

    def test_a_process_leads_to_its_files_and_back_by_keyboard(self):
        self.table.get_by_role("group").get_by_role("button", name="Processes").press("Enter")
        self.names.first.press("Enter")
        dialog = self.page.get_by_role("dialog")
        expect(dialog.locator("h2")).to_have_text(f"rank {traces.SLOW_RANK}")
        dialog.get_by_role("button", name=f"step1.rank{traces.SLOW_RANK}").press("Enter")
        expect(dialog.locator("h2")).to_have_text(f"/scratch/out/step1.rank{traces.SLOW_RANK}")
        expect(dialog).to_contain_text("800 KiB")
        expect(dialog.get_by_role("button", name="Back")).to_be_focused()
        self.page.keyboard.press("Enter")
        expect(dialog.locator("h2")).to_have_text(f"rank {traces.SLOW_RANK}")
        self.page.keyboard.press("Escape")
        expect(dialog).to_be_hidden()
        expect(self.names.first).to_be_focused()
