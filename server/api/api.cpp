#include "server/api/api.hpp"

#include <boost/asio/post.hpp>
#include <boost/asio/thread_pool.hpp>
#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "core/base/memory.hpp"
#include "core/base/text.hpp"
#include "pixstat/version.hpp"
#include "server/api/routes.hpp"

namespace pixstat::inline api {
namespace {

struct Route {
  std::string_view method;
  /// {id} matches one path segment, and {path} matches the rest of the path.
  std::string_view pattern;
  void (*answer)(const Call&);
  /// The route needs no token.
  bool is_public = false;
  /// For routes that accept more than a small JSON body. Throws Error.
  http::Admission (*admit)(const http::Request&) = nullptr;

  /// The value of the pattern's placeholder, if the path matches.
  std::optional<std::string_view> match(std::string_view path) const {
    const size_t placeholder = pattern.find('{');
    if (placeholder == std::string_view::npos) return path == pattern ? std::optional("") : std::nullopt;
    const std::string_view end = pattern.substr(pattern.find('}') + 1);
    if (path.size() < placeholder + end.size() || !path.starts_with(pattern.substr(0, placeholder)) ||
        !path.ends_with(end))
      return {};
    const std::string_view argument = path.substr(placeholder, path.size() - placeholder - end.size());
    const bool fits =
        pattern.ends_with("{path}") || (!argument.empty() && argument.find('/') == std::string_view::npos);
    return fits ? std::optional(argument) : std::nullopt;
  }
};

/// openapi.json describes each.
constexpr std::array routes{
    Route{"GET", "/v1/health", get_health, true},
    Route{"GET", "/v1/stats", answer_stats},
    Route{"POST", "/v1/stats", answer_stats, false, admit_stats_body},
    Route{"GET", "/v1/jobs", get_jobs},
    Route{"POST", "/v1/jobs", post_job},
    Route{"GET", "/v1/jobs/{id}", get_job},
    Route{"DELETE", "/v1/jobs/{id}", delete_job},
    Route{"GET", "/v1/jobs/{id}/events", get_job_events},
    Route{"GET", "/v1/jobs/{id}/result", get_job_result},
    Route{"GET", "/v1/jobs/{id}/manifest", get_job_manifest},
    Route{"GET", "/v1/jobs/{id}/comparison", get_job_comparison},
    Route{"POST", "/v1/merge", post_merge, false, admit_merge_body},
    Route{"GET", "/v1/thumbnail", get_thumbnail},
    Route{"GET", "/v1/datasets", get_datasets},
    Route{"GET", "/v1/datasets/{path}", get_datasets},
    Route{"GET", "/metrics", get_metrics},
    Route{"GET", "/openapi.json", get_openapi},
    Route{"GET", "/", get_page, true},
    Route{"GET", "/page/{id}", get_page, true},
};

const Route* route_for(const http::Request& request) {
  const auto* const found = std::find_if(routes.begin(), routes.end(), [&](const Route& route) {
    return route.method == request.method && route.match(request.path);
  });
  return found == routes.end() ? nullptr : found;
}

http::Response no_route(const http::Request& request) {
  std::vector<std::string> methods;
  for (const Route& route : routes) {
    if (!route.match(request.path)) continue;
    methods.emplace_back(route.method);
    if (route.method == "GET") methods.emplace_back("HEAD");
  }
  if (methods.empty()) return http::problem(404, "there is no such route; /openapi.json lists them");
  return http::problem(405, "this route accepts " + list_of(methods), {{"Allow", list_of(methods)}});
}

}  // namespace

http::Response problem_for(const Error& error) {
  constexpr std::array<unsigned, 7> status_by_failure{400, 404, 403, 422, 503, 429, 500};
  const bool is_temporary = error.failure() == Failure::busy || error.failure() == Failure::cancelled;
  return http::problem(status_by_failure.at(static_cast<size_t>(error.failure())), error.what(),
                       is_temporary ? http::Fields{{"Retry-After", "5"}} : http::Fields(), error.advice());
}

http::Response problem_for_exception() {
  try {
    throw;
  } catch (const Error& error) {
    return problem_for(error);
  } catch (const std::bad_alloc&) {
    return problem_for(out_of_memory());
  } catch (const std::exception& exception) {  // Its message may contain the server's own paths.
    http::Response response = http::problem(500, "internal server error while handling this request");
    response.cause = exception.what();
    return response;
  }
}

void Call::respond_later(boost::asio::thread_pool& pool, std::function<http::Response(const Call&)> work) const {
  boost::asio::post(pool, [call = *this, work = std::move(work)] {
    if (call.gone.stop_requested() && call.request->method == "GET") return;
    try {
      call.respond(work(call));
    } catch (const std::exception&) {
      call.respond(problem_for_exception());
    }
  });
}

void get_health(const Call& call) {
  call.respond({.body = fmt::format("{{\n  \"status\": \"ok\",\n  \"version\": \"{}\"\n}}\n", version)});
}

http::Admission Api::admit(const http::Request& request) try {
  const Route* const route = route_for(request);
  if (route == nullptr) return {no_route(request)};
  const bool is_open = route->is_public && !access_.token.empty();
  if (auto refusal = is_open ? std::nullopt : access_.refusal(request)) return {std::move(refusal)};
  return route->admit != nullptr ? route->admit(request) : http::Admission();
} catch (const std::exception&) {
  return {problem_for_exception()};
}

void Api::handle(std::shared_ptr<const http::Request> request, std::stop_token gone, http::Respond respond) {
  const Route& route = *route_for(*request);
  std::string argument(route.match(request->path).value_or(""));
  const Call call{backend_, std::move(request), std::move(argument), std::move(gone), std::move(respond)};
  try {
    route.answer(call);
  } catch (const std::exception&) {
    call.respond(problem_for_exception());
  }
}

void Api::record(const http::Exchange& exchange) {
  const http::Request& request = exchange.request;
  const Route* const route = route_for(request);
  backend_.requests.add(route != nullptr ? route->pattern : "other", exchange.status, exchange.duration.count());
  // Never log the query, or a path that contains the token: a client may put the token there by mistake.
  const bool contains_token = !access_.token.empty() && request.path.find(access_.token) != std::string::npos;
  const auto shown = [](std::string_view text) { return text.empty() ? "-" : printable(text.substr(0, 200)); };
  backend_.log.write(fmt::format("{} {} {} {} {} bytes {:.3f} s", exchange.peer, shown(request.method),
                                 contains_token ? "-" : shown(request.path), exchange.status, exchange.body_bytes,
                                 exchange.duration.count()));
  if (!exchange.cause.empty()) backend_.log.write("error: " + printable(exchange.cause));
}

}  // namespace pixstat::inline api
