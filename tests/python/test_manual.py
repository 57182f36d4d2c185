"""Each page's Python snippets run as they stand, one after the other."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PAGES = [
    page for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))] if "```python" in page.read_text()
]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_snippets(page):
    names = {}
    for snippet in re.findall(r"```python\n(.*?)```", page.read_text(), re.DOTALL):
        for library in re.findall(r"^import (torch|cupy)", snippet, re.MULTILINE):
            pytest.importorskip(library)
        exec(compile(snippet, page.name, "exec"), names)
    assert "gpuconv" in names
