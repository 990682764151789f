import socket

import pytest

from sketchsql.data.errors import InputError
from sketchsql.interfaces.web.guards import MAX_BODY_BYTES, Access

TOKEN = "a-token-for-the-tests"
ASK = {"question": "how many orders"}


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "localhost:8000"}, 200),
        ({"Host": "[::1]:8000"}, 200),
        ({"Host": "LOCALHOST", "Origin": "http://localhost", "Sec-Fetch-Site": "same-origin"}, 200),
        ({"Host": "other.example"}, 403),
        ({"Host": "localhost.other.example"}, 403),
        ({"Host": "127.0.0.1.other.example"}, 403),
        ({"Host": "localhost:80@other.example"}, 403),
        ({"Host": "192.0.2.1"}, 403),
        ({"Host": ""}, 403),
        ({"Origin": "http://other.example"}, 403),
        ({"Origin": "null"}, 403),
        ({"Host": "localhost:8000", "Origin": "http://localhost:3000"}, 403),
        ({"Sec-Fetch-Site": "cross-site"}, 403),
    ],
)
def test_foreign_hosts_and_origins_are_turned_away(demo, headers, status):
    for response in (
        demo.http.post("/api/ask", json=ASK, headers=headers),
        demo.http.get("/api/schema", headers=headers),
    ):
        assert response.status_code == status
        assert "access-control-allow-origin" not in response.headers


def test_a_link_from_another_site_still_opens_the_page(demo):
    assert demo.http.get("/", headers={"Sec-Fetch-Site": "cross-site"}).status_code == 200


def test_a_plain_form_is_not_taken_for_json(demo):
    body = '{"question": "how many orders"}'
    assert (
        demo.http.post("/api/pairs", content=body, headers={"Content-Type": "text/plain"}).status_code == 400
    )


@pytest.mark.parametrize("path", ["/", "/static/page.js", "/api/schema", "/missing"])
def test_every_reply_has_the_strict_policy(demo, path):
    headers = demo.http.get(path).headers
    assert headers["content-security-policy"].startswith("default-src 'none'")
    assert "unsafe" not in headers["content-security-policy"]
    assert (headers["x-content-type-options"], headers["cache-control"]) == ("nosniff", "no-store")


def test_static_files_come_from_their_folder_alone(demo):
    assert demo.http.get("/static/%2e%2e/app.py").status_code == 404


@pytest.mark.parametrize("wrap", [bytes, lambda body: iter([body])], ids=["sized", "chunked"])
def test_a_large_body_is_refused(demo, wrap):
    body = wrap(b" " * (MAX_BODY_BYTES + 1))
    response = demo.http.post("/api/ask", content=body, headers={"Content-Type": "application/json"})
    assert response.status_code == 413
    assert "65,536 bytes" in response.json()["error"]


def test_every_route_needs_the_token(serve):
    http = serve(token=TOKEN).http
    paths = http.get("/openapi.json").json()["paths"] | {"/api/view": ["post"], "/api/preview": ["post"]}
    for path, methods in paths.items():
        for method in methods:
            assert http.request(method, path, json=ASK).status_code == 401
    for given, status in [
        (f"Bearer {TOKEN}", 200),
        (f"Bearer {TOKEN}x", 401),
        (TOKEN, 401),
        (b"Bearer \xe9", 401),
    ]:
        assert http.post("/api/ask", json=ASK, headers={"Authorization": given}).status_code == status
    assert TOKEN not in http.get("/").text


@pytest.mark.parametrize("host", ["127.0.0.1", "::1", "localhost"])
def test_loopback_needs_no_token(host):
    assert Access.for_host(host).accepts("")


@pytest.mark.parametrize(
    ("host", "names"),
    [("0.0.0.0", []), ("::", []), ("", []), ("192.0.2.1", []), ("127.0.0.1", ["a.example"])],
)
def test_anything_else_gets_one(host, names):
    access = Access.for_host(host, names=names)
    assert not access.accepts("")
    assert access.accepts(f"Bearer {access.token}")
    assert access.token != Access.for_host(host, names=names).token


def test_a_public_server_answers_to_addresses_and_its_own_names():
    access = Access.for_host("0.0.0.0", TOKEN, ["Data.Example"])
    assert all(map(access.answers_to, ["192.0.2.1:8000", "data.example", socket.gethostname().lower()]))
    assert not access.answers_to("other.example")


@pytest.mark.parametrize("token", ["", "short", "long enough but with spaces"])
def test_a_weak_token_is_refused(token):
    with pytest.raises(InputError, match="16 characters"):
        Access.for_host("0.0.0.0", token)
