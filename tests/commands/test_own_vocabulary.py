from tests.product import by_effect, find, import_rows, labelgap, stock


def test_meddra_codes_reach_findings_through_any_wording(tmp_path):
    stock(tmp_path)
    assert by_effect(find("--offline"))["hair loss"]["meddra"] is None
    folder = tmp_path / "release" / "MedAscii"
    folder.mkdir(parents=True)
    (folder / "PT.ASC").write_bytes(b"11$Invented sheddin\xe9$$1$$$$$$$$\r\n")
    (folder / "llt.asc").write_bytes(b"12$Alopecia$11$$$$$$$Y$$\r\n")
    assert labelgap("import", "meddra", folder.parent).code == 0
    assert by_effect(find("--offline"))["hair loss"]["meddra"] == {"code": "11", "term": "Invented sheddiné"}


def test_a_folder_without_meddra_is_refused(tmp_path):
    done = labelgap("import", "meddra", tmp_path)
    assert done.code == 2
    assert "pt.asc" in done.err


def test_a_users_dictionary_adds_an_effect_and_a_bad_line_is_named(tmp_path):
    import_rows(tmp_path, ["It gave me terrible purple elbows.", "This drug caused purple elbows."])
    own = tmp_path / "home" / "effects" / "skin.txt"
    own.parent.mkdir()
    own.write_text("violet-elbow | violet elbow | serious | | | | purple elbows\n")
    finding = by_effect(find("--offline"))["violet elbow"]
    assert (finding["effect_id"], finding["system"], finding["serious"]) == ("violet-elbow", "skin", True)
    own.write_text("violet-elbow | violet elbow\n")
    done = labelgap("find", "Lipitor", "--offline")
    assert done.code == 2
    assert "skin.txt, line 1" in done.err
