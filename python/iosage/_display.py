"""HTML for notebooks."""

import html


def framed(page: str, height: int) -> str:
    """A whole page in a sandbox, which its styles and scripts cannot leave. The reader can drag it taller."""
    # Otherwise a link to a section would load the notebook's own address into the frame.
    page = page.replace("<head>", '<head><base href="about:srcdoc">', 1)
    return (
        f'<div style="height:{height}px;resize:vertical;overflow:hidden;padding-bottom:12px">'
        '<iframe title="IOSage report" sandbox="allow-scripts" '
        f'style="width:100%;height:100%;box-sizing:border-box;border:1px solid #8884" srcdoc="{html.escape(page)}">'
        "</iframe></div>"
    )


def preformatted(text: str) -> str:
    """MathJax leaves <pre> alone, so dollar signs in names stay as they are."""
    return f'<pre style="white-space:pre-wrap">{html.escape(text)}</pre>' if text else ""
