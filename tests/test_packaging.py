"""What a user gets from pip and from git. scripts/check-install does the installing itself."""

import ast
import subprocess
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from packaging.version import Version

ROOT = Path(__file__).resolve().parents[1]
SETTINGS = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
PROJECT, PACKAGES = SETTINGS["project"], SETTINGS["tool"]["hatch"]["build"]["targets"]["wheel"]["packages"]
EXTRAS = [line for lines in PROJECT["optional-dependencies"].values() for line in lines]
DECLARED = [Requirement(line) for line in PROJECT["dependencies"] + EXTRAS]
PINS = dict(line.split("==") for line in (ROOT / "constraints.txt").read_text(encoding="utf-8").split())


def test_every_range_has_a_floor_holds_its_pin_and_stops_before_the_next_major():
    for each in DECLARED:
        pin = Version(PINS[each.name])
        assert {limit.operator for limit in each.specifier} == {">=", "<"}, each
        assert pin in each.specifier and f"{pin.major + 1}.0" not in each.specifier, each


def imported(file):
    for node in ast.walk(ast.parse(file.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (name.name.partition(".")[0] for name in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield node.module.partition(".")[0]


def test_every_library_that_the_code_imports_is_declared():
    own = {Path(package).name for package in PACKAGES}
    modules = {name for each in PACKAGES for file in (ROOT / each).rglob("*.py") for name in imported(file)}
    # spaCy's model is not on PyPI.
    libraries = modules - own - sys.stdlib_module_names - {"en_core_web_sm"}
    installed = packages_distributions()
    used = {canonicalize_name(installed[module][0]) for module in libraries & installed.keys()}
    assert "httpx" in used
    assert used - {each.name for each in DECLARED} == set()


@pytest.mark.skipif(not (ROOT / ".git").exists(), reason="needs a git checkout")
def test_a_checkout_that_asks_for_windows_line_endings_gets_the_same_bytes(tmp_path):
    def check_out(autocrlf):
        folder = tmp_path / autocrlf
        git = ["git", "-c", f"core.autocrlf={autocrlf}", "checkout-index", "--all", f"--prefix={folder}/"]
        subprocess.run(git, cwd=ROOT, check=True)
        return {file.relative_to(folder): file.read_bytes() for file in folder.rglob("*") if file.is_file()}

    plain, windows = check_out("false"), check_out("true")
    assert Path("app/labelgap/models/tagger/SHA256SUMS") in plain
    assert [name for name in plain if plain[name] != windows[name]] == []
