"""What those who run it rely on: the description, metrics, the log and conditional requests."""

import re
import time
from email.utils import formatdate

import jsonschema
from harness import until


def test_the_description_is_whole(server):
    api = server.get("/openapi.json").expect(200).json
    assert api["openapi"].startswith("3.1")
    for reference in re.findall(r"'\$ref': '([^']*)'", str(api)):
        server.description.resolved({"$ref": reference})
    for schema in api["components"]["schemas"].values():
        jsonschema.Draft202012Validator.check_schema(schema)
    for pattern in api["paths"]:
        allowed = server.request("PATCH", re.sub(r"\{\w+\}", "x", pattern)).expect(405).headers["Allow"]
        described = api["paths"][pattern].keys() - {"parameters"}
        assert set(allowed.lower().split(", ")) == described | ({"head"} if "get" in described else set())
    server.get("/v2/stats").expect(404)


def test_an_unknown_query_parameter_is_refused(server):
    for pattern, operations in server.get("/openapi.json").json["paths"].items():
        for method in operations.keys() - {"parameters"} if pattern != "/" and not pattern.startswith("/page") else ():
            target = re.sub(r"\{\w+\}", "x", pattern) + "?unheard=1"
            body = {"sources": ["data"]} if method in ("post", "put") else None
            server.request(method.upper(), target, body).expect(400)


def test_a_response_has_its_date(server):
    before = int(time.time())
    date = server.get("/v1/health").headers["Date"]
    assert date in [formatdate(second, usegmt=True) for second in range(before, int(time.time()) + 1)]


def test_each_export_of_a_result_is_described_and_is_the_local_one(site, server):
    route = server.submit("common/medium")
    (site.folder / "stats.json").write_bytes(server.result(route))
    formats = server.get("/openapi.json").json["components"]["parameters"]["format"]["schema"]["enum"]
    assert server.get(route + "/result", format="report").body == site.run("report", "stats.json", "-o", "-").stdout
    for target in set(formats) - {"view", "report"}:
        local, response = site.run("export", "stats.json", "--to", target), server.get(route + "/result", format=target)
        assert response.body == local.stdout if local.returncode == 0 else response.status == 422


def test_a_target_that_needs_value_counts_says_so_or_gives_its_part(server):
    snippets = server.get("/v1/stats", dataset="common/mixed", format="view").expect(200).json["snippets"]
    assert ["option histogram" in snippet["error"] for snippet in snippets if snippet["name"] == "nnunet"] == [True]
    response = server.get("/v1/stats", dataset="common/mixed", histogram="true", format="nnunet").expect(200)
    assert list(response.json) == ["foreground_intensity_properties_per_channel"]
    assert any("only a part" in warning for warning in response.headers.get_all("Pixstat-Warning"))


def test_results_have_etags(site, server):
    route = server.submit("common/mixed")
    server.ended(route)
    tag = server.get(route + "/result").headers["ETag"]
    for target in (route + "/result", "/v1/stats?dataset=common/mixed"):
        for known in (tag, f'"other", W/{tag}', "*"):
            assert server.get(target, {"If-None-Match": known}).expect(304).headers["ETag"] == tag
        assert server.request("HEAD", target).expect(200).headers["ETag"] == tag
        server.get(target, {"If-None-Match": '"other"'}).expect(200)
    server.get(route + "/result", {"If-None-Match": tag}, format="torchvision").expect(200)
    server.get("/v1/stats", {"If-None-Match": tag}, dataset="common/mixed", scale=2).expect(200)


def test_metrics_are_well_formed_and_count(server):
    job = server.ended(server.submit("common/medium"))
    with server.open("GET", "/v1/health") as connection:  # One connection's requests are counted in their order.
        for target in ("/v1/health", "/v1/stats", "/unknown", "/metrics"):
            connection.getresponse().read()
            connection.request("GET", target)
        text = connection.getresponse().read().decode()
    types = dict(re.findall(r"^# TYPE (\w+) (counter|gauge|histogram)$", text, re.M))
    for line in text.splitlines():
        if not line.startswith("#"):
            name = re.fullmatch(r'(\w+)(\{\w+="[^"]*"(,\w+="[^"]*")*\})? [-+.e\d]+', line)[1]
            assert name in types or types[re.sub("_(bucket|sum|count)$", "", name)] == "histogram"

    metrics = server.metrics()
    assert metrics['requests_total{route="/v1/health",status="200"}'] == 2
    assert metrics['requests_total{route="/v1/stats",status="400"}'] == 1
    buckets = [count for name, count in metrics.items() if name.startswith('request_seconds_bucket{route="/v1/health"')]
    assert buckets == sorted(buckets) and buckets[-1] == metrics['request_seconds_count{route="/v1/health"}'] == 2
    assert (metrics['jobs{status="done"}'], metrics["images_total"]) == (1, 16)
    assert job["id"] not in text and "unknown" not in text


def test_the_log_has_one_line_a_request(server):
    sizes = [len(server.get(path).body) for path in ("/v1/health", "/v1/stats?dataset=common/mixed", "/a%0Ab")]
    until(lambda: " 404 " in server.log)
    server.stop()
    lines = [line.split() for line in server.log.splitlines() if "/openapi.json" not in line]
    assert all(re.fullmatch(r"\d{4}-\d\d-\d\dT[\d:.]{12}Z", line[0]) and line[1] == "127.0.0.1" for line in lines)
    assert sorted((line[4], int(line[5])) for line in lines) == sorted(zip(["200", "200", "404"], sizes))
    assert {"/v1/health", "/v1/stats"} < {line[3] for line in lines}
