import re
from pathlib import Path

import pytest
import typer

import labelgap_training.cli
from labelgap.cli.main import cli
from labelgap.core.settings import Settings

ROOT = Path(__file__).resolve().parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
TEXTS = {page: page.read_text(encoding="utf-8") for page in PAGES}


def commands(name, command):
    children = getattr(command, "commands", {})
    for child_name, child in children.items():
        yield from commands(f"{name} {child_name}", child)
    if not children:
        yield name, command


def pages_on(words):
    return "\n".join(text for text in TEXTS.values() if words in text)


def test_every_setting_is_documented():
    page = (ROOT / "docs" / "settings.md").read_text(encoding="utf-8")
    assert [name for name in Settings.model_fields if f"`LABELGAP_{name.upper()}`" not in page] == []


@pytest.mark.parametrize(("name", "app"), [("labelgap", cli), ("labelgap-train", labelgap_training.cli.cli)])
def test_every_command_is_documented(name, app):
    assert [words for words, _ in commands(name, typer.main.get_command(app)) if not pages_on(words)] == []


def test_every_option_is_on_a_page_about_its_command():
    missing = [
        (words, option.name)
        for words, command in commands("labelgap", typer.main.get_command(cli))
        for option in command.params
        if option.opts[0].startswith("-") and option.name != "as_json"
        if not any(spelling in pages_on(words) for spelling in option.opts)
    ]
    assert missing == []


def anchors(page):
    headings = re.findall(r"^#+ (.+)", TEXTS.get(page, ""), re.MULTILINE)
    return {"", *(re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings)}


def test_every_link_leads_somewhere_and_the_readme_lists_every_page():
    for page, text in TEXTS.items():
        for link, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text):
            target = (page.parent / link).resolve() if link else page
            assert target.exists() and anchor in anchors(target), (page.name, link, anchor)
    assert [page.name for page in PAGES[1:] if f"docs/{page.name}" not in TEXTS[PAGES[0]]] == []


SOURCE_FOLDERS = ("app", "benchmarks", "dictionaries", "lamstar", "scripts", "tests", "training")


def source_paths(text):
    """Paths from the repository's root, paths to a module or folder of the package, and benchmarks."""
    yield from re.findall(rf"(?<![\w/.-])(?:{'|'.join(SOURCE_FOLDERS)})/[\w/.*-]*[\w*]", text)
    short = re.findall(r"`(\w[\w/]*(?:\.py|/))`", text)
    yield from (f"app/labelgap/{path}" for path in short if path.split("/")[0] not in SOURCE_FOLDERS)
    yield from (f"benchmarks/{name}.py" for name in re.findall(r"benchmarks\.([a-z_]+)", text))


def test_every_source_path_in_the_docs_exists():
    named = {(page.name, path) for page, text in TEXTS.items() for path in source_paths(text)}
    assert ("architecture.md", "app/labelgap/findings/ranking.py") in named
    assert sorted((page, path) for page, path in named if not any(ROOT.glob(path))) == []


def test_every_page_that_the_source_names_exists():
    files = [file for folder in SOURCE_FOLDERS for file in (ROOT / folder).rglob("*")]
    named = {
        (file.name, page)
        for file in [*files, *ROOT.iterdir()]
        if file.suffix in {".py", ".txt", ".html", ".md", ".toml", ".yaml"}
        for page in re.findall(r"docs/[\w-]+\.md", file.read_text(encoding="utf-8", errors="replace"))
    }
    assert ("settings.py", "docs/settings.md") in named
    assert sorted((file, page) for file, page in named if not (ROOT / page).exists()) == []
