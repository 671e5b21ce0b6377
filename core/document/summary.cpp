// What was understood of a dataset, in its own nouns.
#include "core/document/summary.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "core/base/text.hpp"
#include "core/conventions/splits.hpp"
#include "core/document/choice.hpp"
#include "core/document/results.hpp"

namespace pixstat::inline document {
namespace {

std::string with_parts(uint64_t wholes, std::string_view noun, uint64_t parts, std::string_view part_noun) {
  return count_of(wholes, noun) + (parts > 0 ? " with " + count_of(parts, part_noun) : "");
}

/// The named arrays that are its channels.
std::set<std::string_view> variables_in(const Input& input, const Document& document) {
  std::set<std::string_view> variables;
  for (const Series& series : document.series) {
    if (series.input == input.name && series.role == Role::channel && series.variable)
      variables.insert(series.variable->name);
  }
  return variables;
}

/// A dataset with one channel has a file for each sample, and then reads as any other.
bool has_channel_files(const UnitCounts& counts) {
  return counts.samples > 0 && counts.samples != counts.used;
}

std::string_view noun_of(const Input& input, const Document& document) {
  const UnitCounts& counts = input.images;
  if (counts.volumes + counts.clips == 0)
    return has_channel_files(counts) && variables_in(input, document).empty() ? "channel file" : "image";
  if (counts.volumes == counts.used) return "volume";
  return counts.clips == counts.used ? "clip" : "item";
}

/// ": 492 RGB + 8 gray".
std::string kinds_of(const Document& document) {
  std::vector<std::pair<Kind, uint64_t>> kinds(document.used_by_kind.rbegin(), document.used_by_kind.rend());
  std::stable_sort(kinds.begin(), kinds.end(), [](const auto& a, const auto& b) { return a.second > b.second; });
  std::vector<std::string> parts;
  for (const auto& [kind, count] : kinds) {
    std::string name = kind.family == Family::rgb ? "RGB" : "gray";
    if (kind.family == Family::bands) name = "with " + count_of(kind.channels, "band");
    if (kind.type != document.dtype) name += fmt::format(" ({})", name_of(kind.type));
    parts.push_back(fmt::format("{} {}", with_commas(count), name));
  }
  return parts.empty() ? "" : fmt::format(": {}", fmt::join(parts, " + "));
}

std::string in_split(const std::string& split) {
  if (split.empty()) return "";
  if (split == all_splits) return " in all splits";
  return fmt::format(" in the {} split{}", fmt::join(base::split(split, ','), " and "),
                     split.find(',') != std::string::npos ? "s" : "");
}

std::string first_line(const Document& document) {
  const auto own = std::ranges::find(document.inputs, document.input, &Input::name);
  std::string text;
  if (document.input.empty()) {
    text = count_of(document.inputs.size(), "input") + in_split(document.split);
  } else {
    const UnitCounts counts = own != document.inputs.end() ? own->images : UnitCounts{document.used};
    const bool is_lone = own != document.inputs.end() && document.inputs.size() == 1;
    text = describe_units(document);
    text += (is_lone ? "" : " of " + document.input) + in_split(document.split);
    if (counts.samples == 0 && counts.used == document.used) text += kinds_of(document);
  }
  if (document.failed > 0) text += fmt::format(". {} failed", count_of(document.failed, "file"));
  if (document.skipped > 0)
    text += fmt::format(". {} {} skipped", count_of(document.skipped, "other file"),
                        document.skipped == 1 ? "was" : "were");
  return text + '.';
}

/// "Other splits are left out: 3 files in val, 2 in test."
std::string other_splits(const Document& document) {
  std::map<std::string_view, uint64_t> files;
  for (const auto& [placement, tally] : *document.state->settled) {
    const Assignment& assignment = placement.assignment;
    const bool counts = document.input.empty() ? assignment.is_counted()
                                               : is_named(assignment, document.input, *document.state->settled);
    if (counts && !is_in_split(placement.split, document.options.split))
      files[placement.split.name] += tally.evidence.files;
  }
  std::vector<std::string> parts;
  for (const std::string_view name : {split_names[0], split_names[1], split_names[2], std::string_view()}) {
    if (files[name] == 0) continue;
    parts.push_back(fmt::format("{} in {}", parts.empty() ? count_of(files[name], "file") : with_commas(files[name]),
                                name.empty() ? "no split" : name));
  }
  return parts.empty() ? "" : fmt::format("Other splits are left out: {}.", list_of(parts));
}

/// "6 labels in 'masks'", for each role that has files.
std::vector<std::string> files_by_role(const std::vector<Series>& all, std::string_view image_noun = "image") {
  const std::array<std::string_view, 6> nouns{image_noun, "file", "label", "depth map", "auxiliary band", "stray file"};
  std::map<Role, std::pair<uint64_t, std::vector<std::string>>> by_role;
  for (const Series& series : all) {
    if (series.images > 0) by_role[series.role].first += series.images;
    if (series.images > 0 && !series.place.empty()) by_role[series.role].second.push_back(series.place);
  }
  std::vector<std::string> texts;
  texts.reserve(by_role.size());
  for (const auto& [role, files] : by_role) {
    texts.push_back(count_of(files.first, nouns.at(static_cast<size_t>(role))) +
                    (files.second.empty() ? "" : " in " + quoted_list(files.second, 3)));
  }
  return texts;
}

}  // namespace

std::string describe_units(const UnitCounts& counts) {
  if (has_channel_files(counts)) {
    return fmt::format("{} in {}", count_of(counts.samples, "sample"),
                       count_of(counts.used, counts.volumes == counts.used ? "volume" : "channel file"));
  }
  std::vector<std::string> parts;
  const uint64_t images = counts.used - std::min(counts.used, counts.volumes + counts.clips);
  if (images > 0 || counts.used == 0) parts.push_back(count_of(images, "image"));
  if (counts.volumes > 0) parts.push_back(with_parts(counts.volumes, "volume", counts.slices, "slice"));
  if (counts.clips > 0) parts.push_back(with_parts(counts.clips, "clip", counts.frames, "frame"));
  return fmt::format("{}", fmt::join(parts, " and "));
}

std::string describe_units(const Input& input, const Document& document) {
  const std::set<std::string_view> variables = variables_in(input, document);
  if (variables.empty()) return describe_units(input.images);
  const size_t channels = input.channels.size();
  return fmt::format("{} of {}{}", count_of(input.images.samples, "sample"), count_of(variables.size(), "variable"),
                     channels > variables.size() ? " in " + count_of(channels, "channel") : "");
}

std::string describe_units(const Document& document) {
  const auto own = std::ranges::find(document.inputs, document.input, &Input::name);
  if (own != document.inputs.end()) return describe_units(*own, document);
  if (!document.input.empty() || document.inputs.empty()) return describe_units(UnitCounts{document.used});
  std::vector<std::string> parts;
  parts.reserve(document.inputs.size());
  for (const Input& input : document.inputs) parts.push_back(describe_units(input, document));
  return fmt::format("{} ({})", count_of(parts.size(), "input"), list_of(parts, 3));
}

std::string_view unit_noun(const Document& document) {
  std::set<std::string_view> nouns;
  for (const Input& input : document.inputs) {
    if (document.input.empty() || input.name == document.input) nouns.insert(noun_of(input, document));
  }
  if (nouns.size() == 1) return *nouns.begin();
  return nouns.contains("volume") || nouns.contains("clip") || nouns.contains("item") ? "item" : "image";
}

std::string describe_split_distances(const Document& document) {
  const auto input = std::ranges::find(document.inputs, document.input, &Input::name);
  if (input == document.inputs.end() || input->splits.size() < 2 || input->splits[0].name != "train") return "";
  const std::vector<Channel>& train = input->splits[0].channels;
  std::vector<std::string> parts;
  for (const Input::OfSplit& split : std::span(input->splits).subspan(1)) {
    double shift = -1;
    double ratio = 1;
    for (size_t i = 0; i < train.size() && split.channels.size() == train.size(); ++i) {
      const Channel& own = split.channels[i];
      if (!(train[i].std > 0) || !own.mean) continue;
      shift = std::max(shift, std::abs(*own.mean - *train[i].mean) / *train[i].std);
      if (const double other = *own.std / *train[i].std; std::abs(other - 1) > std::abs(ratio - 1)) ratio = other;
    }
    if (shift >= 0)
      parts.push_back(fmt::format("the mean of {} differs by {:.2f} std, and its std is {:.2f} times as large",
                                  split.name, shift, ratio));
  }
  return parts.empty() ? "" : fmt::format("Compared with train, {}.", fmt::join(parts, "; "));
}

std::string describe_dataset(const Document& document) {
  std::vector<std::string> lines{first_line(document)};
  for (const Input& input : document.inputs) {
    if (document.inputs.size() == 1 || input.name == document.input) continue;
    lines.push_back(fmt::format("{} {} is {}{}.", document.input.empty() ? "The input" : "The other input", input.name,
                                describe_units(input, document),
                                input.patterns.empty() ? "" : ", from " + list_of(input.patterns, 3)));
  }
  std::vector<Series> uncounted;
  std::ranges::copy_if(document.series, std::back_inserter(uncounted),
                       [&](const Series& series) { return !series.is_counted() && series.name != document.input; });
  const std::vector<std::string> left_out = files_by_role(uncounted);
  if (!left_out.empty()) lines.push_back(fmt::format("Left out: {}.", fmt::join(left_out, "; ")));
  if (document.state) lines.push_back(other_splits(document));
  if (!document.options.config.empty())
    lines.push_back(fmt::format("The project file {} was used.", document.options.config));
  std::erase(lines, "");
  std::ranges::transform(lines, lines.begin(), printable);
  return fmt::format("{}", fmt::join(lines, "\n"));
}

std::string describe_roles(const std::vector<Series>& series, std::string_view noun) {
  const auto texts_of = [&](std::initializer_list<Role> roles) {
    std::vector<Series> some;
    std::ranges::copy_if(series, std::back_inserter(some),
                         [&](auto& one) { return std::ranges::count(roles, one.role) > 0; });
    return files_by_role(some, noun);
  };
  std::vector<std::string> counted = texts_of({Role::images});
  const std::vector<std::string> left_out = texts_of({Role::labels, Role::depth, Role::auxiliary});
  const std::vector<std::string> strays = texts_of({Role::stray});
  std::vector<std::string> channels;
  uint64_t channel_files = 0;
  bool has_variables = false;
  for (const Series& one : series) {
    if (one.role != Role::channel) continue;
    if (std::ranges::count(channels, one.channel) == 0) channels.push_back(one.channel);
    channel_files += one.images;
    has_variables = has_variables || one.variable;
  }
  if (!channels.empty()) {
    counted.insert(counted.begin(),
                   fmt::format("{} as the channel{} {}", count_of(channel_files, has_variables ? "image" : "file"),
                               channels.size() > 1 ? "s" : "", list_of(channels, 16)));
  }
  if (!counted.empty()) counted.front().insert(0, "counted: ");
  if (!left_out.empty())
    counted.push_back(
        fmt::format("left out: {} (to count them, set the option layout to files)", fmt::join(left_out, "; ")));
  if (!strays.empty()) counted.push_back(fmt::format("left out: {}", fmt::join(strays, "; ")));
  const std::string text = fmt::format("{}", fmt::join(counted, "; "));
  return printable(text);
}

}  // namespace pixstat::inline document
