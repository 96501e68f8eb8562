"""One address to one file, from servers that fail in the usual ways."""

import hashlib
import os
import random
import ssl
import subprocess
import time

import pytest
from hub.fake_hub import Server, content_answer

CONTENT = random.Random(0).randbytes(100_000)
SHA256 = hashlib.sha256(CONTENT).hexdigest()


def serve_content(request):
    return content_answer(request, CONTENT, {})


def cut_short(status, headers, body):
    return status, headers, body[:10_000]


def damaged(status, headers, body):
    return status, headers, body[::-1]


def plain(status, body=b"", **headers):
    return lambda *_: (status, {"Content-Length": len(body), **headers}, body)


@pytest.fixture
def server():
    server = Server(serve_content)
    yield server
    server.stop()


@pytest.fixture
def target(tmp_path):
    return tmp_path / "folder" / "file"


@pytest.fixture
def download(server, run_probe, target):
    def run(*faults, checksum=(SHA256,), url=server.url, status=0, **variables):
        server.faults["GET", "file"] = list(faults)
        result = run_probe("download", f"{url}/file?signature=private", target, *checksum, status=status, **variables)
        assert target.read_bytes() == CONTENT if status == 0 else not target.exists()
        assert "signature=" not in result.stderr
        return result.stderr

    return run


def ranges(server):
    return [request.headers["Range"] for request in server.requests]


def test_busy_server_is_tried_again(download, server):
    assert "status 503" in download(plain(503, b"Busy"), plain(429))
    assert len(server.requests) == 3


@pytest.mark.parametrize(
    ("status", "headers", "pause"),
    [
        (429, {"RateLimit": '"resolvers";r=0;t=1', "Retry-After": "0"}, 2),
        (429, {"ratelimit": '"api";r=7;t=200, "pages" ; t = 0 ; r = 0'}, 1),
        (429, {"RateLimit": '"resolvers";r=7;t=200', "Retry-After": "1"}, 1),
        (429, {"RateLimit": '"resolvers";r=0;t=soon'}, 0.25),
        (429, {"RateLimit": '"resolvers";r=0;t=-5'}, 0.25),
        (503, {"RateLimit": '"resolvers";r=0;t=200'}, 0.25),
    ],
)
def test_waits_as_long_as_the_server_asks(download, status, headers, pause):
    start = time.monotonic()
    assert f"(trying again in {pause} s)" in download(plain(status, **headers))
    assert time.monotonic() - start >= pause


def test_a_whole_window_of_the_hub_is_waited_for(server, target):
    server.faults["GET", "file"] = [plain(429, RateLimit='"resolvers";r=0;t=300')]
    line = ["hub_probe", "download", f"{server.url}/file", target]
    with subprocess.Popen(line, env={"PATH": os.environ["PATH"]}, stderr=subprocess.PIPE, text=True) as probe:
        said = next(line for line in probe.stderr if "429" in line)
        probe.kill()
    assert "(trying again in 301 s)" in said


def test_a_wait_of_hours_is_left_to_the_user(download, server):
    assert "run the command again then" in download(plain(429, RateLimit='"day";r=0;t=7200'), status=2)
    assert len(server.requests) == 1


def test_broken_transfers_resume_for_as_long_as_they_advance(download, server):
    download(*[cut_short] * 6)
    assert ranges(server) == [None] + [f"bytes={count}0000-" for count in range(1, 7)]


def test_later_call_resumes(download, server):
    assert "status 403" in download(cut_short, plain(403, b"Forbidden"), status=2)
    download()
    assert ranges(server) == [None, "bytes=10000-", "bytes=10000-"]


def test_without_checksum_a_transfer_starts_again(download, server):
    download(cut_short, checksum=())
    assert ranges(server) == [None, None]


def test_server_that_ignores_ranges(download, server):
    download(cut_short, plain(200, CONTENT))
    assert len(server.requests) == 2


def test_server_that_sends_the_wrong_range(download):
    assert "another part" in download(cut_short, plain(206, CONTENT[5:], **{"Content-Range": "bytes 5-99999/100000"}))


@pytest.mark.parametrize("left", [CONTENT, CONTENT + b"more", b"other bytes"], ids=["whole", "long", "wrong"])
def test_what_a_killed_process_left_is_checked(download, target, left):
    target.parent.mkdir()
    target.with_suffix(".incomplete").write_bytes(left)
    download()
    assert not target.with_suffix(".incomplete").exists()


def test_damaged_file_is_never_kept(download, target):
    assert "wrong checksum" in download(*[damaged] * 5, status=2)
    assert not target.with_suffix(".incomplete").exists()


def test_endless_redirects(download):
    assert "redirects more than" in download(*[plain(302, Location="/file")] * 11, status=2)


def test_redirect_to_a_local_file_is_refused(download, tmp_path):
    (tmp_path / "local").write_bytes(CONTENT)
    assert '"file"' in download(plain(302, Location=(tmp_path / "local").as_uri()), status=2)


@pytest.mark.parametrize("variable", ["http_proxy", "HTTP_PROXY", "ALL_PROXY"])
def test_proxy(download, server, hub, target, variable):
    download(url=hub.site.url, **{variable: server.url})
    assert len(server.requests) == 1 and not hub.site.requests
    target.unlink()
    download(**{variable: hub.site.url}, NO_PROXY="127.0.0.1")
    assert not hub.site.requests


def test_certificates(download, server, target, tmp_path):
    trusted, key = tmp_path / "trusted", tmp_path / "key"
    trusted.mkdir()
    certificate = trusted / "site.pem"
    make = "openssl req -x509 -newkey ed25519 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
    subprocess.run([*make.split(), "-keyout", key, "-out", certificate], check=True, capture_output=True)
    subprocess.run(["openssl", "rehash", trusted], check=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate, key)
    secure = Server(serve_content, tls)
    try:
        assert "SSL_CERT_FILE" in download(url=secure.url, status=2)
        places = {"SSL_CERT_FILE": certificate, "REQUESTS_CA_BUNDLE": certificate, "CURL_CA_BUNDLE": certificate}
        for variable, place in {**places, "SSL_CERT_DIR": trusted}.items():
            download(url=secure.url, **{variable: place})
            target.unlink()
        secure.faults["GET", "file"] = [plain(302, Location=f"{server.url}/file")]
        assert "not encrypted" in download(url=secure.url, status=2, SSL_CERT_FILE=certificate)
    finally:
        secure.stop()
