#include "core/layout/series.hpp"

#include "core/base/fingerprint.hpp"
#include "core/base/path.hpp"
#include "core/base/text.hpp"
#include "core/conventions/clips.hpp"
#include "core/conventions/own_labels.hpp"
#include "core/conventions/words.hpp"
#include "core/layout/channel_tokens.hpp"

namespace pixstat::inline layout {
namespace {

void add_marker(std::string& marker, std::string_view word) {
  if (word.empty()) return;
  marker = marker.empty() ? std::string(word) : marker.substr(0, marker.find('/')) + '/' + std::string(word);
}

/// A folder's files come one after another, so its marker is remembered.
const std::string& marker_of_folder(std::string_view folder) {
  thread_local std::string known_folder;
  thread_local std::string marker;
  if (folder != known_folder) {
    known_folder = folder;
    marker.clear();
    for (const std::string_view name : split(folder, '/')) add_marker(marker, find_marker(name).word);
  }
  return marker;
}

std::string_view without_leading_zeros(std::string_view digits) {
  return digits.substr(std::min(digits.find_first_not_of('0'), digits.size() - 1));
}

/// The runs of a name that tell its sample, such as "ulm/0/19/" for ulm_000000_000019_gtFine_labelIds. With
/// `drops_index`, it ends before numbers like _0001, which may be a channel in an image and a frame in its label.
std::string sample_name(std::string_view name, bool drops_index) {
  std::string sample;
  size_t kept = 0;
  bool has_number = false;
  for (std::string_view run; !(run = next_run(name)).empty();) {
    const bool is_digits = is_number(run);
    if (!is_digits && is_role_word(run)) {
      if (has_number && !is_one_of(run, "x y l")) break;
      continue;
    }
    const bool is_index = is_digits && run.size() == 4 && run < "0032" && !sample.empty();
    has_number = has_number || is_digits;
    sample += lower_case(is_digits ? without_leading_zeros(run) : run);
    sample += '/';
    if (!is_index || !drops_index) kept = sample.size();
  }
  sample.resize(kept);
  return sample;
}

/// A name such as "mask.png" leaves it to the folder to tell the sample.
std::string sample_of(std::string_view path, bool drops_index) {
  std::string sample = sample_name(name_in(path), drops_index);
  while (sample.empty() && !(path = folder_of(path)).empty())
    sample = sample_name(without_extension(name_in(path)), drops_index);
  return sample;
}

/// A camera counts whatever it is called.
SeriesKey key_of_clip(std::string_view path, const SeriesKey& as_image) {
  if (!camera_of(path).empty()) return {std::string(camera_marker)};
  SeriesKey key{std::string(clip_marker)};
  add_marker(key.marker, last_marker(as_image.marker));
  return key;
}

}  // namespace

std::string_view last_marker(std::string_view marker) {
  return name_in(marker);
}

bool may_mark_labels(std::string_view marker) {
  const std::string_view word = last_marker(marker);
  return !word.empty() && word != clip_marker && word != camera_marker && word != resampled_marker &&
         !is_auxiliary_marker(word) && !is_depth_marker(word);
}

std::string sample_key(std::string_view name) {
  return sample_name(without_extension(without_compression(name)), false) + '/';
}

SeriesNamer::SeriesNamer(LayoutMode layout, const std::string& channel_pattern)
    : is_on_(layout == LayoutMode::automatic) {
  if (!channel_pattern.empty()) pattern_.emplace(channel_pattern);
}

std::string SeriesNamer::without_channel(std::string_view path, SeriesKey& key) const {
  const std::string_view stem = without_extension(without_compression(path));
  ChannelToken token;
  if (!pattern_) {
    token = find_channel_token(name_in(stem));
  } else if (const auto found = pattern_->find(path)) {
    token = {std::string(*found), *found};
  }
  key.channel = std::move(token.name);
  if (token.is_resampled) add_marker(key.marker, resampled_marker);
  std::string rest(stem);
  if (!token.text.empty() && token.text.begin() < stem.end())
    rest.replace(static_cast<size_t>(token.text.begin() - stem.begin()), token.text.size(), "_");
  return rest;
}

SeriesPlace SeriesNamer::place_of(std::string_view path) const {
  if (const auto owner = owner_of_label(path)) return {{std::string(own_labels_marker)}, place_of(*owner).stem};
  SeriesPlace place;
  if (is_on_) place.key.marker = marker_of_folder(folder_of(path));
  if (const std::string_view name = name_in(path); !pattern_ && is_number(name)) {  // As for an array's many images.
    place.stem = hash_of_path(std::string(without_leading_zeros(name)) + '/');
    return place;
  }
  if (is_on_) add_marker(place.key.marker, find_marker(name_in(path)).word);
  if (is_on_ || pattern_) place.stem = hash_of_path(sample_of(without_channel(path, place.key), true));
  if (is_clip_name(path)) place.key = key_of_clip(path, place.key);
  return place;
}

std::vector<std::string> SeriesNamer::sample_names(std::string_view path) const {
  SeriesKey key;
  const std::string rest = without_channel(path, key);
  std::vector<std::string> names{sample_of(rest, false)};
  // A name that has a marker tells nothing by being exact: a_mask and a_mask_1 are both labels of a.
  if (find_marker(name_in(path)).word.empty()) names.insert(names.begin(), "=" + lower_case(name_in(rest)));
  // nnU-Net's case_0001_0000 has the label case_0001.
  if (family_of(key.channel) == TokenFamily::numbered && find_marker(path).word.empty())
    names.push_back(sample_of(rest.substr(0, rest.size() - 5), false));
  return names;
}

}  // namespace pixstat::inline layout
