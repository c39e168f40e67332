"""Lets the user name a drug that the tables lack, such as one that is new or not sold in the US."""

from labelgap.drugs.own_names import add_own_name
from labelgap.run.workspace import Workspace


def check_name(workspace: Workspace, name: str) -> None:
    """Raises UnknownDrug for a name that is several drugs', or that looks like a slip for a known one."""
    catalog = workspace.resources().catalog
    if not catalog.is_new(name):
        catalog.resolve(name)


def adopt_name(workspace: Workspace, name: str) -> bool:
    """Makes a new name a drug of its own. Returns whether it was new."""
    if is_new := workspace.resources().catalog.is_new(name):
        add_own_name(workspace.settings.home, name)
    return is_new
