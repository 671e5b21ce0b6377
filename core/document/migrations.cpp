#include "core/document/migrations.hpp"

#include <fmt/format.h>

#include "core/document/image_records.hpp"
#include "core/document/json_fields.hpp"
#include "core/document/state.hpp"

namespace pixstat::inline document {
namespace {

/// For a state, or one of its parts. Rule 1 gave each file to one shard, and rule 2 shared out a lone container. A
/// source named "upload" was one unless it was sharded, since a stream cannot be.
void add_sharing(Json& scan, bool is_sharded) {
  scan["sharing"] = scan.value("split", false) ? 2U : 1U;
  scan.emplace("upload", !is_sharded);
}

/// Without evidence, all warnings are settled but those that come from the sums.
void settle_warnings(Json& state, const Document& document) {
  constexpr std::array from_sums{partial_kind,       mixed_depths_kind,   no_values_kind,
                                 alpha_counted_kind, alpha_unshared_kind, filled_kind};
  for (const Warning& warning : document.warnings) {
    if (std::ranges::count(from_sums, warning.kind) == 0)
      state["evidence"]["settled_warnings"].push_back(write_warning(warning));
  }
}

/// The images of an unused kind were named only in the messages of their problems.
void add_first_paths(const std::string& kind, Json& totals, const Document& document) {
  auto paths = totals.value("first_paths", std::vector<std::string>());
  for (const Problem& problem : document.problems) {
    if (problem.message.starts_with("it is " + kind + ", ") && std::ranges::count(paths, problem.path) == 0)
      paths.push_back(problem.path);
  }
  totals["first_paths"] = paths;
}

/// Hashes of zero say that the images can be compared only by their bytes.
void add_hashes(Json& totals) {
  if (!totals.contains("records") || totals.contains("hashes")) return;
  const auto records = decode_records(totals["records"].get<std::string>(), read_count(totals.at("images")));
  totals["hashes"] = encode_hashes(known(records, "list of images"));
}

Json from_version_1(Json state, const Document& document) {
  const bool has_evidence = state.contains("evidence");
  if (!has_evidence) settle_warnings(state, document);
  for (const auto& [kind, totals] : state.at("kinds").items()) {
    if (!has_evidence) add_first_paths(kind, totals, document);
    add_hashes(totals);
  }
  add_sharing(state, document.options.shard.has_value());
  for (Json& part : state["parts"]) add_sharing(part, part.at("shard_count") != 1);
  return state;
}

}  // namespace

Json migrated_warning(Json warning) {
  if (warning.contains("advice")) return warning;
  if (warning.contains("options")) {
    const Json advice{{"options", warning.at("options")}, {"note", ""}};
    warning["advice"].push_back(advice);
  } else if (warning.contains("exclude")) {
    const Json advice{{"options", {{"exclude", warning.at("exclude")}}}, {"note", "without them"}};
    warning["advice"].push_back(advice);
  }
  return warning;
}

std::optional<Json> migrated_state(const Json& state, const Document& document) {
  const uint64_t version = read_count(state.value("version", Json(1U)));
  if (version == state_version) return std::nullopt;
  if (version == 1) return from_version_1(state, document);
  throw std::invalid_argument(fmt::format("its state has version {}, and this pixstat reads up to {}; upgrade pixstat",
                                          version, state_version));
}

}  // namespace pixstat::inline document
