"""Where credentials come from. Every endpoint is a mock on loopback, and the store checks the signatures."""

import datetime
import http.server
import json
import shlex
import sys
import threading
import time
from urllib.parse import parse_qsl

import pytest
import samples
from documents import failure, results
from proxy import refusal
from store import KEY, SECRET

FILES = {f"{seed}.png": samples.noise(seed) for seed in range(3)}
KEYS = f"aws_access_key_id = {KEY}\naws_secret_access_key = {SECRET}\n"


def in_seconds(seconds, zone=datetime.timezone.utc):
    return (datetime.datetime.now(zone) + datetime.timedelta(seconds=seconds)).isoformat()


def issued(seconds=3600):
    return {"AccessKeyId": KEY, "SecretAccessKey": SECRET, "Expiration": in_seconds(seconds)}


def assumed(action):
    fields = "".join(f"<{name}>{value}</{name}>" for name, value in issued().items())
    return f"<{action}Response><{action}Result><Credentials>{fields}</Credentials></{action}Result></{action}Response>"


@pytest.fixture
def issuer():
    """`answer` takes a request, and gives a status and a body."""

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            self.form = dict(parse_qsl(self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()))
            server.requests.append(self)
            status, body = server.answer(self)
            self.send_response_only(status)
            self.end_headers()
            self.wfile.write(body.encode())

        do_PUT = do_POST = do_GET

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.url = [], f"http://127.0.0.1:{server.server_port}"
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

        def write(self, name, text):
            (site.folder / ".aws" / name).write_text(text, newline="")
            return site.folder / ".aws" / name

        def check(self, source=source):
            assert results(site.scan(source)) == results(site.scan("data"))

    samples.write(site.data, FILES)
    (site.folder / ".aws").mkdir()
    for name in ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_CONFIG_FILE", "AWS_SHARED_CREDENTIALS_FILE"):
        monkeypatch.delenv(name)
    User().set(HOME=site.folder, AWS_ENDPOINT_URL_STS=issuer.url, AWS_EC2_METADATA_SERVICE_ENDPOINT=issuer.url)
    return User()


@pytest.mark.parametrize("saved", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n").replace(" = ", "=")])
def test_the_default_profile(aws, saved):
    aws.write("credentials", saved(f"[default]\n; a comment\n{KEYS}\n[other]\naws_access_key_id = WRONG\n"))
    aws.check()


def test_a_named_profile_with_its_endpoint_and_region(site, aws, proxy, monkeypatch):
    monkeypatch.delenv("AWS_ENDPOINT_URL")
    endpoint = f"endpoint_url = http://127.0.0.1:{proxy.server_port}"
    aws.write("config", f"[profile lab]\ns3 =\n  region = nested\nregion = eu-west-1\n{endpoint}\n{KEYS}")
    # Should the endpoint be missed, no request leaves this machine.
    aws.set(AWS_PROFILE="lab", https_proxy=f"http://127.0.0.1:{proxy.server_port}")
    aws.check()
    assert all("/eu-west-1/s3/" in request.headers["Authorization"] for request in proxy.requests)


def process_that_prints(aws, answer):
    script = aws.write("issue.py", f"print({json.dumps(answer)!r})")
    aws.write("config", f"[default]\ncredential_process = {shlex.join([sys.executable, str(script)])}\n")


def test_a_credential_process(aws):
    process_that_prints(aws, {"Version": 1} | issued())
    aws.check()


def test_a_web_identity(aws, issuer):
    issuer.answer = lambda request: (200, assumed("AssumeRoleWithWebIdentity"))
    aws.set(AWS_WEB_IDENTITY_TOKEN_FILE=aws.write("token", "a.b+c\n"), AWS_ROLE_ARN="arn:aws:iam::1:role/scan")
    aws.check()
    [request] = issuer.requests
    assert (request.form["WebIdentityToken"], request.form["RoleArn"]) == ("a.b+c", "arn:aws:iam::1:role/scan")
    assert "Authorization" not in request.headers


def test_a_role_is_assumed_with_its_source_profiles_keys(aws, issuer):
    issuer.answer = lambda request: (200, assumed("AssumeRole"))
    aws.write("credentials", "[base]\naws_access_key_id = BASE\naws_secret_access_key = x\n")
    aws.write("config", "[default]\nrole_arn = arn:aws:iam::1:role/scan\nsource_profile = base\nexternal_id = a&b\n")
    aws.check()
    [request] = issuer.requests
    assert "Credential=BASE/" in request.headers["Authorization"] and "/sts/" in request.headers["Authorization"]
    assert request.form["ExternalId"] == "a&b"


def test_a_containers_role(aws, issuer):
    issuer.answer = lambda asked: (200, json.dumps(issued())) if asked.headers["Authorization"] == "t" else (401, "")
    aws.set(AWS_CONTAINER_CREDENTIALS_FULL_URI=issuer.url, AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE=aws.write("t", "t"))
    aws.check()


def test_an_instances_role_is_asked_for_only_by_a_private_bucket(aws, store, issuer, monkeypatch):
    def answer(request):
        if request.command == "PUT":
            return 200, "session"
        if request.headers["X-aws-ec2-metadata-token"] != "session":
            return 401, ""
        return 200, json.dumps(issued()) if request.path.endswith("/security-credentials/scan") else "scan"

    issuer.answer = answer
    monkeypatch.delenv("AWS_EC2_METADATA_DISABLED")
    aws.check(store.put("public/credentials", FILES))
    assert not issuer.requests
    aws.check()
    assert len(issuer.requests) == 3


def test_credentials_are_refreshed_before_they_expire(aws, issuer, proxy):
    def answer(_):
        west = datetime.timezone(datetime.timedelta(hours=-5))
        return 200, json.dumps(issued() | {"Token": str(time.time() + 3), "Expiration": in_seconds(3, west)})

    def rule(request):
        ages.append(float(request.headers["x-amz-security-token"]) - time.time())
        time.sleep(3 if request.is_listing else 0)
        return store_without_tokens(request)

    ages, issuer.answer, proxy.rule = [], answer, rule
    aws.set(AWS_CONTAINER_CREDENTIALS_FULL_URI=issuer.url)
    aws.check()
    assert min(ages) > 0 and len(issuer.requests) >= 2


def store_without_tokens(request):
    """SeaweedFS knows no session token of ours, so the public copy answers."""
    del request.headers["Authorization"], request.headers["x-amz-security-token"]
    request.target = request.target.replace("/private", "/public", 1)
    return request.forward()


@pytest.fixture(autouse=True)
def public_copy(store):
    store.put("public/credentials", FILES)


def test_keys_that_the_store_calls_expired_are_read_again(aws, proxy):
    def rule(request):
        if "Credential=OLD/" not in request.headers["Authorization"]:
            return request.forward()
        aws.write("credentials", "[default]\n" + KEYS)
        return refusal(400, "ExpiredToken")

    aws.write("credentials", "[default]\n" + KEYS.replace(KEY, "OLD"))
    proxy.rule = rule
    aws.check()


@pytest.mark.parametrize("config, words", [
    (KEYS.replace(KEY, "WRONG"), "check the credentials"),
    ("credential_process = false\n", "credential_process: the command failed"),
    ("credential_process = echo hush\n", "credential_process: it gave no valid access key"),
    ("sso_account_id = 1\n", "aws configure export-credentials"),
    ("role_arn = r\nsource_profile = default\n", "in a circle"),
    ("role_arn = r\nsource_profile = gone\n", "there is no AWS profile gone"),
])
def test_a_bad_profile_is_named_and_does_not_bar_a_public_bucket(site, aws, config, words):
    aws.write("config", "[default]\n" + config)
    message = failure(site, aws.source)
    assert words in message and "hush" not in message and SECRET not in message
    aws.check("s3://public/credentials")
