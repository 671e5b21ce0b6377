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

enum class Audience { owner, reader, anyone };

/// For a route that takes a scan's options, and so checks its query itself; and for the page, whose links may come
/// with any.
constexpr std::string_view any_parameters = "*";
constexpr std::string_view result_form = "format input split";

struct Route {
  std::string_view method;
  /// {path} matches the rest of the path, and any other placeholder one segment.
  std::string_view pattern;
  void (*answer)(const Call&);
  /// Those of its query, with spaces between them.
  std::string_view parameters;
  Audience audience = Audience::owner;
  /// For routes that accept more than a small JSON body. Throws Error.
  http::Admission (*admit)(const http::Request&) = nullptr;

  /// The values of the pattern's placeholders, if the path matches.
  std::optional<std::array<std::string_view, 2>> match(std::string_view path) const {
    std::array<std::string_view, 2> arguments;
    std::string_view rest = pattern;
    for (size_t i = 0, start = 0; (start = rest.find('{')) != std::string_view::npos; ++i) {
      if (!path.starts_with(rest.substr(0, start))) return {};
      path.remove_prefix(start);
      const bool takes_rest = rest.substr(start) == "{path}";
      arguments.at(i) = takes_rest ? path : path.substr(0, path.find('/'));
      if (arguments.at(i).empty() && !takes_rest) return {};
      path.remove_prefix(arguments.at(i).size());
      rest.remove_prefix(rest.find('}') + 1);
    }
    return path == rest ? std::optional(arguments) : std::nullopt;
  }

  /// Throws Error.
  void check_query(const http::Fields& query) const {
    if (parameters == any_parameters || query.empty()) return;
    if (parameters.empty()) {
      throw Error(Failure::usage, fmt::format("this route takes no query parameter, and got '{}'",
                                              printable(query.front().first.substr(0, 80))));
    }
    const auto names = split(parameters, ' ');
    for (const auto& [name, value] : query) {
      if (std::ranges::count(names, name) == 0)
        throw Error(Failure::usage, no_such("query parameter", name, {names.begin(), names.end()}));
    }
  }
};

/// openapi.json describes each.
constexpr std::array routes{
    Route{"GET", "/v1/health", get_health, "", Audience::anyone},
    Route{"GET", "/v1/stats", answer_stats, any_parameters},
    Route{"POST", "/v1/stats", answer_stats, any_parameters, Audience::owner, admit_stats_body},
    Route{"GET", "/v1/listing", answer_listing, any_parameters},
    Route{"POST", "/v1/listing", answer_listing},
    Route{"GET", "/v1/jobs", get_jobs, "dataset"},
    Route{"POST", "/v1/jobs", post_job, any_parameters},
    Route{"GET", "/v1/jobs/{id}", get_job},
    Route{"DELETE", "/v1/jobs/{id}", delete_job},
    Route{"GET", "/v1/jobs/{id}/events", get_job_events},
    Route{"GET", "/v1/jobs/{id}/result", get_job_result, "format input split thumbnails"},
    Route{"GET", "/v1/jobs/{id}/manifest", get_job_manifest, "format"},
    Route{"GET", "/v1/jobs/{id}/comparison", get_job_comparison, "with input split"},
    Route{"POST", "/v1/merge", post_merge, result_form, Audience::owner, admit_merge_body},
    Route{"GET", "/v1/results", get_results, "fingerprint latest", Audience::reader},
    Route{"GET", "/v1/results/{name}", get_versions, "limit before", Audience::reader},
    Route{"POST", "/v1/results/{name}", post_result, "", Audience::owner, admit_saved_body},
    Route{"GET", "/v1/results/{name}/{version}", get_result, result_form, Audience::reader},
    Route{"PUT", "/v1/results/{name}/{version}", put_result, "", Audience::owner, admit_saved_body},
    Route{"DELETE", "/v1/results/{name}/{version}", delete_result},
    Route{"GET", "/v1/results/{name}/{version}/comparison", get_result_comparison, "with input split",
          Audience::reader},
    Route{"GET", "/v1/watches", get_watches},
    Route{"GET", "/v1/watches/{name}", get_watch},
    Route{"PUT", "/v1/watches/{name}", put_watch, "", Audience::owner, admit_saved_body},
    Route{"DELETE", "/v1/watches/{name}", delete_watch},
    Route{"POST", "/v1/watches/{name}/check", post_watch_check},
    Route{"POST", "/v1/watches/{name}/accept", post_watch_acceptance},
    Route{"GET", "/v1/backup", get_backup},
    Route{"GET", "/v1/thumbnail", get_thumbnail, any_parameters},
    Route{"GET", "/v1/datasets", get_datasets},
    Route{"GET", "/v1/datasets/{path}", get_datasets},
    Route{"GET", "/metrics", get_metrics},
    Route{"GET", "/openapi.json", get_openapi},
    Route{"GET", "/", get_page, any_parameters, Audience::anyone},
    Route{"GET", "/page/{id}", get_page, any_parameters, Audience::anyone},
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

namespace {

/// For the exception that is being handled.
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

}  // namespace

std::optional<std::string> Call::parameter(std::string_view name) const {
  std::optional<std::string> found;
  for (const auto& [key, value] : request->query) {
    if (key == name && std::exchange(found, value)) throw Error(Failure::usage, fmt::format("give {} only once", name));
  }
  return found;
}

bool Call::is_true(std::string_view name) const {
  const std::string value = parameter(name).value_or("false");
  if (value != "true" && value != "false") throw Error(Failure::usage, fmt::format("{} takes true or false", name));
  return value == "true";
}

void Call::attempt(const std::function<void()>& work) const try { work(); } catch (const std::exception&) {
  respond(problem_for_exception());
}

void Call::respond_later(boost::asio::thread_pool& pool, std::function<http::Response(const Call&)> work) const {
  boost::asio::post(pool, [call = *this, work = std::move(work)] {
    if (call.gone.stop_requested() && call.request->method == "GET") return;
    call.attempt([&] { call.respond(work(call)); });
  });
}

http::Response current_json(const Json& json) {
  return {.body = json_text(json), .headers = {{"Cache-Control", "no-store"}}};
}

void get_health(const Call& call) {
  call.respond({.body = fmt::format("{{\n  \"status\": \"ok\",\n  \"version\": \"{}\"\n}}\n", version)});
}

http::Admission Api::admit(const http::Request& request) try {
  const Route* const route = route_for(request);
  if (route == nullptr) return {no_route(request)};
  const bool is_open = route->audience == Audience::anyone && !access_.token.empty();
  if (auto refusal = is_open ? std::nullopt : access_.refusal(request, route->audience == Audience::reader))
    return {std::move(refusal)};
  route->check_query(request.query);
  return route->admit != nullptr ? route->admit(request) : http::Admission();
} catch (const std::exception&) {
  return {problem_for_exception()};
}

void Api::handle(std::shared_ptr<const http::Request> request, std::stop_token gone, http::Respond respond) {
  const Route& route = *route_for(*request);
  const auto [first, second] = route.match(request->path).value();
  const Call call{
      backend_,        request,           std::string(first), std::string(second), access_.is_reader(*request),
      std::move(gone), std::move(respond)};
  call.attempt([&] { route.answer(call); });
}

void Api::record(const http::Exchange& exchange) {
  const http::Request& request = exchange.request;
  const Route* const route = route_for(request);
  backend_.requests.add(route != nullptr ? route->pattern : "other", exchange.status, exchange.duration.count());
  // Never log the query, or a path that contains the token: a client may put the token there by mistake.
  const bool contains_token = access_.reveals_token(request.path);
  const auto shown = [](std::string_view text) { return text.empty() ? "-" : printable(text.substr(0, 200)); };
  backend_.log.write(fmt::format("{} {} {} {} {} bytes {:.3f} s", exchange.peer, shown(request.method),
                                 contains_token ? "-" : shown(request.path), exchange.status, exchange.body_bytes,
                                 exchange.duration.count()));
  if (!exchange.cause.empty()) backend_.log.write("error: " + printable(exchange.cause));
}

}  // namespace pixstat::inline api
