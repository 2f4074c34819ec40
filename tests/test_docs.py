"""The manual's examples run, and print what it says that they print.

A ``python`` block is run, and a ``text`` block right after it is its output. In a ``console``
block each line that starts with ``$`` is a command, and the lines under it are its standard
output; ``$ cat FILE`` shows a file, which is first written if no example has made it. In any
output, ``...`` stands for text left out. Blocks marked ``py`` or ``sh`` are not run.
"""

import doctest
import importlib.util
import re
import shlex
import shutil
from functools import partial
from pathlib import Path

import pytest

import stringsom as ss
from stringsom.cli import main
from stringsom.formats.finnish import DATA_FOLDER

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```\n(?:\n```text\n(.*?)^```\n)?", re.MULTILINE | re.DOTALL)
COMMAND = re.compile(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", re.MULTILINE)
SUBPACKAGES = {name for name in ss.__all__ if importlib.util.find_spec(f"stringsom.{name}")}
PACKAGES = ["stringsom", *(f"stringsom.{name}" for name in sorted(SUBPACKAGES))]


def page_name(page):
    return str(page.relative_to(ROOT))


def read(page):
    return page.read_text(encoding="utf-8")


def run_command(line, shown):
    program, *arguments = shlex.split(line)
    if program == "cat":
        (path,) = map(Path, arguments)
        if not path.exists():
            path.write_text(shown, encoding="utf-8")
        print(read(path), end="")
    else:
        assert (program, main(arguments)) == ("stringsom", 0), line


def examples(page):
    """Yield a function that runs each example, and the output that the page shows for it."""
    namespace = {}
    for language, code, shown in BLOCK.findall(read(page)):
        if language == "python":
            yield partial(exec, compile(code, str(page), "exec"), namespace), shown
        elif language == "console":
            for line, output in COMMAND.findall(code):
                yield partial(run_command, line, output), output


def without_trailing_spaces(text):
    return re.sub(r"[ \t]+$", "", text, flags=re.MULTILINE).rstrip("\n")


def agree(shown, printed):
    shown, printed = without_trailing_spaces(shown), without_trailing_spaces(printed)
    return doctest.OutputChecker().check_output(shown, printed, doctest.ELLIPSIS)


@pytest.mark.parametrize("page", [page for page in PAGES if any(examples(page))], ids=page_name)
def test_the_examples_print_what_the_page_shows(page, tmp_path, monkeypatch, capsys):
    shutil.copytree(DATA_FOLDER, tmp_path, dirs_exist_ok=True)  # As `stringsom demo` leaves them.
    monkeypatch.chdir(tmp_path)
    for run, shown in examples(page):
        run()
        printed = capsys.readouterr().out
        assert not shown or agree(shown, printed), f"shown:\n{shown}\nprinted:\n{printed[:2000]}"


@pytest.mark.parametrize("page", PAGES, ids=page_name)
def test_every_shown_output_belongs_to_an_example_that_runs(page):
    blocks = BLOCK.findall(read(page))
    unchecked = [
        code for kind, code, shown in blocks if kind == "text" or (shown and kind != "python")
    ]
    assert unchecked == []


def anchors(page):
    headings = re.findall(r"^#+ (.*)", BLOCK.sub("", read(page)), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=page_name)
def test_links_lead_to_files_and_headings(page):
    broken = []
    for name, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)(?:#([^)\s]+))?\)", read(page)):
        target = page.parent / name if name else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            broken.append((name, anchor))
    assert broken == []


def table_rows(package):
    """Return the cells of the API page's tables under the package's heading."""
    sections = re.split(r"^## ", read(ROOT / "docs/api.md"), flags=re.MULTILINE)
    (section,) = [text for text in sections if text.startswith(f"`{package}`\n")]
    return [row.split(" | ") for row in re.findall(r"^\| (.*)", section, re.MULTILINE)]


def names(cells):
    return {name for cell in cells for name in re.findall(r"`(?:with )?(\w+)[`(]", cell)}


@pytest.mark.parametrize("package", PACKAGES)
def test_the_api_page_has_every_public_name_and_no_other(package):
    public = set(importlib.import_module(package).__all__) - SUBPACKAGES
    rows = table_rows(package)
    assert public - names(cell for row in rows for cell in row) == set()
    assert names(row[0] for row in rows) - public == set()
