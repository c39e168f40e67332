"""The relation method that the settings ask for. The kernel's parts are imported only when it is chosen."""

from app.core.digest import digest
from app.core.settings import Settings
from app.reading.relations import AsRead, Relation
from app.reading.relations.cooccurrence import Cooccurrence
from app.reading.vocabulary import Vocabulary


def load_relation(settings: Settings, vocabulary: Vocabulary) -> Relation:
    if settings.relation != "kernel":
        return AsRead() if settings.relation == "reader" else Cooccurrence()
    from app.discovery.faers_terms import load_faers
    from app.models.kernel import load_classifier, load_path_finder
    from app.reading.relations.filtering import SemanticFilter
    from app.reading.relations.liu_chen import LiuChen

    semantic_filter = SemanticFilter(load_faers(settings.home), vocabulary)
    return LiuChen(load_path_finder(), load_classifier(), semantic_filter)


def relation_version(settings: Settings) -> str:
    if settings.relation != "kernel":
        return settings.relation
    from app.discovery.faers_terms import terms_file
    from app.models.kernel import kernel_version

    file = terms_file(settings.home)
    return f"kernel-{digest(kernel_version(), file.exists() and file.read_bytes())}"
