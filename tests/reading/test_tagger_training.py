from dataclasses import replace

import pytest

from labelgap.core.mention import Role, Text
from labelgap.models.tagger import load_reader
from labelgap.reading.drugs.finder import DrugFinder
from labelgap_dictionaries.concepts import load_concepts
from labelgap_dictionaries.tables import DictionaryError
from labelgap_training.tagger.variation import Variation
from labelgap_training.tagger.written import parse, written

ROW = [
    "patient",
    "Alpha",
    "Migraine",
    r"[Beta](D) gave me a [rash](A:1).\n[Alpha](D) helps my [migraine](I). I hear it causes [gout](A~).",
]
PIECES = [
    "[PAD]",
    "[UNK]",
    "[CLS]",
    "[SEP]",
    "alpha",
    "beta",
    "gave",
    "me",
    "a",
    "rash",
    "helps",
    "my",
    "migraine",
    ".",
]


def test_marks_become_spans_with_roles_and_drugs():
    example = parse(ROW, str.lower)
    assert example.text == "Beta gave me a rash.\nAlpha helps my migraine. I hear it causes gout."
    assert [(example.text[e.start : e.end], *e.roles, *e.drugs, e.hearsay) for e in example.effects] == [
        ("rash", Role.ADVERSE, "beta", False),
        ("migraine", Role.INDICATION, "alpha", False),
        ("gout", Role.ADVERSE, "alpha", True),
    ]


def test_a_link_to_no_drug_is_refused():
    with pytest.raises(DictionaryError, match=r"\[rash\]\(A:2\)"):
        parse(["patient", "", "", "[Beta](D) gave me a [rash](A:2)"], str.lower)


def test_no_written_text_has_a_broken_mark():
    assert [example.text for example in written(str.lower) if "](" in example.text] == []


def test_variation_keeps_each_label_on_whole_words_and_on_its_drug():
    example = parse(ROW, str.lower, topic="headache")
    vary = Variation(
        [example], list(load_concepts().values()), {"Gammax": "gamma", "Deltol": "delta"}, seed=0
    )
    variants = [vary(example) for _ in range(200)]
    assert len({variant.text for variant in variants}) > 100
    for variant in variants:
        assert variant.effects[0].drugs == {variant.names[0].drug}
        padded = f" {variant.text} "
        assert not any(
            (padded[s.start] + padded[s.end + 1]).strip(" .\n") for s in variant.effects + variant.names
        )


def test_a_taught_pruned_and_exported_tagger_reads_its_lesson(tmp_path):
    torch = pytest.importorskip("torch")
    from labelgap.reading.tagger.windows import Cutter
    from labelgap_training.tagger import batches, export, fitting, network

    torch.manual_seed(0)
    example = replace(parse([*ROW[:3], ROW[3].partition(" I hear")[0]], str.lower), condition=None)
    batch = batches.Batch.of([batches.lay_out(example, Cutter(PIECES))])
    vectors = 0.05 * torch.randn(len(PIECES), network.WIDTH)
    teacher = network.Tagger(vectors, [network.Layer(4, 128), network.Layer(4, 128)])
    fitting.fine_tune(teacher, iter([batch] * 40), 40)
    student = fitting.distil(teacher, iter([batch] * 34), 34, fitting.Size(layers=2, heads=6, neurons=192))
    small = fitting.shrink(student, iter([batch] * 60), 60, fitting.Size(layers=1, heads=2, neurons=64))
    export.save(small, PIECES, tmp_path)
    reading = load_reader(DrugFinder({}), tmp_path).read([Text(example.text, "alpha")])[0]
    assert [(layer.heads, layer.widen.out_features) for layer in small.layers] == [(2, 64)]
    assert [(m.start, m.role, m.drug) for m in reading.mentions] == [
        (e.start, *e.roles, *e.drugs) for e in example.effects
    ]


def test_blurring_changes_the_words_and_their_order_but_not_the_context():
    torch = pytest.importorskip("torch")
    from labelgap.reading.tagger.windows import Cutter
    from labelgap_training.tagger import batches, blurring

    torch.manual_seed(0)
    laid = batches.lay_out(parse(ROW, str.lower), Cutter(PIECES))
    batch, blur = batches.Batch.of([laid] * 20), blurring.Blur(PIECES, torch.randn(len(PIECES), 8))
    shuffled, reworded = blur.shuffled(batch), blur.reworded(batch)
    moved = (shuffled.pieces != batch.pieces).nonzero()[:, 0].tolist()
    assert moved
    assert set(moved) <= set(batch.body.tolist())
    assert sorted(shuffled.pieces.tolist()) == sorted(batch.pieces.tolist())
    swapped = batch.pieces[reworded.pieces != batch.pieces].tolist()
    assert 0 < len(swapped) < len(batch.pieces) / 4
    assert all(PIECES[piece].removeprefix("##").isalnum() for piece in swapped)
    assert not shuffled.laid
    assert not reworded.laid
