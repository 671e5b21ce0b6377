#include "core/layout/series.hpp"

#include <fnmatch.h>

#include <algorithm>

#include "core/base/path.hpp"
#include "core/base/text.hpp"
#include "core/base/unit_facts.hpp"
#include "core/conventions/clips.hpp"
#include "core/conventions/own_labels.hpp"
#include "core/conventions/templates.hpp"
#include "core/conventions/words.hpp"
#include "core/layout/channel_tokens.hpp"
#include "core/layout/project.hpp"

namespace pixstat::inline layout {
namespace {

void add_marker(std::string& marker, std::string_view word) {
  if (word.empty()) return;
  marker = marker.empty() ? std::string(word) : marker.substr(0, marker.find('/')) + '/' + std::string(word);
}

std::string_view marker_in(std::string_view name) {
  const std::string_view word = find_marker(name).word;
  return word.empty() && has_preview_word(name) ? preview_marker : word;
}

/// Only the levels of the folders. A folder's files come one after another, so it is remembered.
const SeriesKey& key_of_folder(std::string_view folder, size_t source_size) {
  thread_local std::pair<std::string, size_t> known;
  thread_local SeriesKey key;
  if (folder == known.first && source_size == known.second) return key;
  known = {std::string(folder), source_size};
  key = {};
  for (const std::string_view name : split(folder, '/')) {
    if (name.empty()) continue;
    add_marker(key.marker, marker_in(name));
    const bool is_source = static_cast<size_t>(name.end() - folder.begin()) < source_size;
    append_template(is_source ? without_split_words(name, '0') : name, true, key.shape);
    key.shape += '/';
  }
  return key;
}

std::string_view without_leading_zeros(std::string_view digits) {
  return digits.substr(std::min(digits.find_first_not_of('0'), digits.size() - 1));
}

/// The runs of a name that tell its sample, such as "ulm/0/19/" for ulm_000000_000019_gtFine_labelIds.
std::string sample_name(std::string_view name) {
  std::string sample;
  bool has_number = false;
  for (std::string_view run; !(run = next_run(name)).empty();) {
    const bool is_digits = is_number(run);
    if (!is_digits && is_role_word(run)) {
      if (has_number && !is_one_of(run, "x y l")) break;
      continue;
    }
    has_number = has_number || is_digits;
    sample += lower_case(is_digits ? without_leading_zeros(run) : run);
    sample += '/';
  }
  return sample;
}

/// A name such as "mask.png" leaves it to the folder to tell the sample.
std::string sample_of(std::string_view path) {
  std::string sample = sample_name(name_in(path));
  while (sample.empty() && !(path = folder_of(path)).empty()) sample = sample_name(without_extension(name_in(path)));
  return sample;
}

/// A camera counts whatever it is called.
void make_key_of_clip(std::string_view path, SeriesKey& key) {
  key.header = camera_of(path);
  const std::string word(key.header.empty() ? last_marker(key.marker) : "");
  key.marker = key.header.empty() ? clip_marker : camera_marker;
  key.channel.clear();
  add_marker(key.marker, word);
}

void make_key_of_variable(const UnitFacts& facts, SeriesKey& key) {
  const Variable& variable = *facts.variable;
  key.array = {variable.name, facts.level};
  key.channel.clear();
  if (!variable.grid.empty() && !variable.units.empty()) key.marker.clear();
}

template <class Pattern>
uint64_t first_match(const std::vector<Pattern>& patterns, const std::string& path) {
  const auto found = std::ranges::find_if(patterns, [&](const Pattern& pattern) {
    return ::fnmatch(pattern.glob.c_str(), path.c_str(), FNM_LEADING_DIR) == 0;
  });
  return found == patterns.end() ? 0 : static_cast<uint64_t>(found - patterns.begin()) + 1;
}

Assignment assignment_by(const Project::RolePattern& pattern, const Project& project) {
  const auto first = std::ranges::find_if(project.roles, [&](const Project::RolePattern& other) {
    return other.input == pattern.input && other.channel == pattern.channel && other.series == pattern.series;
  });
  std::string name = pattern.channel.empty() ? pattern.input : pattern.channel;
  if (name.empty()) name = pattern.series;
  return {pattern.input, static_cast<uint64_t>(first - project.roles.begin()), pattern.role,
          name.empty() ? std::string(name_of(pattern.role)) : name, pattern.channel};
}

}  // namespace

std::string_view last_marker(std::string_view marker) {
  return name_in(marker);
}

bool may_mark_labels(std::string_view marker) {
  const std::string_view word = last_marker(marker);
  return !word.empty() && word != clip_marker && word != camera_marker && word != resampled_marker &&
         word != preview_marker && !is_auxiliary_marker(word) && !is_depth_marker(word);
}

std::string sample_key(std::string_view name) {
  return sample_name(without_extension(without_compression(name))) + '/';
}

SeriesNamer::SeriesNamer(const Options& options, bool has_several_sources, std::shared_ptr<const Project> project)
    : is_on_(options.layout == LayoutMode::automatic),
      names_sources_(has_several_sources),
      project_(std::move(project)) {
  if (!options.channel_pattern.empty()) pattern_.emplace(options.channel_pattern);
}

ChannelToken SeriesNamer::token_in(std::string_view path) const {
  if (!pattern_)
    return is_on_ ? find_channel_token(without_extension(without_compression(name_in(path)))) : ChannelToken();
  const auto found = pattern_->find(path);
  return found ? ChannelToken{std::string(*found), *found} : ChannelToken();
}

std::string SeriesNamer::without_channel(std::string_view path) const {
  const std::string_view text = token_in(path).text;
  std::string rest(path.substr(0, path.size() - ending_of(name_in(path)).size()));
  if (const auto at = static_cast<size_t>(text.begin() - path.begin()); !text.empty() && at < rest.size())
    rest.replace(at, text.size(), "_");
  return rest;
}

std::string SeriesNamer::stem_of(std::string_view path, Role role) const {
  std::string stem = without_channel(path);
  const ChannelToken token = token_in(path);
  if (role == Role::channel && token.text.empty() && stem.ends_with(token.name))
    stem.resize(stem.size() - token.name.size());
  return stem;
}

Given SeriesNamer::given_for(const std::string& within) const {
  Given given{.role_pattern = first_match(project_->roles, within),
              .split_pattern = first_match(project_->splits, within)};
  if (given.role_pattern > 0) {
    given.assignment = assignment_by(project_->roles[given.role_pattern - 1], *project_);
  } else if (!project_->roles.empty() && !project_->roles.back().input.empty()) {
    given.assignment = {.order = project_->roles.size(), .role = Role::stray, .series = std::string(unnamed_series)};
  }
  if (!project_->splits.empty()) given.split.emplace();
  if (given.split_pattern > 0)
    given.split->name = split_names.at(static_cast<size_t>(project_->splits[given.split_pattern - 1].split));
  return given;
}

SeriesPlace SeriesNamer::place_of(std::string_view path, size_t within_at, bool is_member,
                                  const UnitFacts* facts) const {
  within_at = std::min(within_at, path.size());
  const size_t named_at = names_sources_ ? 0 : within_at;
  const std::string_view named = path.substr(named_at);
  const std::string_view within = path.substr(within_at);
  const std::string_view name = name_in(named);
  SeriesPlace place{key_of_folder(folder_of(named), within_at - named_at), 0, named_at, facts};
  SeriesKey& key = place.key;
  if (project_) key.given = given_for(std::string(within));
  if (facts != nullptr) key.given.row_split = {facts->split, facts->is_split_listed, facts->is_split_named};
  if (const auto row = is_member && !pattern_ ? parse_number<uint64_t>(name) : std::nullopt) {
    key.shape += "|||#";
    place.rank = *row;
  } else {
    ChannelToken token = token_in(within);
    const std::string_view stem = name.substr(0, name.size() - ending_of(name).size());
    const bool is_in_stem = !token.text.empty() && token.text.begin() >= stem.begin() && token.text.end() <= stem.end();
    append_name_template(name, is_in_stem ? token.word() : "", key.shape);
    place.rank = is_in_stem ? rank_of_name(name_in(without_channel(within))) : rank_of_name(stem);
    add_marker(key.marker, marker_in(name));
    if (token.is_resampled) add_marker(key.marker, resampled_marker);
    key.channel = std::move(token.name);
  }
  if (facts != nullptr && facts->variable && !facts->is_alone) make_key_of_variable(*facts, key);
  if (owner_of_label(named)) std::tie(key.marker, key.channel) = std::pair(own_labels_marker, "");
  if (is_clip_name(named)) make_key_of_clip(named, key);
  if (!is_on_) std::tie(key.marker, key.header) = std::pair(is_marker_of_clips(key.marker) ? clip_marker : "", "");
  return place;
}

std::vector<std::string> SeriesNamer::sample_names(std::string_view path) const {
  const std::string rest = without_channel(path);
  std::vector<std::string> names{sample_of(rest)};
  // A name that has a marker tells nothing by being exact: a_mask and a_mask_1 are both labels of a.
  if (find_marker(name_in(path)).word.empty()) names.insert(names.begin(), "=" + lower_case(name_in(rest)));
  // nnU-Net's case_0001_0000 has the label case_0001.
  if (family_of(token_in(path).name) == TokenFamily::numbered && find_marker(path).word.empty())
    names.push_back(sample_of(rest.substr(0, rest.size() - 5)));
  return names;
}

}  // namespace pixstat::inline layout
