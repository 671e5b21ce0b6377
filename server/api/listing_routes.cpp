#include <nlohmann/json.hpp>

#include "core/document/json_fields.hpp"
#include "core/scan/listing_json.hpp"
#include "server/api/routes.hpp"
#include "server/api/stats_request.hpp"

namespace pixstat::inline api {
namespace {

http::Response listing_response(const Ending& ending, const ScanRequest& request) {
  if (ending.error) return problem_for(*ending.error);
  const DatasetSummary listing = read_listing(ending.document, "the listing");
  const std::optional<Error> refusal = refusal_of_listing(listing, request);
  if (!refusal) return with_etag({.body = ending.document});
  // A warning may say why nothing was found, as that of a glob which matches nothing does.
  http::Response response = problem_for(*refusal);
  Json problem = Json::parse(response.body);
  problem["warnings"] = column(listing.warnings, write_warning);
  response.body = json_text(problem);
  return response;
}

}  // namespace

void answer_listing(const Call& call) {
  const ScanRequest request = read_listing_request(*call.request, call.backend.roots);
  const auto answer = [call, request](const Ending& ending) {
    call.attempt([&] { call.respond(apply_if_none_match(listing_response(ending, request), *call.request)); });
  };
  call.backend.queue.add(request, {call.gone, answer});
}

}  // namespace pixstat::inline api
