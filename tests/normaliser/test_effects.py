import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from labelgap.core.mention import Effect


def cases(table):
    return pytest.mark.parametrize(("wording", "expected"), table.items())


@cases(
    {
        "Myalgia": "muscle-pain",
        "blood cholesterol increased": "high-cholesterol",
        "really terrible headaches every day": "headache",
        "Chronic Trouble Sleeping": "insomnia",
        "my left knee hurts": "knee-pain",
        "gained about 20lbs": "weight-gain",
        "lost 9 pounds in two weeks": "weight-loss",
        "sweating badly at night": "night-sweats",
        "treatment to prevent gout": "gout",
        "nausea when I smell coffee": "nausea",
        "fatigue due to multiple sclerosis": "fatigue",
        "felt like a zombie": "zombie-feeling",
        "the munchies": "increased-appetite",
    }
)
def test_order_grammar_and_details_do_not_change_the_effect(ids, wording, expected):
    assert ids(wording) == expected


@cases(
    {
        "pain in my legs and arms": "leg-pain arm-pain",
        "nausea/vomiting": "nausea vomiting",
        "muscle and joint pain": "muscle-pain joint-pain",
        "headache, neck & back pain": "headache neck-pain back-pain",
        "pain and stiffness in my joints": "joint-pain joint-stiffness",
        "muscle pain and weakness": "muscle-pain muscle-weakness",
        "fatigue and sore muscles": "fatigue muscle-pain",
        "dry, itchy eyes": "dry-eyes itchy-eyes",
        "loss of taste and smell": "loss-of-taste loss-of-smell",
        "increased or decreased appetite": "increased-appetite decreased-appetite",
        "nausea, especially in the morning": "nausea",
        "pins and needles": "tingling",
        "pins and needles in my feet": "tingling",
        "drug reaction with eosinophilia and systemic symptoms": "dress-syndrome",
    }
)
def test_a_list_gives_each_member_but_a_name_stays_whole(ids, wording, expected):
    assert ids(wording) == expected


@cases(
    {
        "constipatoin": "constipation",
        "blury vission": "blurred-vision",
        "jointpain": "joint-pain",
        "hypotention": "low-blood-pressure",
        "hypertention": "high-blood-pressure",
    }
)
def test_misspellings_are_repaired(ids, wording, expected):
    assert ids(wording) == expected


def test_a_real_word_is_not_repaired_into_an_effect(ids):
    assert "feeling-cold" not in ids("calmness")


@cases(
    {
        "clumps of hair in the shower drain": "hair-loss",
        "could not get a wink of sleep": "insomnia",
        "room would not stop spinning": "vertigo",
        "blood pressure went way up": "high-blood-pressure",
        "blood pressure went way down": "low-blood-pressure",
    }
)
def test_the_encoder_maps_wordings_that_the_dictionary_lacks(ids, vocabulary, wording, expected):
    assert vocabulary.matcher.get(wording) is None
    assert ids(wording) == expected


@pytest.mark.parametrize(
    "quantity", ["weight", "appetite", "libido", "potassium", "heart rate", "blood sugar"]
)
def test_opposite_directions_never_meet(ids, quantity):
    ups = {ids(f"{quantity} {change}") for change in ("shot up", "kept going up", "is way too high")}
    downs = {ids(f"{quantity} {change}") for change in ("dropped a lot", "kept going down", "is way too low")}
    assert ups.isdisjoint(downs)


@pytest.mark.parametrize(
    "wording",
    [
        "side effects",
        "really nasty side effects",
        "felt awful",
        "ER visit",
        "my legs",
        "an increase in",
        "",
        "?!",
    ],
)
def test_some_spans_name_no_effect(ids, wording):
    assert ids(wording) == ""


@pytest.mark.parametrize(
    "wording",
    [
        "shock",
        "shocks",
        "in shock",
        "little shocks",
        "shock feeling",
        "shocks through my fingertips",
        "fits",
        "a coma",
        "comatose",
        "paralyzed",
        "almost had a seizure",
        "like having a seizure",
        "afraid of a heart attack",
    ],
)
def test_ambiguous_words_and_likenesses_are_never_serious(normaliser, wording):
    [effects] = normaliser.effects([wording])
    assert effects
    assert not any(effect.serious for effect in effects)


@pytest.mark.parametrize("wording", ["almost a stroke", "like a stroke"])
def test_a_likeness_goes_to_its_own_concept_when_the_dictionary_has_one(normaliser, wording):
    assert [effect.id for effect in normaliser.effects([wording])[0]] == ["stroke-like-episode"]


def test_shock_takes_its_sense_from_its_form_and_its_speaker(ids):
    assert ids("shocks") == ids("constant shocks") == ids("shock sensations") == "brain-zaps"
    assert ids("shock") == "words:shock"
    assert ids("shock", clinical=True) == ids("circulatory shock") == "shock"


def test_a_quantity_without_a_direction_is_not_given_one(ids):
    assert [ids("my weight"), ids("blood pressure")] == ["weight-change", "blood-pressure-change"]


def test_a_span_near_nothing_keeps_its_words(normaliser):
    assert normaliser.effects(["Really bad Quorple Flurb!"]) == [
        (Effect("words:quorpl flurb", "quorple flurb"),)
    ]


def test_like_unknown_effects_go_to_the_commonest_in_any_order(normaliser):
    names = ["purple elbows", "elbows purple", "elbows purple", "urge to whistle"]
    rare, common, _, other = effects = [Effect(f"words:{name}", name) for name in names]
    expected = {rare: common, common: common, other: other}
    assert normaliser.group(effects) == normaliser.group(effects[::-1]) == expected


def test_unknown_opposites_are_not_grouped(normaliser):
    effects = [
        Effect(f"words:{name}", name)
        for name in ("serum quorple level increased", "serum quorple level decreased")
    ]
    assert normaliser.group(effects) == {effect: effect for effect in effects}


PIECES = st.sampled_from(
    ["and", ",", "/", "pain", "legs", "in", "when", "like", "very", "shock", "\ud800", "20lbs"]
)


@settings(max_examples=150, deadline=None, database=None)
@given(st.lists(PIECES | st.text(max_size=8), max_size=8).map(" ".join))
def test_any_text_gives_named_effects_or_none(normaliser, wording):
    [effects] = normaliser.effects([wording])
    assert all(effect.name and effect.id != "words:" for effect in effects)


def test_a_passage_is_read_only_at_its_start(ids):
    assert ids("nausea, " * 50_000 + "headache") == "nausea"


@pytest.mark.parametrize("wording", ["bone density", "hypertrophy", "xqz", "gdp"])
def test_a_fragment_or_an_unknown_abbreviation_is_not_guessed_at(ids, wording):
    assert ids(wording).startswith("words:")


@cases({"sleeping 14 hours": "sleep-starts", "weight all the time": "obesity", "bones": "osteoarthritis"})
def test_a_wording_is_not_found_by_one_word_that_means_much_else(ids, wording, expected):
    assert ids(wording) != expected


@pytest.mark.parametrize(
    ("wording", "vague", "everyday"),
    [
        ("pain", True, False),
        ("rash", False, False),
        ("explode", True, True),
        ("green teeth marks", False, True),
        ("surfed web", False, True),
        ("glimmerfoot", False, False),
    ],
)
def test_unknown_words_are_told_from_fragments(normaliser, wording, vague, everyday):
    [(effect,)] = normaliser.effects([wording])
    assert (normaliser.is_vague(effect), normaliser.is_everyday(effect)) == (vague, everyday)


@pytest.mark.parametrize(
    ("wording", "guessed"),
    [
        ("bad blury vission", False),
        ("weird tingling down to my toes", False),
        ("room would not stop spinning", True),
    ],
)
def test_the_encoders_guesses_are_told_from_the_dictionarys_words(normaliser, wording, guessed):
    [(effect,)] = normaliser.effects([wording])
    assert normaliser.is_guessed(wording, effect) is guessed
