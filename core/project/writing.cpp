#include "core/project/writing.hpp"

#include <fmt/ranges.h>
#include <fnmatch.h>
#include <nlohmann/json.hpp>
#include <yaml-cpp/emitter.h>

#include <algorithm>

#include "core/base/text.hpp"
#include "core/conventions/splits.hpp"
#include "core/options/table.hpp"

namespace pixstat::inline project {
namespace {

constexpr std::string_view preamble =
    R"(# What pixstat takes this dataset to be. Correct what is wrong, and check it with pixstat ls.
# A pattern matches paths within the source, as --include does: * crosses /. The first that matches decides.
)";

std::string yaml_quoted(std::string_view text) {
  YAML::Emitter emitter;
  emitter << YAML::DoubleQuoted << as_utf8(text);
  return emitter.c_str();
}

std::string yaml_key(std::string_view name) {
  const auto is_plain = [](unsigned char c) { return c < 0x80 && (std::isalnum(c) != 0 || c == '_'); };
  const bool is_word = !name.empty() && std::ranges::all_of(name, is_plain) && (name[0] < '0' || name[0] > '9');
  return is_word && !is_among(lower_case(name), "null true false yes no on off") ? std::string(name)
                                                                                 : yaml_quoted(name);
}

/// YAML cannot hold bytes that are not UTF-8, so a wildcard stands for them.
std::string yaml_glob(std::string_view glob) {
  constexpr std::string_view replacement = "\uFFFD";
  std::string text = as_utf8(glob);
  for (size_t at = 0; (at = text.find(replacement)) != std::string::npos;) text.replace(at, replacement.size(), "*");
  return yaml_quoted(text);
}

/// A pattern that others leave no file for would be an error.
std::vector<std::string> without_covered(std::vector<std::string> globs) {
  for (auto glob = globs.begin(); glob != globs.end();) {
    const auto covers = [&](const std::string& other) {
      return &other != &*glob && (other == *glob || (other.find('?') == std::string::npos &&
                                                     ::fnmatch(other.c_str(), glob->c_str(), FNM_LEADING_DIR) == 0));
    };
    glob = std::ranges::any_of(globs, covers) ? globs.erase(glob) : glob + 1;
  }
  return globs;
}

/// A key with its patterns.
std::string yaml_entry(size_t depth, std::string_view key, const std::vector<std::string>& patterns) {
  const std::vector<std::string> globs = without_covered(patterns);
  const std::string indent(2 * depth, ' ');
  std::string text = fmt::format("{}{}:", indent, yaml_key(key));
  if (globs.size() == 1) return fmt::format("{} {}\n", text, yaml_glob(globs.front()));
  for (const std::string& glob : globs) text += fmt::format("\n{}  - {}", indent, yaml_glob(glob));
  return text + '\n';
}

/// Of the series that `takes` chooses.
template <class Takes>
std::vector<std::string> patterns_of(const std::vector<Series>& all, Takes takes) {
  std::vector<std::string> globs;
  for (const Series& series : all) {
    if (takes(series)) globs.insert(globs.end(), series.patterns.begin(), series.patterns.end());
  }
  return globs;
}

std::string input_text(const Input& input, const std::vector<Series>& all) {
  std::string channels;
  for (const Channel& channel : input.channels) {
    const auto globs = patterns_of(all, [&](const Series& series) {
      return series.role == Role::channel && series.input == input.name && series.channel == channel.name;
    });
    if (!globs.empty()) channels += yaml_entry(3, channel.name, globs);
  }
  // The input's own patterns are only those of the chosen split.
  const auto files = patterns_of(all, [&](const Series& series) { return series.input == input.name; });
  return fmt::format("  {}:\n", yaml_key(input.name)) +
         (channels.empty() ? yaml_entry(2, "files", files) : "    channels:\n" + channels);
}

std::string left_out_text(const std::vector<Series>& all, const Options& options) {
  std::string text;
  for (const Series& series : all) {
    if (series.is_counted() || series.role == Role::labels) continue;
    if (std::ranges::find_first_of(series.patterns, options.exclude) != series.patterns.end()) continue;
    std::vector<std::string> globs(series.patterns.size());
    std::ranges::transform(series.patterns, globs.begin(), yaml_glob);
    text += fmt::format("  # {}: [{}]  # {}\n", yaml_key(series.name), fmt::join(globs, ", "), name_of(series.role));
  }
  return text.empty() ? text : "  # These are left out. To count one, remove the # before it.\n" + text;
}

std::string labels_text(std::vector<Series> all) {
  std::erase_if(all, [](const Series& series) { return series.role != Role::labels || series.patterns.empty(); });
  if (all.empty()) return "";
  std::string text = "\n# Labels are not counted, even if an input matches them.\n";
  if (all.size() == 1) return text + yaml_entry(0, "labels", all[0].patterns);
  text += "labels:\n";
  for (const Series& series : all) text += yaml_entry(1, series.name, series.patterns);
  return text;
}

std::string splits_text(const DatasetSummary& listing) {
  std::string text;
  for (const std::string_view name : split_names) {
    const auto found = listing.split_patterns.find(std::string(name));
    if (found != listing.split_patterns.end() && !found->second.empty()) text += yaml_entry(1, name, found->second);
  }
  return text.empty() ? text : "\n# The numbers are those of train, unless --split chooses others.\nsplits:\n" + text;
}

std::string options_text(const Options& options) {
  std::string text = "\n# Options for every scan, named like the flags. A flag overrides them.\noptions:\n";
  const Json given = options_to_json(options, OptionScope::document);
  for (const auto& [name, value] : given.items()) {
    text += value.is_array() ? yaml_entry(1, name, value.get<std::vector<std::string>>())
                             : fmt::format("  {}: {}\n", name,
                                           value.is_string() ? yaml_quoted(value.get<std::string>()) : value.dump());
  }
  return text + "  # resize: 256\n  # crop: 224\n";
}

std::string layout_text(const DatasetSummary& listing, const Options& options) {
  std::string text =
      "\n# Each input gets numbers of its own, and may have options such as nodata. Other files are left "
      "out.\ninputs:\n";
  for (const Input& input : listing.inputs) text += input_text(input, listing.series);
  text += left_out_text(listing.series, options);
  return text + labels_text(listing.series) + splits_text(listing);
}

}  // namespace

std::string project_text(const DatasetSummary& listing, const Options& options) {
  return std::string(preamble) + layout_text(listing, options) + options_text(options);
}

std::string draft_project_text(const DatasetSummary& listing, const Options& options) {
  std::string text(preamble);
  text += "# These patterns are only a start, since they match other files than pixstat counts by itself.\n";
  const std::string layout = layout_text(listing, options);
  for (const std::string_view line : split(std::string_view(layout).substr(0, layout.size() - 1), '\n'))
    text += fmt::format("{}{}\n", line.empty() ? "" : "# ", line);
  return text + options_text(options);
}

}  // namespace pixstat::inline project
