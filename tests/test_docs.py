import re
from pathlib import Path

import pytest
import typer

import training.cli
from app.cli.main import cli
from app.core.settings import Settings

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
MANUAL = "\n".join(page.read_text(encoding="utf-8") for page in PAGES)


def commands(name, command):
    children = getattr(command, "commands", {})
    for child_name, child in children.items():
        yield from commands(f"{name} {child_name}", child)
    if not children:
        yield name


def test_every_setting_is_documented():
    page = (ROOT / "docs" / "settings.md").read_text(encoding="utf-8")
    assert [name for name in Settings.model_fields if f"`LABELGAP_{name.upper()}`" not in page] == []


@pytest.mark.parametrize(("name", "app"), [("labelgap", cli), ("labelgap-train", training.cli.cli)])
def test_every_command_is_documented(name, app):
    assert [words for words in commands(name, typer.main.get_command(app)) if words not in MANUAL] == []


def test_every_link_leads_somewhere_and_the_readme_lists_every_page():
    for page in PAGES:
        links = re.findall(r"\]\((?!http|#)([^)#]+)", page.read_text(encoding="utf-8"))
        assert [link for link in links if not (page.parent / link).exists()] == [], page.name
    readme = PAGES[0].read_text(encoding="utf-8")
    assert [page.name for page in PAGES[1:] if f"docs/{page.name}" not in readme] == []
