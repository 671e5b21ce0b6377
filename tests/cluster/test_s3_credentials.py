"""Where credentials come from. Every endpoint is a mock on loopback, and the store checks the signatures."""

import datetime
import json
import re
import shlex
import sys
import time

import pytest
from account import FILES, KEYS, assumed, in_seconds, issued, store_without_tokens
from documents import failure
from proxy import refusal
from store import KEY, SECRET


@pytest.mark.parametrize("saved", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n").replace(" = ", "=")])
def test_the_default_profile(aws, saved):
    aws.write("credentials", saved(f"[default]\n; a comment\n{KEYS}\n[other]\naws_access_key_id = WRONG\n"))
    aws.check()


def test_a_named_profile_with_its_endpoint_and_region(site, aws, proxy, monkeypatch):
    monkeypatch.delenv("AWS_ENDPOINT_URL")
    endpoint = f"endpoint_url = http://127.0.0.1:{proxy.server_port}"
    aws.write("config", f"[profile lab]\ns3 =\n  region = nested\nregion = eu-west-1\n{endpoint}\n{KEYS}")
    aws.set(AWS_PROFILE="lab")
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
    ("role_arn = r\nsource_profile = default\n", "form a loop"),
    ("role_arn = r\n", "either source_profile or credential_source"),
    ("role_arn = r\nsource_profile = default\ncredential_source = Environment\n" + KEYS, "and not both"),
    ("role_arn = r\ncredential_source = Laptop\n", "must be Environment, EcsContainer or"),
    ("role_arn = r\nsource_profile = default\nmfa_serial = 1\n" + KEYS, "needs an MFA code"),
    ("web_identity_token_file = token\n" + KEYS, "needs AWS_ROLE_ARN"),
    ("role_arn = r\nsource_profile = gone\n", "there is no AWS profile gone"),
])
def test_a_bad_profile_is_named_and_does_not_bar_a_public_bucket(site, aws, issuer, config, words):
    aws.unset("AWS_EC2_METADATA_DISABLED")
    aws.write("config", "[default]\n" + config)
    message = failure(site, aws.source)
    assert words in message and "hush" not in message and SECRET not in message
    aws.check("s3://public/credentials")
    assert not issuer.requests, "the instance's role must not stand in"


# In the order of botocore's create_credential_resolver.
CHAIN = ["variables", "role", "web", "sso", "shared", "login", "process", "config", "ec2", "boto", "container"]
CHAIN += ["instance"]
UNSUPPORTED = {"sso": "with SSO", "login": "login_session", "ec2": "AWS_CREDENTIAL_FILE"}


def keys(name):
    return f"aws_access_key_id = {name}\naws_secret_access_key = x\n"


def configure(aws, issuer, providers):
    """The access key of each provider is its name."""

    def answer(request):
        if action := request.form.get("Action"):
            return 200, assumed(action, request.form["RoleArn"].rpartition("/")[2])
        if request.path.endswith(("/token", "/security-credentials/")):
            return 200, "instance"
        return 200, json.dumps(issued(request.path.rpartition("/")[2]) | {"Token": "t"})

    def of(**settings):
        return [setting for name, setting in settings.items() if name in providers]

    arn = "arn:aws:iam::123456789012:role/"
    config = of(
        role=f"role_arn = {arn}role\nsource_profile = base\n",
        sso="sso_role_name = r\nsso_account_id = 1\n",
        login="login_session = s\n",
        process=f"credential_process = echo '{json.dumps(issued('process') | {'Version': 1})}'\n",
        config=keys("config"),
    )
    aws.write("config", "[profile lab]\n" + "".join(config))
    aws.write("credentials", f"[base]\n{keys('base')}[lab]\n" + "".join(of(shared=keys("shared"))))
    for variables in of(
        variables={"AWS_ACCESS_KEY_ID": "variables", "AWS_SECRET_ACCESS_KEY": "x"},
        web={"AWS_WEB_IDENTITY_TOKEN_FILE": aws.write("token", "a.b.c"), "AWS_ROLE_ARN": arn + "web"},
        ec2={"AWS_CREDENTIAL_FILE": aws.write("ec2", "AWSAccessKeyId=ec2\nAWSSecretKey=x\n")},
        boto={"BOTO_CONFIG": aws.write("boto", "[Credentials]\n" + keys("boto"))},
        container={"AWS_CONTAINER_CREDENTIALS_FULL_URI": issuer.url + "/container"},
    ):
        aws.set(**variables)
    aws.set(AWS_PROFILE="lab", AWS_EC2_METADATA_DISABLED="false")
    issuer.answer = answer


def signers(requests):
    return {key for request in requests for key in re.findall(r"Credential=(\w+)/", str(request.headers))}


def accept_any_key(request):
    return store_without_tokens(request) if "Authorization" in request.headers else request.forward()


@pytest.mark.parametrize("first", CHAIN)
def test_each_provider_comes_before_all_later_ones(site, aws, issuer, proxy, first):
    configure(aws, issuer, CHAIN[CHAIN.index(first):])
    proxy.rule = accept_any_key
    if first in UNSUPPORTED:
        assert UNSUPPORTED[first] in failure(site, aws.source)
        assert not signers(proxy.requests) and not issuer.requests
    else:
        aws.check()
        assert signers(proxy.requests) == {first}


def test_a_source_profile_does_not_take_the_environments_web_identity(aws, issuer, proxy):
    configure(aws, issuer, ["role", "web"])
    proxy.rule = accept_any_key
    aws.check()
    assert [request.form["Action"] for request in issuer.requests] == ["AssumeRole"]
    assert signers(issuer.requests) == {"base"}


def test_roles_in_a_row_and_a_profile_that_is_its_own_source(aws, issuer):
    aws.write("config", "[default]\nrole_arn = b\nsource_profile = a\n[profile a]\nrole_arn = a\nsource_profile = own\n"
              "[profile own]\nrole_arn = own\nsource_profile = own\n" + keys("own"))
    aws.check()
    aws.set(AWS_PROFILE="own")
    aws.check()
    assert [request.form["RoleArn"] for request in issuer.requests] == ["a", "b", "own"]


def sts_error(code):
    return f"<ErrorResponse><Error><Code>{code}</Code></Error></ErrorResponse>"


@pytest.mark.parametrize("provider, fault", [
    ("web", None),
    ("web", (400, sts_error("IDPCommunicationError"))),
    ("role", (400, sts_error("Throttling"))),
    ("role", (503, "")),
    ("container", None),
    ("container", (404, "")),
    ("container", (200, "starting")),
])
def test_an_issuer_is_asked_again(aws, issuer, proxy, provider, fault):
    configure(aws, issuer, [provider])
    answer, proxy.rule = issuer.answer, accept_any_key
    issuer.answer = lambda request: fault if len(issuer.requests) == 1 else answer(request)
    aws.check()
    assert signers(proxy.requests) == {provider} and len(issuer.requests) == 2


@pytest.mark.parametrize("provider, fault, tries, words", [
    ("web", (500, ""), 5, "STS after 5 tries: it answered 500"),
    ("role", (403, sts_error("AccessDenied")), 1, "STS: it answered 403 (AccessDenied)"),
    ("container", (500, ""), 3, "the container's endpoint after 3 tries: it answered 500"),
])
def test_an_issuer_that_keeps_failing_is_named(site, aws, issuer, provider, fault, tries, words):
    configure(aws, issuer, [provider])
    issuer.answer = lambda request: fault
    assert words in failure(site, aws.source)
    assert len(issuer.requests) == tries
