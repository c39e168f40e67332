"""Tables of drug names, compiled from an FDA file or from the user's labels, and kept in the home as JSON."""

import datetime
import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple, TypedDict

from pydantic import TypeAdapter, ValidationError

from labelgap.core.drug import drug_key
from labelgap.core.errors import LabelgapError
from labelgap.drugs.forms import form_length, product_key, without_forms
from labelgap_dictionaries.drug_tables import name_key, word_lists

_FORMAT = 2
_ASIDE = re.compile(r"\([^()]*\)")
_SHORTEST_NAME = 3


@dataclass(frozen=True, slots=True)
class Product:
    """One product of an FDA file or a label."""

    name: str
    # The ingredients as the file spells them, and as labelgap does.
    generic: str
    ingredients: tuple[str, ...]
    routes: tuple[str, ...]
    classes: tuple[str, ...] = ()
    # Running text is searched for the ingredients of approved products and for prescription brands.
    # The rest is mostly store brands and cosmetics.
    approved: bool = True
    prescription: bool = True
    # A kit lists no substances, so its ingredients were read from its free-text generic name.
    kit: bool = False


class NameEntry(NamedTuple):
    """The products that share a name and an ingredient set."""

    name: str
    key: str
    routes: tuple[str, ...]
    products: int


class NameTable(TypedDict):
    """One source's names, as plain JSON values that are ready for look-up as soon as they load."""

    imported: str
    digest: str
    # Packed entries by product key. A name that stands for several drugs has an entry for each.
    names: dict[str, str]
    # Every ingredient by its name key, and those that running text may be searched for.
    ingredients: dict[str, str]
    medicines: list[str]
    # By drug key. The brands are those of prescription and approved products, most listed first.
    brands: dict[str, list[str]]
    classes: dict[str, list[str]]


def pack(entries: Iterable[NameEntry]) -> str:
    """One name's entries as a string, which loads several times faster than nested lists."""
    return "\n".join(f"{one.name}\t{one.key}\t{','.join(one.routes)}\t{one.products}" for one in entries)


def unpack(packed: str) -> list[NameEntry]:
    rows = (line.split("\t") for line in packed.split("\n") if line)
    return [NameEntry(name, key, tuple(re.findall("[^,]+", routes)), int(n)) for name, key, routes, n in rows]


def read_fda_tables(home: Path) -> dict[str, NameTable]:
    """The tables that have been imported, by the FDA's name for the file."""
    path = _path(home)
    try:
        stored = json.loads(path.read_bytes())
        if stored["format"] != _FORMAT:
            raise ValueError("written by another version")
        return dict(stored["files"])
    except (FileNotFoundError, NotADirectoryError):
        return {}
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise LabelgapError(
            f"The drug table {path} cannot be read ({error}). "
            "Rebuild it with `labelgap update` or `labelgap import drugs`, or delete it."
        ) from None


def write_fda_tables(home: Path, tables: dict[str, NameTable]) -> None:
    """Replaces the stored tables in one step, so that a reader never sees half of the file."""
    path = _path(home)
    content = json.dumps({"format": _FORMAT, "files": tables}, separators=(",", ":"))
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=path.parent) as scratch:
            written = Path(scratch, path.name)
            written.write_text(content, encoding="ascii")
            written.replace(path)
    except OSError as error:
        raise LabelgapError(f"The drug table {path} cannot be written: {error.strerror}.") from None


def label_names_path(home: Path) -> Path:
    return home / "drugs" / "from-labels.json"


def read_label_table(home: Path) -> NameTable | None:
    """The table of the names learnt from the user's labels. None if there are none."""
    return compile_table(Counter(products)) if (products := _label_products(home)) else None


def with_products(home: Path, products: Iterable[Product]) -> bytes:
    """What the file at `label_names_path` should hold once these products are added."""
    return TypeAdapter(list[Product]).dump_json(
        list(dict.fromkeys([*_label_products(home), *products])), indent=1
    )


def _label_products(home: Path) -> list[Product]:
    path = label_names_path(home)
    if not path.is_file():
        return []
    try:
        return TypeAdapter(list[Product]).validate_json(path.read_bytes())
    except ValidationError:
        raise LabelgapError(f"{path} is damaged. Delete it, and import your labels again.") from None


def compile_table(listed: Counter[Product]) -> NameTable:
    """The table for these products. `listed` counts how often each is in its file."""
    substances = {name for product in listed if not product.kit for name in product.ingredients}
    products = Counter({one: n for one, n in listed.items() if substances.issuperset(one.ingredients)})
    by_drug: dict[str, Counter[Product]] = defaultdict(Counter)
    for product, count in products.items():
        by_drug[drug_key(product.ingredients)][product] = count
    approved = {name for product in products if product.approved for name in product.ingredients}
    table = NameTable(
        imported="",
        digest="",
        names=_names(products),
        ingredients={name_key(name): name for name in sorted(substances) if _is_a_name(name)},
        medicines=sorted(filter(_is_a_name, approved)),
        brands={key: _brands(same) for key, same in by_drug.items() if any(one.prescription for one in same)},
        classes={key: classes for key, same in by_drug.items() if (classes := _classes(same))},
    )
    table["digest"] = sha256(json.dumps(table, sort_keys=True).encode()).hexdigest()
    table["imported"] = datetime.date.today().isoformat()
    return table


def _is_a_name(ingredient: str) -> bool:
    """False for a scrap of a long chemical name, such as "2" or "oral"."""
    words = name_key(ingredient).split()
    return len(ingredient) >= _SHORTEST_NAME and not all(form_length(words, at) for at in range(len(words)))


def _names(products: Counter[Product]) -> dict[str, str]:
    """Each product under its full name, and under that name without its forms."""
    named: dict[str, list[Product]] = defaultdict(list)
    for product in products:
        full = product_key(_ASIDE.sub(" ", product.name))
        for key in filter(None, dict.fromkeys((full, without_forms(full)))):
            named[key].append(product)
    return {key: pack(_entries(key, same, products)) for key, same in named.items()}


def _entries(key: str, named: list[Product], counts: Counter[Product]) -> list[NameEntry]:
    by_drug: dict[str, list[Product]] = defaultdict(list)
    for product in named:
        by_drug[drug_key(product.ingredients)].append(product)
    return [
        NameEntry(
            _display_name(same[0].name, key),
            drug,
            tuple(sorted({route for product in same for route in product.routes})),
            sum(counts[product] for product in same),
        )
        for drug, same in by_drug.items()
    ]


def _brands(products: Counter[Product]) -> list[str]:
    counts: Counter[str] = Counter()
    for product, count in products.items():
        key = without_forms(product_key(_ASIDE.sub(" ", product.name)))
        if product.prescription and _is_brand(key, product):
            counts[_display_name(product.name, key)] += count
    return [name for name, _ in counts.most_common()]


def _is_brand(key: str, product: Product) -> bool:
    """Whether a name begins with a word that is no ingredient, salt or form, and is not just initials."""
    words = key.split()
    if not words or form_length(words, 0) or max(map(len, words)) < (5 if len(words) > 1 else 4):
        return False
    generic = name_key(" ".join((product.generic, *product.ingredients))).split()
    return words[0] not in generic and words[0] not in word_lists("salts")["salt"]


def _classes(products: Iterable[Product]) -> list[str]:
    return sorted({name for product in products for name in product.classes})


def _display_name(name: str, key: str) -> str:
    """The part of a name that a key covers, in mixed case: "Adderall XR" from "ADDERALL XR 10"."""
    words = _ASIDE.sub(" ", name).split()
    ends = (end for end in range(1, len(words)) if product_key(" ".join(words[:end])) == key)
    shown = " ".join(words[: next(ends, len(words))])
    if product_key(shown) != key:
        shown = key.upper()
    if not (shown.isupper() or shown.islower()):
        return shown
    return re.sub(r"[^\W\d_]+(?:'\w)?", _capitalised, shown)


def _capitalised(word: re.Match[str]) -> str:
    initials = len(word[0]) <= 2 or word[0].lower() in word_lists("forms")["release"] | {"hct"}
    return word[0].upper() if initials else word[0].capitalize()


def _path(home: Path) -> Path:
    return home / "drugs" / "fda.json"
