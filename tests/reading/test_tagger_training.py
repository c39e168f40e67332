from dataclasses import replace

import pytest

from app.core.mention import Role, Text
from app.models.tagger import load_reader
from app.reading.drug_names import DrugFinder
from dictionaries.concepts import load_concepts
from dictionaries.tables import DictionaryError
from training.tagger.variation import Variation
from training.tagger.written import parse, written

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
    from app.reading.windows import Cutter
    from training.tagger import batches, export, fitting, network

    torch.manual_seed(0)
    example = replace(parse([*ROW[:3], ROW[3].partition(" I hear")[0]], str.lower), condition=None)
    batch = batches.Batch.of([batches.lay_out(example, Cutter(PIECES))])
    teacher = network.Tagger(torch.randn(len(PIECES), network.WIDTH), [network.Layer(4, 128)])
    fitting.fine_tune(teacher, iter([batch] * 40), 40)
    student = fitting.distil(teacher, iter([batch] * 34), 34, heads=2, neurons=64)
    export.save(student, PIECES, tmp_path)
    reading = load_reader(DrugFinder({}), tmp_path).read([Text(example.text, "alpha")])[0]
    assert (student.layers[0].heads, student.layers[0].widen.out_features) == (2, 64)
    assert [(m.start, m.role, m.drug) for m in reading.mentions] == [
        (e.start, *e.roles, *e.drugs) for e in example.effects
    ]
