#include "core/scan/listing_json.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "core/document/json_fields.hpp"
#include "core/document/layout_json.hpp"
#include "core/document/refusals.hpp"
#include "core/scan/survey.hpp"

namespace pixstat::inline scanning {
namespace {

Json write_listed_input(const Input& input) {
  Json json{{"name", input.name},
            {"patterns", input.patterns},
            {"channels", column(input.channels, &Channel::name)},
            {"images", write_counts(input.images)},
            {"splits", Json::object()}};
  for (const Input::OfSplit& split : input.splits) json["splits"][split.name]["images"] = write_counts(split.images);
  return json;
}

Json write_listed_series(const Series& series) {
  Json json = write_series(series);
  for (const char* const key : {"mean", "std", "count", "scale"}) json.erase(key);
  return json;
}

}  // namespace

std::string write_listing(const DatasetSummary& listing) {
  return json_text({{"summary", listing.summary},
                    {"inputs", column(listing.inputs, write_listed_input)},
                    {"series", column(listing.series, write_listed_series)},
                    {"splits", listing.splits},
                    {"skipped", listing.skipped},
                    {"warnings", column(listing.warnings, write_warning)}});
}

DatasetSummary read_listing(std::string_view text, std::string_view what) {
  const Json json = parse_json(text, what, Failure::data);
  try {
    DatasetSummary listing{.skipped = read_count(json.at("skipped")), .summary = json.at("summary")};
    json.at("splits").get_to(listing.splits);
    for (const Json& series : json.at("series")) listing.series.push_back(read_series(series));
    for (const Json& warning : json.at("warnings")) listing.warnings.push_back(read_warning(warning));
    return listing;
  } catch (const std::exception& error) {
    throw Error(Failure::data, fmt::format("cannot read {} as a listing: {}", what, reason_of(error)));
  }
}

std::string listed_place(const ScanRequest& request) {
  return printable(base::list_of(labels_of(request), 3));
}

std::optional<Error> refusal_of_listing(const DatasetSummary& listing, const ScanRequest& request) {
  if (!listing.series.empty()) return std::nullopt;
  std::vector<std::string> found;
  if (listing.skipped > 0) found.push_back(count_of(listing.skipped, "other file"));
  return Error(Failure::data, no_images_message(labels_of(request), found, request.options, false));
}

}  // namespace pixstat::inline scanning
