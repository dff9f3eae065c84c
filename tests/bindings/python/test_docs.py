import re
from pathlib import Path


def test_code_in_the_docs_runs():
    root = Path(__file__).parents[3]
    text = "".join(page.read_text() for page in [root / "README.md", *root.glob("docs/*.md")])
    blocks = re.findall(r"^```python\n(.*?)^```", text, re.MULTILINE | re.DOTALL)
    assert blocks
    for block in blocks:
        exec(block, {})
