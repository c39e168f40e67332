import re

import pytest

from labelgap.core.errors import ModelError
from labelgap.core.mention import Text
from labelgap.models.network import load_network, shipped_network
from labelgap.relevance.passages import WINDOW_WORDS, BestPassage, best_passage

FILLER = "The committee met again on Tuesday to go through the budget for next year. "


def judge(resources, text, drug=None, query=None):
    [annotated] = resources.annotate([Text(text, drug)])
    return resources.relevance.judge([(annotated, query or drug)])[0]


@pytest.mark.parametrize(
    "text",
    [
        "Gave me a rash.",
        "leg cramps",
        "Made me very dizzy",
        "Works great, but I have had a dry mouth since I started it.",
        "Wonderful drug, it saved my life and I recommend it. The only side effect is constipation.",
    ],
)
def test_a_review_with_one_complaint_is_kept(resources, text):
    judgement = judge(resources, text, "lisinopril")
    assert judgement.relevant
    assert judgement.severity != "none"


@pytest.mark.parametrize("text", ["", "...", "No side effects at all.", "Works well.", "Far too expensive."])
def test_a_review_without_a_complaint_is_rejected(resources, text):
    judgement = judge(resources, text, "lisinopril")
    assert (judgement.relevant, judgement.severity) == (False, "none")


def test_a_page_is_relevant_only_to_a_drug_that_it_names(resources):
    page = "Lisinopril can cause side effects. The most common are cough, dizziness and headache."
    assert judge(resources, page, query="lisinopril").relevant
    assert judge(resources, page, query="metformin").reasons == ("never names the drug",)


def test_a_drug_that_the_tables_lack_is_judged_by_its_name(resources):
    page = "Moon tea can cause side effects. The most common are nausea, dizziness and headache."
    assert judge(resources, page, query="moon tea").relevant


def test_a_serious_effect_makes_a_text_severe(resources, marked):
    grave = marked("It caused [liver failure](adverse) and a [stroke](adverse). I was in hospital.", "zorva")
    slight = marked("It caused a slight [headache](adverse).", "zorva")
    judgements = resources.relevance.judge([(grave, "zorva"), (slight, "zorva")])
    assert [judgement.severity for judgement in judgements] == ["severe", "mild"]


def test_reasons_say_what_decided(resources, marked):
    texts = [
        marked("It gave me [hives](adverse).", "zorva"),
        marked("It eased my [pain](indication).", "zorva"),
    ]
    kept, rejected = resources.relevance.judge([(text, "zorva") for text in texts])
    assert "blames an effect on the drug" in kept.reasons
    assert "blames no effect on the drug" in rejected.reasons


def test_no_reason_speaks_against_its_own_judgement(resources):
    texts = [
        "No side effects at all, and my cholesterol is down.",
        "Crestor gave me awful cramps and a rash, so I was switched to this.",
        "I read that it causes hair loss, nausea and headaches. Has anyone had that?",
        "It works well for my pain, but it gave me a dry mouth.",
        "Dizziness, nausea and a cough since I started it.",
        "Far too expensive.",
    ]
    judgements = [judge(resources, text, "lisinopril") for text in texts]
    assert {judgement.relevant for judgement in judgements} == {True, False}
    for judgement in judgements:
        said = "; ".join(judgement.reasons)
        belying = r"\bno\b|denies|works|another drug" if judgement.relevant else "blames an|reports a|lists"
        assert said and not re.search(belying, said), said


def test_a_judgement_does_not_depend_on_the_batch(resources, marked):
    asked = [(marked(f"{FILLER * n}It gave me [hives](adverse).", "zorva"), "zorva") for n in range(5)]
    assert resources.relevance.judge(asked) == [resources.relevance.judge([one])[0] for one in asked]
    assert resources.relevance.judge([]) == []


def test_a_damaged_network_is_a_model_error(tmp_path):
    whole, file = shipped_network().read_bytes(), tmp_path / "network.npz"
    with pytest.raises(ModelError, match="cannot be read"):
        load_network(file)
    for content in (b"", b"not a network", whole[:-100], whole[:100] + bytes(200) + whole[300:]):
        file.write_bytes(content)
        with pytest.raises(ModelError, match="damaged"):
            load_network(file)


def test_the_passage_is_the_heaviest_window_of_whole_sentences(marked):
    light = "[Zorva](drug) may cause [hives](adverse:zorva). "
    heavy = "Side effects of [Zorva](drug) are [nausea](adverse:zorva) and [cough](adverse:zorva). "
    page = marked(f"{light}{FILLER * 20}{heavy}{FILLER * 20}")
    passage = best_passage(page, "zorva")
    text = page.text.text[passage.start : passage.end]
    assert text.startswith("Side effects of Zorva")
    assert text.endswith("next year.")
    assert WINDOW_WORDS <= len(text.split()) < WINDOW_WORDS + len(FILLER.split())
    assert passage.weight == 1 + 2 * 3.25


def test_the_passage_is_about_the_drug_asked(marked):
    first, second = (f"[{name}](drug) caused [hives](adverse:{name}). " for name in ("zorva", "alpha"))
    page = marked(first + FILLER * 20 + second)
    assert page.text.text[best_passage(page, "alpha").start :] == "alpha caused hives. "
    assert best_passage(page, "zorva").start == 0


def test_a_short_text_is_its_own_passage(marked):
    review = marked("I began in May. It gave me [hives](adverse). I quit.", "zorva")
    assert best_passage(review, "zorva") == BestPassage(0, len(review.text.text), 3.25)
    assert best_passage(marked(" \n"), "zorva") == BestPassage(0, 0, 0)
