import os
import re
import shutil
from html.parser import HTMLParser

import nbformat
from nbclient import NotebookClient

import iosage
from support import BUFFERED, PROGRAM, ROOT, SMALL_WRITES


class Tags(HTMLParser):
    def __init__(self, markup):
        super().__init__()
        self.found = []
        self.feed(markup)

    def handle_starttag(self, tag, attrs):
        self.found.append((tag, dict(attrs)))

    def names(self):
        return [tag for tag, _ in self.found]


def test_the_manual_runs_as_a_notebook(tmp_path, monkeypatch):
    for folder in ("examples",):
        (tmp_path / folder).symlink_to(ROOT / folder)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", f"{PROGRAM.parent}:{os.environ['PATH']}")
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path / "ipython"))
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text(), re.DOTALL)
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(block) for block in blocks])
    NotebookClient(notebook, kernel_name="python3").execute()
    for cell in notebook.cells:
        assert cell.outputs
        assert all(output.get("name") != "stderr" for output in cell.outputs), cell.outputs
    shown = notebook.cells[0].outputs[-1].data
    assert "A few ranks do most of the I/O" in shown["text/plain"]
    assert "A few ranks do most of the I/O" in dict(Tags(shown["text/html"]).found)["iframe"]["srcdoc"]


def test_a_page_is_sandboxed_and_names_stay_text(tmp_path):
    log = shutil.copy(SMALL_WRITES, tmp_path / "\"'><img src=x onerror=alert(1)>&lt;.darshan")
    for report in (iosage.diagnose(log), iosage.diagnose_all(log)[0], iosage.explore(log)):
        outer = Tags(report._repr_html_())
        assert outer.names() == ["div", "iframe"]
        frame = outer.found[1][1]
        assert frame["sandbox"] == "allow-scripts"
        assert frame["srcdoc"].replace('<base href="about:srcdoc">', "") == report.to_html()
        assert "onerror" in frame["srcdoc"] and "img" not in Tags(frame["srcdoc"]).names()
    for other in (iosage.compare(log, BUFFERED), iosage.diagnose_all([log, f"{log}.missing"])):
        assert "&lt;img" in other._repr_html_() and "img" not in Tags(other._repr_html_()).names()
