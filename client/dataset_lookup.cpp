#include "client/dataset_lookup.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>

#include "client/server_client.hpp"
#include "core/base/text.hpp"
#include "core/document/json_fields.hpp"

namespace pixstat::inline client {
namespace {

std::string describe_found(const SavedResult& result) {
  std::string text = result.place.text();
  if (!result.input.empty()) text += ", input " + result.input;
  if (!result.split.empty()) text += ", split " + result.split;
  if (!result.group.empty()) text += ", group " + result.group;
  return text + ": " + result.url();
}

}  // namespace

DatasetLookup::DatasetLookup(const Release& release, const std::string& url) : server_(ServerClient(url).url()) {
  for (const Statement& statement : release.statements()) {
    if (!statement.record || !statement.record->fingerprint) continue;
    const Fingerprint& fingerprint = *statement.record->fingerprint;
    auto dataset = std::ranges::find(datasets_, fingerprint, &Dataset::fingerprint);
    if (dataset == datasets_.end())
      dataset = datasets_.insert(dataset, {fingerprint, {}, find_on_server(url, fingerprint)});
    if (!statement.input.empty() && std::ranges::count(dataset->inputs, statement.input) == 0)
      dataset->inputs.push_back(statement.input);
  }
}

std::string DatasetLookup::text(const std::string& release_path) const {
  if (datasets_.empty())
    return printable(release_path) +
           " has no dataset's fingerprint to look up; pixstat attach adds one from a scan's result\n";
  std::string lines;
  for (const Dataset& dataset : datasets_) {
    const std::string subject = dataset.inputs.empty() ? "" : fmt::format("input {}: ", list_of(dataset.inputs));
    const auto add = [&](const std::string& line) { lines += printable(subject + line) + '\n'; };
    for (const SavedResult& result : dataset.results) add("measured on " + describe_found(result));
    if (dataset.results.empty())
      add(fmt::format("{} has no saved result with the fingerprint {}", server_, dataset.fingerprint.text()));
  }
  return lines;
}

Json DatasetLookup::json() const {
  return column(datasets_, [](const Dataset& dataset) {
    return Json{{"fingerprint", dataset.fingerprint.text()},
                {"inputs", dataset.inputs},
                {"results", column(dataset.results, &SavedResult::json)}};
  });
}

}  // namespace pixstat::inline client
