"""Load the files in `names/`, which help to tell people's names from other words and from placeholders."""

from functools import cache
from itertools import product

from labelgap_dictionaries.drug_tables import name_key, starter_drugs
from labelgap_dictionaries.tables import rows, shipped, values, values_by_kind


@cache
def given_names() -> frozenset[str]:
    return frozenset(values_by_kind(shipped("names", "given.txt"))["given"])


@cache
def never_names() -> frozenset[str]:
    """The words that are never a person's name, in lower case: grammar, forms, medicine and drugs."""
    listed = (word for words in values_by_kind(shipped("names", "never.txt")).values() for word in words)
    # The names of herbs are made of words that are people's names too: "black cohosh", "aloe vera".
    medicines = (drug for drug in starter_drugs() if "supplement" not in drug.classes)
    drugs = (name for drug in medicines for name in (*drug.ingredients, *(b.name for b in drug.brands)))
    return frozenset([*listed, *name_key(" ".join(drugs)).split()])


@cache
def effect_wordings() -> frozenset[str]:
    files = (file for file in shipped("effects").iterdir() if file.name.endswith(".txt"))
    return frozenset(w.lower() for file in files for row in rows(file, 7) for w in (row[1], *values(row[6])))


@cache
def everyday_words() -> frozenset[str]:
    """All the words in which effects are described. Some are surnames too."""
    return frozenset(" ".join(effect_wordings()).replace("-", " ").split())


@cache
def placeholders() -> frozenset[str]:
    """What sites put in place of a name, in lower case: "a patient", "anonymous_user", "[deleted user]"."""
    lists = values_by_kind(shipped("names", "placeholders.txt"))
    pairs = [*product([*lists["adjective"], "a"], lists["noun"]), *product(["user"], lists["adjective"])]
    names = [*lists["adjective"], *lists["noun"], *lists["whole"]]
    names += [gap.join(pair) for pair in pairs for gap in (" ", "_", "-", "")]
    return frozenset(form.format(name) for name in names for form in ("{}", "{}.", "[{}]", "({})", "a {}"))
