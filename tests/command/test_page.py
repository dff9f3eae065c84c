"""The profile's page, as Chromium reads it."""

import shutil
from html.parser import HTMLParser

from support import SOURCES, Case, run


class Document(HTMLParser):
    def __init__(self, markup):
        super().__init__()
        self.elements, self.texts = [], []
        self.feed(markup)

    def handle_starttag(self, tag, attributes):
        self.elements.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.texts.append(data)


class Page(Case):
    def test_it_has_the_chart_and_the_table_and_names_stay_text(self):
        name = "<img src=x onerror=alert(1)>'\"&amp;é"
        source = shutil.copy(SOURCES / "patterns.c", self.folder / f"{name}.c")
        program = self.build(source, "-g", name=name)
        page = self.folder / "page.html"
        argument = "</title></code><script>document.write('ran')</script>"
        top = self.profile("--html", page, program, "nested", argument)["sites"][0]
        browser = run(
            "chromium",
            "--headless",
            "--no-sandbox",  # Which root must do without.
            "--disable-background-networking",
            "--host-resolver-rules=MAP * ~NOTFOUND",
            f"--user-data-dir={self.folder}/browser",
            "--dump-dom",
            page.as_uri(),
        )
        document = Document(browser.stdout)
        tags = [tag for tag, _ in document.elements]
        self.assertEqual((tags.count("tr"), tags.count("svg"), tags.count("path")), (4, 1, 2))
        self.assertFalse({"img", "script", "link"} & set(tags))
        self.assertIn(("td", {"title": str(source)}), document.elements)
        for text in (
            f"{program} nested {argument}",
            f"{name}.c:{top['line']}",
            "792 MiB",
            "128 MiB",
        ):
            self.assertIn(text, document.texts)
