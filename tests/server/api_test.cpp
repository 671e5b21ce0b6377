#include "server/api/api.hpp"

#include <catch2/catch.hpp>
#include <nlohmann/json.hpp>

#include <future>
#include <thread>

#include "core/fs/http_client.hpp"
#include "core/fs/pipe.hpp"
#include "core/fs/url.hpp"
#include "server/http/url.hpp"
#include "tests/support/image_writers.hpp"
#include "tests/support/scratch.hpp"

namespace pixstat::test {
namespace {

using Catch::Contains;

/// The handlers behind their Service interface, without a socket. The root "data" has one gray image of value 51 in
/// "dark" and one of value 153 in "light". These are 0.2 and 0.6, so together their mean is 0.4 and their std 0.2.
class Handlers : public Scratch {
 public:
  Handlers() {
    write("data/dark/a.png", png_of(filled(4, 4, {51})));
    write("data/light/b.png", png_of(filled(4, 4, {153})));
    backend_.emplace(Roots({path("data")}), BackendSettings());
    backend_->resume();
  }

  static http::Request request_for(const std::string& method, const std::string& target, http::Fields headers = {}) {
    const http::Url url = http::parse_url(target).value();
    return {method, url.path, url.query, std::move(headers)};
  }

  http::Admission admit(const http::Request& request) { return Api(*backend_, access).admit(request); }

  http::Response call(http::Request request) {
    if (const auto refusal = admit(request).refusal) return *refusal;
    const auto response = std::make_shared<std::promise<http::Response>>();
    Api(*backend_, access)
        .handle(std::make_shared<http::Request>(std::move(request)), {},
                [response](http::Response result) { response->set_value(std::move(result)); });
    return response->get_future().get();
  }

  http::Response get(const std::string& target, http::Fields headers = {}) {
    return call(request_for("GET", target, std::move(headers)));
  }

  http::Response post(const std::string& target, const std::string& body) {
    http::Request request = request_for("POST", target, {{"content-type", "application/json"}});
    request.body = body;
    return call(std::move(request));
  }

  /// Follows a new job's events until it ends, and returns its route.
  std::string run_job(const std::string& body) {
    const http::Response accepted = post("/v1/jobs", body);
    REQUIRE(accepted.status == 202);
    std::string route = header_of(accepted, "Location");
    const http::Response events = get(route + "/events");
    while (events.more()) std::this_thread::sleep_for(std::chrono::milliseconds(2));
    return route;
  }

  void record(const http::Request& request, unsigned status) {
    Api(*backend_, access).record({"127.0.0.1", request, status, 0, std::chrono::milliseconds(20)});
  }

  static std::string header_of(const http::Response& response, std::string_view name) {
    return std::string(http::Request{.headers = response.headers}.header(name));
  }

  static Json json_of(const http::Response& response) {
    INFO(response.body);
    REQUIRE(response.status == 200);
    return Json::parse(response.body);
  }

  static void check_statistics(const http::Response& response, double mean, double std) {
    const Json document = json_of(response);
    CHECK(document.at("mean").at(0).get<double>() == Approx(mean).margin(1e-15));
    CHECK(document.at("std").at(0).get<double>() == Approx(std).margin(1e-15));
  }

  Access access;

 private:
  std::optional<Backend> backend_;
};

TEST_CASE_METHOD(Handlers, "a query, a JSON body and an upload are each scanned", "[server]") {
  check_statistics(get("/v1/stats?dataset=data"), 0.4, 0.2);
  check_statistics(post("/v1/stats", R"({"sources": ["data"], "options": {"scale": 51}})"), 2, 1);

  const std::string image = png_of(filled(2, 2, {204}));
  http::Request request = request_for("POST", "/v1/stats?name=a.png");
  CHECK(admit(request).is_upload("{"));
  const auto is_upload = admit(request_for("POST", "/v1/stats")).is_upload;
  REQUIRE(is_upload != nullptr);
  CHECK(is_upload(image));
  CHECK_FALSE(is_upload(R"( {"sources": []})"));
  Buffer bytes(image.size());
  std::copy(image.begin(), image.end(), bytes.data());
  request.upload = std::make_shared<Pipe>([] {});
  request.upload->write(std::move(bytes));
  request.upload->close();
  check_statistics(call(request), 0.8, 0);
}

TEST_CASE_METHOD(Handlers, "a wrong request gets its status and a problem document", "[server]") {
  const std::vector<std::tuple<http::Response, unsigned, std::string>> cases{
      {get("/v1/jobs/a/b/result"), 404, "no such route"},
      {post("/v1/health", "{}"), 405, "accepts GET"},
      {get("/v1/stats?dataset=other"), 404, "not in any of the server's roots"},
      {get("/v1/stats?dataset=data/../data"), 403, "outside the server's roots"},
      {get("/v1/datasets/data/none"), 404, "does not exist"},
      {get("/v1/jobs/none"), 404, "there is no job none"},
      {post("/v1/jobs", "[]"), 400, "not a JSON object"},
      {post("/v1/jobs?format=csv", R"({"sources": ["data"]})"), 400, "when you fetch its result"},
      {post("/v1/merge", "{"), 400, "not valid JSON"},
      {call(request_for("POST", "/v1/stats", {{"content-type", "multipart/form-data"}})), 415, "not in a form"},
  };
  for (const auto& [response, status, words] : cases) {
    CHECK_THAT(response.body, Contains(words));
    CHECK(response.status == status);
    CHECK(response.content_type == "application/problem+json");
  }
}

TEST_CASE_METHOD(Handlers, "an upload with a wrong option is rejected before its body is read", "[server]") {
  const auto refusal = admit(request_for("POST", "/v1/stats?colour=rgb")).refusal;
  REQUIRE(refusal.has_value());
  CHECK(refusal->status == 400);
}

TEST_CASE_METHOD(Handlers, "the token, or else the host name, decides who is admitted", "[server]") {
  CHECK(get("/v1/jobs", {{"host", "localhost:8470"}}).status == 200);
  CHECK(get("/v1/jobs", {{"host", "other.example"}}).status == 403);
  CHECK(get("/v1/jobs", {{"host", "localhost"}, {"origin", "http://other.example"}}).status == 403);
  access.token = "secret";
  CHECK(get("/v1/health").status == 200);
  CHECK(get("/v1/jobs").status == 401);
  CHECK(get("/v1/jobs", {{"authorization", "Bearer secre"}}).status == 401);
  CHECK(get("/v1/jobs", {{"authorization", "Bearer secret"}, {"host", "other.example"}}).status == 200);
}

TEST_CASE_METHOD(Handlers, "a finished job has a result, which cancelling does not remove", "[server]") {
  const std::string job = run_job(R"({"sources": ["data"]})");
  CHECK(json_of(call(request_for("DELETE", job))).at("status") == "done");
  CHECK(json_of(get("/v1/jobs")).at("jobs").size() == 1);
  const http::Response result = get(job + "/result");
  check_statistics(result, 0.4, 0.2);
  const http::Response again = get(job + "/result", {{"if-none-match", header_of(result, "ETag")}});
  CHECK(again.status == 304);
  CHECK(again.body.empty());

  const std::string light = run_job(R"({"sources": ["data/light"]})");
  const Json comparison = json_of(get(job + "/comparison?with=" + light.substr(light.rfind('/') + 1)));
  CHECK(comparison.at("shift").at(0).get<double>() == Approx((0.6 - 0.4) / 0.2));
}

TEST_CASE_METHOD(Handlers, "merging two documents gives the statistics of both datasets", "[server]") {
  const Json parts =
      Json::array({json_of(get("/v1/stats?dataset=data/dark")), json_of(get("/v1/stats?dataset=data/light"))});
  check_statistics(post("/v1/merge", Json{{"documents", parts}}.dump()), 0.4, 0.2);
}

TEST_CASE_METHOD(Handlers, "datasets are listed by the paths that a scan accepts", "[server]") {
  CHECK(json_of(get("/v1/datasets")).at("datasets").at(0).at("path") == "data");
  CHECK(json_of(get("/v1/datasets/data/")).at("datasets").at(1).at("path") == "data/light");
  CHECK(json_of(get("/v1/datasets/data/light")).at("images") == 1);
}

TEST_CASE_METHOD(Handlers, "metrics count requests by route pattern, not by path", "[server]") {
  record(request_for("GET", "/v1/jobs/a"), 404);
  record(request_for("GET", "/v1/jobs/b"), 404);
  CHECK_THAT(get("/metrics").body, Contains(R"(requests_total{route="/v1/jobs/{id}",status="404"} 2)") &&
                                       Contains(R"(route="/v1/jobs/{id}",le="0.01"} 0)") &&
                                       Contains(R"(route="/v1/jobs/{id}",le="0.05"} 2)"));
}

TEST_CASE("timestamps are in UTC, with milliseconds", "[server]") {
  CHECK(timestamp(1'000'000'000'007) == "2001-09-09T01:46:40.007Z");
}

TEST_CASE("percent encoding keeps only the unreserved characters of RFC 3986", "[server]") {
  CHECK(percent_encoded("aZ9-._~ +%/\xC3\xA9\xFF") == "aZ9-._~%20%2B%25%2F%C3%A9%FF");
  CHECK(percent_encoded("a/b c", /*keep_slashes=*/true) == "a/b%20c");
}

}  // namespace
}  // namespace pixstat::test
