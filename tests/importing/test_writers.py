"""When one name is one writer."""

from contextlib import nullcontext

import pytest

from labelgap.core.settings import load_settings
from labelgap_dictionaries.name_tables import given_names
from tests.earlier_home import earlier_release
from tests.product import REVIEWS, import_rows, labelgap

FIRST_NAME = min(given_names()).title()
ONE_SITE = ["https://a.invalid/1", "https://www.a.invalid/2", "https://a.invalid/3"]
THREE_SITES = [f"https://{site}.invalid/1" for site in "abc"]


def signed(name, urls, column="url"):
    return [{"text": text, "author": name, column: url} for text, url in zip(REVIEWS, urls, strict=False)]


@pytest.mark.parametrize("release", [nullcontext, earlier_release])
@pytest.mark.parametrize(
    ("name", "urls", "expected"),
    [
        (FIRST_NAME, THREE_SITES, 3),
        ("nightowl17", THREE_SITES, 3),
        (FIRST_NAME, ONE_SITE, 3),
        ("Anonymous user", [""] * 3, 3),
        ("[Deleted_User]", ONE_SITE, 3),
        ("nightowl17", ONE_SITE, 1),
        (f"{FIRST_NAME} Quibble", [""] * 3, 1),
    ],
)
def test_reviews_under_one_name(release, name, urls, expected, tmp_path, reports):
    with release():
        import_rows(tmp_path, signed(name, urls))
    assert reports() == expected


@pytest.mark.parametrize(("name", "expected"), [(FIRST_NAME, 1), ("Guest user", 3)])
def test_a_forum_member_is_one_writer_even_under_a_first_name(name, expected, load, reports):
    rows = (f"{name},{url},{text}" for url, text in zip(ONE_SITE, REVIEWS, strict=False))
    load("author,url,text", *rows, options=("--kind", "post", "--drug", "Lipitor"))
    assert reports() == expected


def test_without_addresses_a_site_column_parts_writers(tmp_path, reports):
    import_rows(tmp_path, signed("nightowl17", ["One", "one", "Other"], "site"))
    assert reports() == 2


@pytest.mark.parametrize("release", [nullcontext, earlier_release])
def test_collections_part_writers_and_forgetting_reaches_them_all(release, load, reports):
    with release():
        for number, collection in enumerate(["clinic", "clinic", "survey"]):
            row = f"{number},Lipitor,nightowl17,{REVIEWS[number]}"
            load("id,drug,author,text", row, options=("--collection", collection))
    assert reports() == 2
    assert labelgap("forget", "author", "NightOwl17", "--json").json["documents"] == 3


@pytest.mark.parametrize("request_", [("author", "nobody17"), ("site", "elsewhere.invalid")])
def test_a_request_that_matches_nothing_blocks_but_is_no_erasure(request_, tmp_path):
    import_rows(tmp_path, signed("nightowl17", ONE_SITE))
    done = labelgap("forget", *request_)
    assert (done.code, done.out, "nothing was erased" in done.err) == (2, "", True)
    assert import_rows(tmp_path, signed("nobody17", ["https://elsewhere.invalid"]))["blocked"] == 1


def test_a_mistyped_home_forgets_nobody_and_is_not_made():
    assert "holds no database" in labelgap("forget", "author", "nightowl17").err
    assert not load_settings().home.exists()


def test_a_lost_key_is_named_and_never_replaced(tmp_path, reports):
    import_rows(tmp_path, signed("nightowl17", ONE_SITE))
    key = load_settings().home / "author.key"
    key.rename(tmp_path / "kept")
    for command in (
        ("forget", "author", "nightowl17"),
        ("import", "documents", tmp_path / "rows.csv"),
        ("find", "Lipitor", "--url", "http://127.0.0.1:9/"),
    ):
        done = labelgap(*command)
        assert (done.code, "author.key is missing" in done.err, key.exists()) == (1, True, False)
    assert reports() == 1
    (tmp_path / "kept").rename(key)
    assert labelgap("forget", "author", "nightowl17", "--json").json["documents"] == 3
