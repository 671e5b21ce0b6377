#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "client/front_end.hpp"
#include "client/output_name.hpp"
#include "client/scan_request.hpp"
#include "core/base/address.hpp"
#include "core/base/atomic_file.hpp"
#include "core/base/path.hpp"
#include "core/base/text.hpp"
#include "core/conventions/project_files.hpp"
#include "core/layout/project.hpp"
#include "core/project/writing.hpp"

namespace pixstat::inline client {
namespace {

constexpr std::string_view init_help =
    R"(Writes a project file with a dataset's inputs, labels and splits, which you can correct.

Usage:
  pixstat init SOURCE [-o FILE] [OPTIONS]

Arguments:
{SOURCE}

Examples:
  pixstat init data -o data/pixstat.yaml
  pixstat init data.zip --exclude 'previews/*'
  pixstat data.zip --config pixstat.yaml

It never replaces a file. A scan reads the pixstat.yaml in the top folder of its source, or the file
that --config names.
)";

auto counts_in(const DatasetSummary& listing) {
  std::map<std::pair<std::string, std::string>, uint64_t> counts;
  for (const Input& input : listing.inputs) {
    counts[{input.name, ""}] = input.images.used;
    for (const Input::OfSplit& split : input.splits) counts[{input.name, split.name}] = split.images.used;
  }
  return counts;
}

bool states(const std::string& text, const DatasetSummary& listing, const std::string& source) try {
  return counts_in(list_dataset(request_for({source}, {.project = text}))) == counts_in(listing);
} catch (const Error&) {
  return false;
}

/// Globs are coarser than what tells series apart, so the text is tried out. Where an input's patterns also match files
/// that are left out, it must exclude those.
std::string tried_text(const DatasetSummary& listing, const std::string& source, const Options& options) {
  std::string plain = project_text(listing, options);
  if (states(plain, listing, source)) return plain;
  Options narrower = options;
  for (const Series& series : listing.series) {
    if (!series.is_counted() && series.role != Role::labels)
      narrower.exclude.insert(narrower.exclude.end(), series.patterns.begin(), series.patterns.end());
  }
  std::string excluding = project_text(listing, narrower);
  if (excluding != plain && states(excluding, listing, source)) return excluding;
  front_end().warn(
      {"patterns", "no patterns were found that separate these series, so the file has them only as comments"});
  return draft_project_text(listing, options);
}

std::string scan_with(const std::string& source, const std::string& file) {
  std::error_code missing;
  const bool is_found = std::filesystem::equivalent(file, join_path(source, project_name), missing);
  return command_for({source}, {.config = is_found ? "" : file}).text();
}

}  // namespace

int init_command() {
  Options options;
  std::optional<std::string> output;
  std::vector<Flag> flags{
      {"output", "FILE", "write the YAML to FILE (default: ./pixstat.yaml); -o - prints it", store(output), 'o'}};
  add_scan_flags("init", options, flags);
  const auto sources = front_end().parse(init_help, flags);
  if (!sources) return 0;
  if (sources->size() != 1)
    refuse_operands("usage: pixstat init SOURCE [-o FILE]; to scan a source named init, write ./init", *sources, 1,
                    output || sources->empty() || !has_extension(sources->back(), ".yaml .yml") ? "" : "-o");
  expect_sources(*sources, /*takes_list=*/false);
  const std::string file = output.value_or(std::string(project_name));
  check_output_name(file, "YAML", ".yaml .yml");
  if (file != "-") check_new_output(file);

  ScanRequest request = request_for(*sources, options);
  request.project = std::make_shared<Project>();  // In place of a file that the dataset may have.
  const DatasetSummary listing = list_dataset(request);
  for (const Warning& warning : listing.warnings) front_end().warn(warning);
  if (listing.series.empty()) throw Error(Failure::data, "no images in " + in_quotes(shown_address(sources->front())));

  const std::string text = tried_text(listing, sources->front(), options);
  if (file != "-") write_new_output(file, as_bytes(text));
  front_end().print(file == "-"
                        ? text
                        : fmt::format("{}\n\nWrote {}. Correct what is wrong in it, and then run:\n  {}\n",
                                      trimmed(listing.summary), printable(file), scan_with(sources->front(), file)));
  return 0;
}

}  // namespace pixstat::inline client
