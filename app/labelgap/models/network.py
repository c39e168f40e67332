"""Load the LAMSTAR network, which judges whether a document is relevant."""

from functools import cache
from hashlib import sha256
from importlib.resources import files
from typing import TYPE_CHECKING

from labelgap.models.files import opened_arrays, read
from labelgap_dictionaries.tables import shipped

if TYPE_CHECKING:
    from importlib.resources.abc import Traversable

    from lamstar import Lamstar

_TABLES = ("groups.txt", "importance.txt", "joins.txt", "sections.txt", "terms.txt")


def shipped_network() -> "Traversable":
    return files("labelgap.models") / "network.npz"


@cache
def network_version(file: "Traversable | None" = None) -> str:
    """A hash of the network's file and of the feature tables that it reads."""
    tables = (shipped("features", name).read_bytes() for name in _TABLES)
    contents = [read(file or shipped_network()), *tables]
    return sha256(b"".join(contents)).hexdigest()[:12]


def load_network(file: "Traversable | None" = None) -> "Lamstar":
    """Loads the shipped network, or a refitted one from `file`."""
    # Imported here so that asking for the version costs no start-up time.
    from lamstar import Lamstar

    with opened_arrays(file or shipped_network()) as content:
        return Lamstar.load(content)
