from functools import cache

import pytest

from labelgap.core.settings import load_settings
from labelgap.run.resources import Resources
from labelgap_training.nightly.written import written_texts
from tests.nightly.homes import Home
from tests.resources import shared_resources  # noqa: F401


@pytest.fixture
def home():
    return Home()


@cache
def _plain_texts():
    """The frozen reviews that the shipped models are surest of, and right about."""
    resources = Resources(load_settings())
    reviews = [one for one in written_texts(resources) if one.text.drug]
    read = resources.checked(
        [(text, text.text.drug) for text in resources.annotate([o.text for o in reviews])]
    )
    judged = zip(reviews, resources.relevance.judge([(text, text.text.drug) for text in read]), strict=True)
    ranked = [
        one for one, said in sorted(judged, key=lambda p: -p[1].margin) if said.relevant == bool(one.effects)
    ]
    return [one for answer in (True, False) for one in [o for o in ranked if bool(o.effects) == answer][:5]]


@pytest.fixture
def easy_gate(isolated, monkeypatch):
    """For tests of what follows a promotion, which must not hang on a borderline text. It is quicker, too."""
    texts = _plain_texts()
    for module in ("gate", "endpoint"):
        monkeypatch.setattr(f"labelgap_training.nightly.{module}.written_texts", lambda _: texts)
    monkeypatch.setattr("labelgap_training.nightly.gate.plain_statements", lambda _: texts)
    # On so few passages, one that stirs outweighs the real allowance.
    monkeypatch.setattr("labelgap_training.nightly.gate.ALLOWANCE", 5)
