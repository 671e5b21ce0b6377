"""The endpoints and certificates of an AWS config. tests/fs/s3_settings_test.cpp has their order."""

import ssl
import subprocess

import pytest
from account import KEYS, assumed
from documents import failure
from proxy import Proxy, Reply
from store import KEY, SECRET

SERVICES = """\
# The lab's store
[profile lab]
services = on-site
role_arn = arn:aws:iam::1:role/scan
source_profile = base

[profile base]
aws_access_key_id = BASE
aws_secret_access_key = x

[services on-site]
s3 =
  ; behind the firewall
  endpoint_url = {s3}

sts =
  endpoint_url = {sts}
"""


@pytest.fixture
def configure(aws, proxy, issuer):
    """No variable names an endpoint."""
    aws.unset("AWS_ENDPOINT_URL", "AWS_ENDPOINT_URL_STS")
    return lambda text: aws.write("config", text.format(s3=f"http://127.0.0.1:{proxy.server_port}", sts=issuer.url))


@pytest.mark.parametrize("saved", [
    str,
    lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    lambda text: text.replace("\n", "\r"),
    lambda text: text.replace("\n  ", "\n\t").replace(" = ", "=").replace("\n", " \n").rstrip(),
    lambda text: text.replace("\n", "\n    "),
    lambda text: text.replace(" ", "\u00a0"),
    lambda text: text.replace("services = ", "Services: ").replace("s on-site]", 's  "on-site"]  # ours'),
])
def test_a_services_section(aws, issuer, configure, saved):
    configure(saved(SERVICES))
    aws.set(AWS_PROFILE="lab")
    aws.check()
    assert len(issuer.requests) == 1


def test_the_profiles_endpoint_serves_sts_too(aws, issuer, configure):
    configure("[default]\nendpoint_url = {sts}\nservices = a\n[services a]\ns3 =\n  endpoint_url = {s3}\n")
    aws.set(AWS_WEB_IDENTITY_TOKEN_FILE=aws.write("token", "a.b"), AWS_ROLE_ARN="r")
    aws.check()
    assert [request.form["WebIdentityToken"] for request in issuer.requests] == ["a.b"]


def test_keys_in_the_environment_go_to_the_default_profiles_endpoint(aws, configure):
    configure("[default]\nendpoint_url = {s3}\n")
    aws.set(AWS_ACCESS_KEY_ID=KEY, AWS_SECRET_ACCESS_KEY=SECRET)
    aws.check()


@pytest.mark.parametrize("old, new, words", [
    ("[services on-site]", "[services other]", "needs the section [services on-site]"),
    ("[profile lab]", "[profile other]", "there is no AWS profile lab"),
    ("  endpoint_url = {s3}", "endpoint_url = {s3}", '"s3 =" must end its line'),
    ("sts =", "sts = # ours", '"sts =" must end its line'),
    ("{s3}", "{s3} # ours", "the endpoint_url of s3 in [services on-site] must begin with"),
    ("{sts}", "127.0.0.1", "the endpoint_url of sts in [services on-site] must begin with"),
    ("\nrole_arn", "\n  role_arn", "the line after services must not be indented"),
    ("key = x", "key hush", "line 9 of"),
    ("url = {s3}", "url hush", "line 14 of"),
    ("[profile base]", "[profile lab]", "repeats an earlier section"),
    ("sts =", "s3 =", "repeats a setting"),
    ("# The lab's store", "region = hush", "comes before the first section"),
    ("lab's", "l\0a\0b\0", "save it as UTF-8"),
])
def test_a_faulty_config_is_named_before_any_request(site, aws, proxy, issuer, configure, old, new, words):
    configure(SERVICES.replace(old, new))
    aws.set(AWS_PROFILE="lab")
    message = failure(site, "s3://public/credentials", code=2)
    assert words in message and "hush" not in message
    assert not proxy.requests and not issuer.requests


@pytest.fixture(scope="module")
def certificates(tmp_path_factory):
    folder = tmp_path_factory.mktemp("certificates")
    for name in ("ours", "other"):
        command = f"openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN={name} "
        command += f"-addext subjectAltName=IP:127.0.0.1 -keyout {name}.key -out {name}.pem"
        subprocess.run(command.split(), cwd=folder, check=True, capture_output=True)
    return folder


@pytest.fixture
def secure(aws, store, certificates):
    """The store, behind a certificate that only ours.pem vouches for."""
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificates / "ours.pem", certificates / "ours.key")
    aws.write("credentials", "[default]\n" + KEYS)
    with Proxy(store.port, tls) as secure:
        aws.set(AWS_ENDPOINT_URL=f"https://127.0.0.1:{secure.server_port}", CURL_CA_BUNDLE=certificates / "other.pem")
        yield secure
        secure.shutdown()


def test_the_variables_bundle_comes_before_the_profiles(site, aws, secure, certificates):
    aws.write("config", f"[default]\nca_bundle = {certificates}/ours.pem\n")
    aws.check()
    aws.set(AWS_CA_BUNDLE=certificates / "other.pem", CURL_CA_BUNDLE=certificates / "ours.pem")
    assert "the server's certificate is not trusted; AWS_CA_BUNDLE" in failure(site, aws.source)
    aws.unset("AWS_CA_BUNDLE")
    aws.write("config", "")
    aws.check()


@pytest.mark.parametrize("name", ["missing.pem", "ours.key"])
def test_a_bundle_without_certificates_is_named(site, aws, secure, certificates, name):
    aws.set(AWS_CA_BUNDLE=certificates / name)
    assert "certificates cannot be read as PEM; AWS_CA_BUNDLE" in failure(site, aws.source)


def test_the_bundle_is_for_sts_too(site, aws, proxy, secure, certificates):
    secure.rule = lambda request: Reply(200, assumed("AssumeRoleWithWebIdentity").encode())
    aws.unset("AWS_ENDPOINT_URL_STS")
    aws.set(AWS_ENDPOINT_URL_S3=f"http://127.0.0.1:{proxy.server_port}")
    aws.set(AWS_WEB_IDENTITY_TOKEN_FILE=aws.write("token", "a.b"), AWS_ROLE_ARN="r")
    aws.write("credentials", "")
    assert "from STS: the server's certificate is not trusted" in failure(site, aws.source)
    aws.set(AWS_CA_BUNDLE=certificates / "ours.pem")
    aws.check()
    assert len(secure.requests) == 1
