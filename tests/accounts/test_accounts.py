"""Accounts, sessions and tokens, through the command and a real server."""

import io
import re
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from unittest.mock import patch

import pytest
from argon2 import PasswordHasher

from labelgap.admin import accounts
from labelgap.core.errors import BadInput
from labelgap.core.settings import load_settings
from labelgap.run.workspace import Workspace
from labelgap.store.database.connection import open_database
from labelgap.web.server import create_app
from tests.product import find, import_rows, labelgap, serving, stock

PASSWORD = "correct horse battery"
PAGE = {"Accept": "text/html"}


@pytest.fixture(autouse=True)
def cheap_hashes(monkeypatch):
    monkeypatch.setattr(accounts, "PasswordHasher", partial(PasswordHasher, 1, 8, 1))


def with_password(*args, password=PASSWORD):
    with patch.object(sys, "stdin", io.StringIO(f"{password}\n")):
        return labelgap("user", *args)


def add(name, role="reviewer"):
    assert with_password("add", name, "--role", role).code == 0


def bearer(name):
    return {"Authorization": f"Bearer {labelgap('user', 'token', 'add', name, '--json').json['token']}"}


def sign_in(client, name, password=PASSWORD, headers=None, **more):
    return client.post("/sign-in", data={"name": name, "password": password, **more}, headers=headers)


def age_by(seconds, table, column):
    with open_database(load_settings()).writing() as connection:
        connection.exec_driver_sql(f"UPDATE {table} SET {column} = {column} - {seconds}")


def every_route():
    """All of the API, and some of what its schema leaves out."""
    paths = create_app(Workspace(load_settings())).openapi()["paths"]
    found = {(method.upper(), path) for path, methods in paths.items() for method in methods}
    found |= {("GET", "/"), ("GET", "/inbox"), ("GET", "/openapi.json"), ("POST", "/inbox/seen")}
    found |= {("GET", "/drugs/Lipitor/dossier"), ("GET", "/no/such/page"), ("PUT", "/no/such/page")}
    return sorted(
        (method, re.sub(r"\{.*?\}", "1", path)) for method, path in found if path not in ("/health", "/ready")
    )


def test_without_accounts_the_local_user_reviews():
    with serving() as client:
        me = client.get("/api/me").json()
        assert (me["role"], me["local"]) == ("reviewer", True)
        assert client.get("/sign-in").headers["location"] == "/"


@pytest.mark.usefixtures("database")
def test_accounts_are_added_listed_changed_and_removed():
    add("Pharmacy")
    add("ward-7", "reader")
    assert labelgap("user", "role", "PHARMACY", "reader").code == 0
    assert labelgap("user", "remove", "ward-7").code == 0
    assert labelgap("user", "list", "--json").json == [{"name": "pharmacy", "role": "reader"}]


@pytest.mark.parametrize(
    ("args", "password", "said"),
    [
        (("add", "pharmacy"), PASSWORD, "already an account"),
        (("add", "two words"), PASSWORD, "cannot be a name"),
        (("add", "bad\udcff"), PASSWORD, "cannot be a name"),
        (("add", "ward"), "short", "12 to 1,000 characters"),
        (("password", "ward"), PASSWORD, "no account called 'ward'"),
        (("remove", "ward"), "", "no account called 'ward'"),
        (("token", "add", "ward"), "", "no account called 'ward'"),
        (("token", "revoke", "7"), "", "no token 7"),
    ],
)
def test_bad_input_changes_nothing(args, password, said):
    add("pharmacy")
    done = with_password(*args, password=password)
    assert done.code == 2
    assert said in done.err
    assert len(labelgap("user", "list", "--json").json) == 1


def test_a_stranger_gets_nothing_and_a_reader_writes_nothing():
    add("ward", "reader")
    reader = bearer("ward")
    with serving() as client:
        routes = every_route()
        assert {client.request(*route).status_code for route in routes} == {401}
        writes = [route for route in routes if route[0] != "GET"]
        assert {client.request(*route, headers=reader).status_code for route in writes} == {403}
        assert client.get("/health").status_code == client.get("/static/css/base.css").status_code == 200


def test_a_reader_sees_stored_results_and_starts_no_run(tmp_path):
    stock(tmp_path)
    add("ward", "reader")
    address = "/api/drugs/Lipitor/unrecognized?offline=true"
    with serving() as client:
        client.headers.update(bearer("ward"))
        assert client.get(address).status_code == 403
        assert client.get("/drugs/Lipitor/export.csv").status_code == 404
        run = find("--offline")["run"]
        assert client.get(address).json()["run"] == run
        assert client.get("/drugs/Lipitor/export.csv").status_code == 200
        import_rows(tmp_path, ["It gave me a rash."])
        stale = client.get(address).json()
        assert stale["run"] == run
        assert "out of date" in stale["notes"][0]


def test_signing_in_leads_back_to_the_page_and_signing_out_ends_the_session():
    add("pharmacy")
    with serving() as client:
        form = client.get("/inbox?seen=true", headers=PAGE, follow_redirects=True)
        assert 'name="target" value="/inbox?seen=true"' in form.text
        reply = sign_in(client, " Pharmacy", target="/inbox?seen=true")
        assert reply.headers["location"] == "/inbox?seen=true"
        assert {"httponly", "samesite=lax"} <= set(reply.headers["set-cookie"].lower().split("; "))
        assert client.get("/sign-out").status_code == 200
        assert client.get("/api/me").json()["name"] == "pharmacy"
        kept = dict(client.cookies)
        client.post("/sign-out")
        assert not client.cookies
        client.cookies.update(kept)
        assert client.get("/api/me").status_code == 401


def test_the_cookie_is_secure_behind_a_proxy_with_https():
    add("pharmacy")
    with serving() as client:
        reply = sign_in(client, "pharmacy", headers={"X-Forwarded-Proto": "https"})
        assert "Secure" in reply.headers["set-cookie"]


def test_signing_in_never_leads_to_another_site():
    add("pharmacy")
    targets = [
        "https://example.org",
        "//example.org",
        "/\\example.org",
        "/\t/example.org",
        "javascript:1",
        "/\n",
    ]
    with serving() as client:
        for target in targets:
            assert sign_in(client, "pharmacy", target=target).headers["location"] == "/"
            assert client.get("/sign-in", params={"next": target}).headers["location"] == "/"


def test_another_site_cannot_sign_a_visitor_in():
    add("pharmacy")
    with serving() as client:
        assert sign_in(client, "pharmacy", headers={"Sec-Fetch-Site": "cross-site"}).status_code == 403


def test_a_stranger_cannot_send_much_through_the_sign_in_form():
    add("pharmacy")
    with serving() as client:
        assert sign_in(client, "pharmacy", "x" * 40_000).status_code == 413
        assert client.post("/sign-in", content=iter([b"name=x"])).status_code == 413


def test_no_secret_is_stored():
    add("pharmacy")
    token = bearer("pharmacy")["Authorization"].split()[1]
    with serving() as client:
        session = sign_in(client, "pharmacy").cookies["labelgap_session"]
        sign_in(client, "typed into the wrong box")
        stored = b"".join(path.read_bytes() for path in load_settings().home.glob("labelgap.db*"))
    assert b"$argon2id$" in stored
    assert not [secret for secret in (PASSWORD, token, session, "wrong box") if secret.encode() in stored]
    assert token not in labelgap("user", "token", "list").out


@pytest.mark.usefixtures("database")
def test_a_token_follows_its_account_until_it_is_revoked():
    add("pharmacy")
    first, second = bearer("pharmacy"), bearer("pharmacy")
    with serving() as client:
        labelgap("user", "role", "pharmacy", "reader")
        assert client.get("/api/me", headers=first).json()["role"] == "reader"
        labelgap("user", "token", "revoke", 1)
        assert [client.get("/api/me", headers=h).status_code for h in (first, second)] == [401, 200]
        labelgap("user", "remove", "pharmacy")
        add("pharmacy")
        assert client.get("/api/me", headers=second).status_code == 401


@pytest.mark.usefixtures("database")
def test_sessions_and_dated_tokens_expire():
    add("pharmacy")
    dated = labelgap("user", "token", "add", "pharmacy", "--days", 1).out.strip()
    lasting = bearer("pharmacy")
    with serving() as client:
        sign_in(client, "pharmacy")
        age_by(accounts.SESSION_SECONDS, "credential", "expires")
        asked = ({}, {"Authorization": f"Bearer {dated}"}, lasting)
        assert [client.get("/api/me", headers=h).status_code for h in asked] == [401, 401, 200]


@pytest.mark.usefixtures("database")
def test_a_new_password_ends_sessions_and_lifts_the_block():
    add("pharmacy")
    with serving() as client:
        sign_in(client, "pharmacy")
        for _ in range(accounts.FAILURES_PER_NAME):
            sign_in(client, "pharmacy", "a guess")
        with_password("password", "pharmacy", password="another long password")
        assert client.get("/api/me").status_code == 401
        assert sign_in(client, "pharmacy").status_code == 401
        assert sign_in(client, "pharmacy", "another long password").status_code == 303


def test_failures_block_a_name_across_a_restart_whether_or_not_it_exists():
    add("known")
    with serving() as client:
        replies = {
            name: [sign_in(client, name, "a guess") for _ in range(accounts.FAILURES_PER_NAME + 1)]
            for name in ("known", "other")
        }
    for known, other in zip(*replies.values(), strict=True):
        assert (known.status_code, known.text.replace("known", "other")) == (
            other.status_code,
            other.text.replace("known", "other"),
        )
    assert [reply.status_code for reply in replies["known"]] == [401] * 5 + [429]
    with serving() as client:
        assert sign_in(client, "known").status_code == 429
        age_by(accounts.FAILURE_SECONDS, "attempt", "created")
        assert sign_in(client, "known").status_code == 303


@pytest.mark.usefixtures("database")
def test_guesses_at_the_same_moment_share_one_limit():
    add("pharmacy")
    with serving() as client, ThreadPoolExecutor(12) as threads:
        statuses = list(
            threads.map(lambda n: sign_in(client, "pharmacy", f"guess {n}").status_code, range(12))
        )
    assert statuses.count(401) == accounts.FAILURES_PER_NAME


def test_one_address_cannot_try_many_names_even_between_good_sign_ins(monkeypatch):
    monkeypatch.setattr(accounts, "FAILURES_PER_ADDRESS", 3)
    add("pharmacy")
    with serving() as client:
        names = ("a", "b", "pharmacy", "c", "d")
        assert [sign_in(client, name).status_code for name in names] == [401, 401, 303, 401, 429]


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "", "192.0.2.7"])
def test_another_address_needs_an_account(host):
    with pytest.raises(BadInput, match="labelgap user add"):
        create_app(Workspace(load_settings()), host)
    add("pharmacy")
    create_app(Workspace(load_settings()), host)


def test_allowed_hosts_need_an_account_and_are_the_only_other_names(monkeypatch):
    monkeypatch.setenv("LABELGAP_ALLOWED_HOSTS", "Labelgap.example.org:8443, [2001:db8::7]")
    assert labelgap("serve").code == 2
    add("pharmacy")
    hosts = {
        "labelgap.example.org": 200,
        "[2001:db8::7]:8000": 200,
        "localhost": 200,
        "example.org": 400,
        "labelgap.example.org.example.net": 400,
        "example.net@localhost": 400,
    }
    with serving() as client:
        assert {host: client.get("/health", headers={"Host": host}).status_code for host in hosts} == hosts


@pytest.mark.parametrize("entry", ["*", "https://example.org/", "[::1"])
def test_allowed_hosts_are_whole_names(monkeypatch, entry):
    monkeypatch.setenv("LABELGAP_ALLOWED_HOSTS", entry)
    done = labelgap("serve")
    assert done.code == 2
    assert repr(entry) in done.err


def test_the_first_account_locks_a_running_server_and_removing_it_does_not_open_it():
    with serving() as client:
        assert client.get("/api/me").status_code == 200
        add("pharmacy")
        assert client.get("/api/me").status_code == 401
        labelgap("user", "remove", "pharmacy")
        assert client.get("/api/me").status_code == 401


def test_a_server_that_started_with_accounts_stays_locked():
    add("pharmacy")
    with serving() as client:
        labelgap("user", "remove", "pharmacy")
        assert client.get("/api/me").status_code == 401


def test_a_proxied_request_is_never_the_local_user():
    with serving() as client:
        for header in ("X-Forwarded-For", "Forwarded", "X-Real-IP", "Via"):
            assert client.get("/api/me", headers={header: "127.0.0.1"}).status_code == 401


def test_with_accounts_not_even_a_reviewer_can_point_the_server_at_an_engine():
    add("pharmacy")
    with serving() as client:
        sign_in(client, "pharmacy")
        assert "Whoever runs this server can turn it on" in client.get("/").text
        asked = {"engine": "searxng", "answer": "http://127.0.0.1:9"}
        assert client.post("/web-search", data=asked).status_code == 403
    assert load_settings().searxng_url is None
