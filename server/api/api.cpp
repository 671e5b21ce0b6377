#include "server/api/api.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <array>

#include "core/base/text.hpp"
#include "core/base/version.hpp"
#include "server/api/stats_request.hpp"

namespace pixstat {
namespace {

constexpr unsigned running_scans = 4;
constexpr size_t waiting_scans = 256;

/// For the exception that is being handled. Only an Error's words are meant for the client: others may hold paths.
http::Response problem_for_exception() {
  try {
    throw;
  } catch (const Error& error) {
    constexpr std::array<unsigned, 5> status_by_failure{400, 404, 403, 422, 503};
    return http::problem(status_by_failure.at(static_cast<size_t>(error.failure())), error.what());
  } catch (const std::exception&) {
    return http::problem(500, "the server failed at this request");
  }
}

/// An export has no place for what the document warns of, so that goes into headers, which hold no file's name.
http::Response export_response(const Target& target, const Document& document) {
  Export result = export_to(target, normalization_of(document));
  if (document.failed > 0)
    result.warnings.push_back(fmt::format("{} left out; the document names them", count_of(document.failed, "image")));
  for (const Warning& warning : document.warnings) result.warnings.push_back("the document warns of " + warning.kind);
  http::Response response{200, std::string(target.content_type), std::move(result.body)};
  for (const std::string& warning : result.warnings) response.headers.emplace_back("Pixstat-Warning", warning);
  return response;
}

http::Response run_scan(const StatsRequest& request, const std::stop_token& gone, const std::stop_token& shutdown) try {
  std::stop_source stop;
  const std::stop_callback when_gone(gone, [&] { stop.request_stop(); });
  const std::stop_callback at_shutdown(shutdown, [&] { stop.request_stop(); });
  const Document document = scan(request.scan, stop.get_token());
  if (request.format == nullptr) return {.body = write_document(document)};
  return export_response(*request.format, document);
} catch (const std::exception&) {
  return problem_for_exception();
}

}  // namespace

struct Api::Call {
  const http::Request& request;
  const std::stop_token& gone;
  const http::Respond& respond;
};

Api::Api(Roots roots, Access access, unsigned threads)
    : roots_(std::move(roots)), access_(std::move(access)), threads_(threads), jobs_(running_scans, waiting_scans) {}

void Api::handle(const http::Request& request, const std::stop_token& gone, const http::Respond& respond) try {
  struct Route {
    std::string_view method;
    std::string_view path;
    void (Api::*answer)(const Call&);
    bool is_public = false;
  };
  static constexpr std::array routes{Route{"GET", "/v1/health", &Api::health, true},
                                     Route{"GET", "/v1/stats", &Api::stats}, Route{"POST", "/v1/stats", &Api::stats}};

  std::vector<std::string> methods;
  for (const Route& route : routes) {
    if (route.path != request.path) continue;
    methods.emplace_back(route.method);
    if (route.method != request.method) continue;
    const bool is_open = route.is_public && !access_.token.empty();
    if (auto refusal = is_open ? std::nullopt : access_.refusal(request)) return respond(std::move(*refusal));
    return (this->*route.answer)({request, gone, respond});
  }
  if (methods.empty()) return respond(http::problem(404, "there is no such route; try /v1/stats?dataset=ROOT"));
  respond(
      http::problem(405, fmt::format("{} takes {}", request.path, list_of(methods)), {{"Allow", list_of(methods)}}));
} catch (const std::exception&) {
  respond(problem_for_exception());
}

void Api::health(const Call& call) {  // NOLINT(readability-convert-member-functions-to-static): a route
  call.respond({.body = json_text({{"status", "ok"}, {"version", version}})});
}

void Api::stats(const Call& call) {
  StatsRequest request = read_stats_request(call.request, roots_);
  request.scan.options.threads = threads_;
  const bool added =
      jobs_.try_add([request = std::move(request), gone = call.gone, respond = call.respond](
                        const std::stop_token& shutdown) { respond(run_scan(request, gone, shutdown)); });
  if (!added) {
    call.respond(
        http::problem(429, fmt::format("{} scans are waiting already", waiting_scans), {{"Retry-After", "5"}}));
  }
}

}  // namespace pixstat
