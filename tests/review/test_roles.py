"""Every route in the table, including those that the schema leaves out."""

import re
from typing import get_args

from labelgap.admin import accounts
from labelgap.core.user import Access
from labelgap.web.access import Reviewer, Viewer
from labelgap.web.server import ROUTERS
from tests.product import serving

OPEN = {"/health", "/ready", "/sign-in", "/sign-out"}
ROUTES = [route for router in ROUTERS for route in router.routes if route.path not in OPEN]


def dependencies(dependant):
    for each in dependant.dependencies:
        yield each.call
        yield from dependencies(each)


def bearer(stage, role):
    accounts.add_user(stage.store.accounts, role.value, role, "a long enough password")
    _, token = accounts.issue_token(stage.store.accounts, role.value, "test", None)
    return {"Authorization": f"Bearer {token}"}


def test_every_route_names_the_role_that_it_needs():
    assert len(ROUTES) > 40
    for route in ROUTES:
        role = Viewer if route.methods == {"GET"} else Reviewer
        assert get_args(role)[1].dependency in dependencies(route.dependant), route.path


def test_a_stranger_gets_nothing_and_a_reader_writes_nothing(stage):
    reader = bearer(stage, Access.READER)
    with serving() as client:
        for route in ROUTES:
            path, (method,) = re.sub(r"\{.*?\}", "Lipitor", route.path), route.methods
            assert client.request(method, path).status_code == 401, path
            if method != "GET":
                assert client.request(method, path, headers=reader).status_code == 403, path


def test_a_reader_sees_who_decided_and_no_way_to_decide(stage):
    reader, reviewer = bearer(stage, Access.READER), bearer(stage, Access.REVIEWER)
    asked = {"subject": "finding", "effect_id": "acne", "choice": "monitor"}
    with serving() as client:
        assert (
            client.post("/api/drugs/Lipitor/decisions", json=asked, headers=reviewer).json()["user"]
            == "reviewer"
        )
        for path in ("", "/findings/acne", "/passages", "/history"):
            shown = client.get(f"/drugs/Lipitor{path}", headers=reader)
            assert shown.status_code == 200 and not re.search("data-decide|data-undo|/again", shown.text)
        assert "Acne: monitor" in shown.text
        assert client.get("/drugs?drug=lipitor", headers=reader).headers["location"] == "/drugs/Lipitor"
