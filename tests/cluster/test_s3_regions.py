"""A bucket that is not in the configured region."""

import pytest
from documents import failure
from proxy import Reply, refusal
from store import KEY, SECRET

THERE = (("x-amz-bucket-region", "eu-west-2"),)


def in_body(code, region="eu-west-2"):
    return Reply(400, f"<Error><Code>{code}</Code><Region>{region}</Region></Error>".encode())


def region_of(request):
    return request.headers["Authorization"].split("/")[2]


@pytest.fixture(autouse=True)
def keys(aws):
    aws.set(AWS_ACCESS_KEY_ID=KEY, AWS_SECRET_ACCESS_KEY=SECRET)


@pytest.mark.parametrize("answer", [
    refusal(301, "PermanentRedirect", headers=THERE),
    Reply(302, headers=THERE),
    refusal(307, "TemporaryRedirect", headers=THERE),
    refusal(400, "IllegalLocationConstraintException", headers=THERE),
    in_body("AuthorizationHeaderMalformed"),
])
def test_the_request_is_signed_again_and_the_region_remembered(aws, proxy, answer):
    proxy.rule = lambda request: request.forward() if region_of(request) == "eu-west-2" else answer
    aws.check()
    assert [region_of(request) for request in proxy.requests].count("us-east-1") == 1


def test_a_redirect_without_a_region_is_followed_by_a_question(aws, proxy):
    def rule(request):
        if region_of(request) == "eu-west-2":
            return request.forward()
        return Reply(301, headers=THERE if request.method == "HEAD" else ())

    proxy.rule = rule
    aws.check()
    assert [request.target for request in proxy.requests if request.method == "HEAD"] == ["/private/"]


def test_each_bucket_has_its_own_region(site, aws, proxy):
    def rule(request):
        region = {"private": "eu-west-2", "public": "ap-south-1"}[request.bucket]
        return request.forward() if region_of(request) == region else in_body("AuthorizationHeaderMalformed", region)

    sources = aws.source, "s3://public/credentials"
    expected = site.scan(*sources)
    proxy.rule, proxy.requests = rule, []
    assert site.scan(*sources) == expected
    assert {(request.bucket, region_of(request)) for request in proxy.requests if not request.is_listing} == {
        ("private", "eu-west-2"), ("public", "ap-south-1")
    }


def test_a_host_that_the_answer_names_gets_nothing(site, aws, proxy, issuer):
    body = f"<Error><Code>PermanentRedirect</Code><Endpoint>127.0.0.1:{issuer.server_port}</Endpoint></Error>"
    proxy.rule = lambda request: Reply(301, body.encode(), (*THERE, ("Location", issuer.url)))
    assert "set AWS_ENDPOINT_URL_S3 to the endpoint of the bucket's region, eu-west-2" in failure(site, aws.source)
    assert {region_of(request) for request in proxy.requests} == {"us-east-1", "eu-west-2"}
    assert not issuer.requests


@pytest.mark.parametrize("region", ["a.localhost", "localhost/", "a:s3", "a" * 64])
def test_a_region_that_is_not_one_label_is_not_used(site, aws, proxy, region):
    proxy.rule = lambda request: Reply(301, headers=(("x-amz-bucket-region", region),))
    assert region not in failure(site, aws.source)
    assert {region_of(request) for request in proxy.requests} == {"us-east-1"}


def test_regions_that_name_each_other_end_the_scan(site, aws, proxy):
    other = {"us-east-1": "eu-west-2", "eu-west-2": "us-east-1"}
    proxy.rule = lambda request: in_body("AuthorizationHeaderMalformed", other[region_of(request)])
    assert "400 (AuthorizationHeaderMalformed)" in failure(site, aws.source)
    assert max(proxy.tries.values()) == 2
