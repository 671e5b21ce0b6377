"""Stores that throttle, want the bucket in the host name or charge the requester, and proxies before them."""

import email.utils
import time

import pytest
import samples
from documents import failure, results
from proxy import Reply, refusal

pytestmark = pytest.mark.usefixtures("proxy")

FILES = {"a.png": samples.noise(0)}


@pytest.fixture
def source(site, store):
    samples.write(site.data, FILES)
    return store.put("private/stores", FILES)


@pytest.mark.parametrize("as_date", [False, True])
def test_no_request_comes_before_retry_after(site, proxy, source, as_date):
    times = []

    def rule(request):
        if not request.is_listing:
            times.append(time.time())
        if request.is_listing or request.tries > 1:
            return request.forward()
        wait = email.utils.formatdate(times[0] + 3, usegmt=True) if as_date else "2"
        return refusal(503, "SlowDown", headers=(("Retry-After", wait),))

    proxy.rule = rule
    assert results(site.scan(source)) == results(site.scan("data"))
    assert times[-1] - times[0] >= 2


def test_throttling_uses_none_of_the_tries(site, proxy, source):
    answers = [refusal(429, "TooManyRequests"), refusal(503, "SlowDown")] * 3 + [Reply(500)] * 5
    proxy.rule = lambda request: answers.pop() if answers and not request.is_listing else request.forward()
    assert results(site.scan(source)) == results(site.scan("data"))
    assert not answers


@pytest.mark.parametrize("wait", ["3600", "9" * 18])
def test_a_wait_past_the_limit_fails_with_the_code(site, proxy, source, wait):
    proxy.rule = lambda request: refusal(503, "SlowDown", headers=(("Retry-After", wait),))
    assert "503 (SlowDown), and is throttling requests for more than 10 minutes" in failure(site, source)
    assert len(proxy.requests) == 1


@pytest.mark.parametrize("code", ["SecondLevelDomainForbidden", "PathStyleDomainForbidden"])
def test_a_store_that_wants_the_bucket_in_the_host_name(site, proxy, store, monkeypatch, code):
    def rule(request):
        if request.headers["Host"] != f"public.localhost:{proxy.server_port}":
            return refusal(403, code)
        request.target = "/public" + request.target
        return request.forward()

    samples.write(site.data, FILES)
    source, proxy.rule = store.put("public/stores", FILES), rule
    # The rule changes the path, which a signature covers. libcurl takes any name under localhost for loopback.
    monkeypatch.delenv("AWS_ACCESS_KEY_ID")
    monkeypatch.delenv("AWS_SECRET_ACCESS_KEY")
    monkeypatch.setenv("AWS_ENDPOINT_URL", f"http://localhost:{proxy.server_port}")
    assert f"({code}); set AWS_S3_ADDRESSING_STYLE=virtual" in failure(site, source)
    monkeypatch.setenv("AWS_S3_ADDRESSING_STYLE", "virtual")
    assert results(site.scan(source)) == results(site.scan("data"))


def test_the_requester_pays_only_when_asked_to(site, proxy, source, monkeypatch):
    def rule(request):
        is_signed = "x-amz-request-payer" in request.headers["Authorization"]
        pays = is_signed and request.headers["x-amz-request-payer"] == "requester"
        return request.forward() if pays else refusal(403, "AccessDenied")

    proxy.rule = rule
    assert "403 (AccessDenied)" in failure(site, source)
    monkeypatch.setenv("AWS_REQUEST_PAYER", "requester")
    assert results(site.scan(source)) == results(site.scan("data"))


@pytest.mark.parametrize("name", ["AWS_REQUEST_PAYER", "AWS_S3_ADDRESSING_STYLE"])
def test_a_wrong_setting_is_named(site, source, monkeypatch, name):
    monkeypatch.setenv(name, "yes")
    assert f"{name} must be" in failure(site, source, code=2)


@pytest.mark.parametrize("scheme", ["http", "https"])
def test_a_proxy_that_wants_a_password_is_asked_once(site, proxy, store, source, monkeypatch, scheme):
    monkeypatch.setenv("AWS_ENDPOINT_URL", f"{scheme}://127.0.0.1:{store.port}")
    monkeypatch.setenv(f"{scheme}_proxy", f"http://127.0.0.1:{proxy.server_port}")
    proxy.rule = lambda request: Reply(407, headers=(("Proxy-Authenticate", 'Basic realm="office"'),))
    assert "the proxy answered 407, so it needs a valid user name and password" in failure(site, source)
    assert len(proxy.requests) == 1
