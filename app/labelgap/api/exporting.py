"""Make an export. The command, the routes and `labelgap.export` all come through here."""

from dataclasses import dataclass

from labelgap.api.client import Client
from labelgap.core.drug import Drug
from labelgap.core.errors import BadInput, UnknownEffect
from labelgap.core.progress import Progress, silent
from labelgap.drugs.classes import DrugClasses
from labelgap.review.asking.answer import Answer
from labelgap.review.asking.asker import checked_question
from labelgap.review.export.content import export_content
from labelgap.review.export.files import Address, Export, case_file, drug_file, effect_file
from labelgap.review.export.formats import Format
from labelgap.review.export.subject import answer_from_run, subject_of
from labelgap.review.reviewed import Reviewed


@dataclass(frozen=True, slots=True)
class Exporter:
    client: Client
    user: str
    # On the server: it gives a printable page its links to the other formats.
    address: Address | None = None

    def export(
        self,
        drug: str,
        suffix: Format,
        *,
        effect: str | None,
        case: int | str | None,
        listed: bool,
        unreviewed: bool,
        run: str | None,
        offline: bool,
        progress: Progress,
    ) -> Export:
        """Takes the options of `labelgap export`."""
        if effect is not None:
            return self.of_effect(
                drug, effect, suffix, case, whole=listed, run=run, offline=offline, progress=progress
            )
        named = self.client.workspace.resources().catalog.resolve(drug)
        reviewed = self.client.results.latest(named.key, run, named.product)
        if reviewed is None:
            raise BadInput(f'No search for {drug} is stored. Run `labelgap find "{drug}"` first.')
        return self.of_run(reviewed, suffix, listed=listed, unreviewed=unreviewed)

    def of_run(self, reviewed: Reviewed, suffix: Format, *, listed: bool, unreviewed: bool) -> Export:
        self.client.workspace.store.runs.keep(reviewed.report.run)
        content = export_content(reviewed, self.client.results, self.user, listed=listed)
        return drug_file(content, suffix, unreviewed=unreviewed or listed, address=self.address)

    def of_effect(
        self,
        drug: str,
        effect: str,
        suffix: Format,
        case: int | str | None,
        *,
        whole: bool,
        run: str | None,
        offline: bool,
        progress: Progress = silent,
    ) -> Export:
        """Asks the question as `labelgap ask` does, so it needs no earlier search."""
        if run:
            raise BadInput(
                "An effect is written up from all that is stored, not from one run. Leave out the run."
            )
        if not effect.strip():
            raise BadInput("The effect is empty. Name one, such as hair loss.")
        subject = subject_of(*self._answer(drug, effect, offline, progress), self.client.results, self.user)
        if case is None:
            return effect_file(subject, suffix, whole=whole, address=self.address)
        return case_file(subject, case, suffix, self.address)

    def _answer(self, drug: str, effect: str, offline: bool, progress: Progress) -> tuple[Drug, Answer]:
        resources = self.client.workspace.resources()
        # Refused before any search, which would take long for a class.
        if not resources.catalog.knows(drug) and DrugClasses(resources.catalog).lookup(drug):
            raise _several(drug)
        try:
            answer = self.client.asker.ask(
                checked_question(drugs=[drug], effect=effect, offline=offline), progress
            )
        except UnknownEffect:
            named = resources.catalog.resolve(drug)
            reviewed = self.client.results.latest(named.key, None, named.product)
            if stored := reviewed and answer_from_run(reviewed, effect):
                return named, stored
            raise
        if len(answer.drugs) != 1 or answer.unrecognised:
            raise _several(drug)
        return self.client.workspace.resources().catalog.resolve(answer.drugs[0].drug), answer


def _several(drug: str) -> BadInput:
    return BadInput(f"An assessment is of one drug, and {drug[:80]!r} names several. Export each by itself.")
