"""A user's AWS account. Every endpoint is a mock on loopback, and the store checks the signatures."""

import copy
import datetime
import http.server
import threading
from urllib.parse import parse_qsl

import pytest
import samples
from documents import results
from store import KEY, SECRET

FILES = {f"{seed}.png": samples.noise(seed) for seed in range(3)}
KEYS = f"aws_access_key_id = {KEY}\naws_secret_access_key = {SECRET}\n"


def in_seconds(seconds, zone=datetime.timezone.utc):
    return (datetime.datetime.now(zone) + datetime.timedelta(seconds=seconds)).isoformat()


def issued(key=KEY):
    return {"AccessKeyId": key, "SecretAccessKey": SECRET, "Expiration": in_seconds(3600)}


def assumed(action, key=KEY):
    fields = "".join(f"<{name}>{value}</{name}>" for name, value in issued(key).items())
    return f"<{action}Response><{action}Result><Credentials>{fields}</Credentials></{action}Result></{action}Response>"


@pytest.fixture
def issuer():
    """`answer` takes a request, and gives a status and a body, or None to hang up."""

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            self.form = dict(parse_qsl(self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()))
            server.requests.append(self)
            if answer := server.answer(self):
                self.send_response_only(answer[0])
                self.end_headers()
                self.wfile.write(answer[1].encode())

        do_PUT = do_POST = do_GET

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.url = [], f"http://127.0.0.1:{server.server_port}"
        server.answer = lambda request: (200, assumed(request.form.get("Action")))
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def aws(site, store, proxy, issuer, monkeypatch):
    """A user without keys in the environment."""

    class User:
        source = store.put("private/credentials", FILES)

        def set(self, **variables):
            for name, value in variables.items():
                monkeypatch.setenv(name, str(value))

        def unset(self, *names):
            for name in names:
                monkeypatch.delenv(name)

        def write(self, name, text):
            (site.folder / ".aws" / name).write_text(text, newline="")
            return site.folder / ".aws" / name

        def check(self, source=source):
            assert results(site.scan(source)) == results(site.scan("data"))

    store.put("public/credentials", FILES)
    samples.write(site.data, FILES)
    (site.folder / ".aws").mkdir()
    User().unset("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_CONFIG_FILE", "AWS_SHARED_CREDENTIALS_FILE")
    User().set(HOME=site.folder, AWS_ENDPOINT_URL_STS=issuer.url, AWS_EC2_METADATA_SERVICE_ENDPOINT=issuer.url)
    # Should a configured endpoint be missed, the request for AWS ends at the mock.
    User().set(https_proxy=f"http://127.0.0.1:{proxy.server_port}", no_proxy="127.0.0.1")
    return User()


def store_without_tokens(request):
    """SeaweedFS knows no session token of ours, so the public copy answers."""
    request = copy.copy(request)
    request.headers = copy.deepcopy(request.headers)
    del request.headers["Authorization"], request.headers["x-amz-security-token"]
    request.target = request.target.replace("/private", "/public", 1)
    return request.forward()
