"""Homes with something to learn. A rule labels each review, and the tests' reviewer agrees or doesn't."""

from itertools import product

from labelgap.core.document import Document, Kind
from labelgap.core.label import Label, Section, SectionKind
from labelgap.core.settings import load_settings
from labelgap.run.workspace import Workspace
from labelgap.store.decisions import NewDecision, ReviewContext, Subject
from labelgap.store.documents import IMPORTED
from labelgap_training.cli import main
from tests.product import labelgap

OPEN, FROZEN = "lisinopril", "losartan"
HARMS = [
    f"{opening} {effect}."
    for opening, effect in product(
        ("It gave me", "This drug caused", "The side effects were bad, above all"),
        ("a cough", "dizziness", "diarrhea", "a rash", "headaches"),
    )
]
BENEFITS = [
    f"{opening} hypertension{ending}"
    for opening, ending in product(
        ("I take it for", "It controls my", "It works well for my"),
        (".", " and am pleased.", ". Good price.", " at a low dose.", ", year after year."),
    )
]


def train(*arguments):
    return labelgap(*arguments, main=main)


def night(*options):
    """The report of an offline night."""
    [report] = train("nightly", "--offline", "--json", *options).lines
    return report


class Home:
    def __init__(self):
        self.workspace = Workspace(load_settings())
        self.store, self.path = self.workspace.store, self.workspace.settings.home

    def label(self, drug=OPEN):
        sections = (
            Section(SectionKind.INDICATIONS, "Indications", "For the treatment of hypertension."),
            Section(
                SectionKind.ADVERSE_REACTIONS, "Reactions", "Cough, dizziness, diarrhea, rash, headache."
            ),
        )
        self.store.labels.add(drug, Label(f"{drug} tablets", sections, (drug,)), IMPORTED)

    def add(self, text, drug=OPEN, origin=IMPORTED):
        document = Document(f"hash:{drug}:{text}", Kind.REVIEW, text, product=drug)
        self.store.documents.add([document], origin)
        return document.key

    def decide(self, subject, choice, drug=OPEN, **about):
        new = NewDecision(
            user="test", drug=drug, subject=subject, choice=choice, seen=ReviewContext("", {}, ()), **about
        )
        return self.store.decisions.add(new)

    def judge(self, text, relevant, drug=OPEN, origin=IMPORTED):
        choice = "relevant" if relevant else "not relevant"
        return self.decide(Subject.PAGE, choice, drug, document=self.add(text, drug, origin))

    def judge_passage(self, text, words, choice, drug=OPEN, effect_id="some-effect", **target):
        start = text.index(words)
        place = {"document": self.add(text, drug), "start": start, "end": start + len(words)}
        return self.decide(Subject.PASSAGE, choice, drug, effect_id=effect_id, **place, **target)

    def review(self, drug=OPEN, *, flipped=False, each=15):
        for text in (*HARMS[:each], *BENEFITS[:each]):
            self.judge(text, (text in HARMS) != flipped, drug)

    def serving(self, part="network"):
        return self.workspace.resources().models.name(part)
