#include "core/layout/roles.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "core/base/advice.hpp"
#include "core/base/path.hpp"
#include "core/base/text.hpp"
#include "core/conventions/clips.hpp"
#include "core/conventions/own_labels.hpp"
#include "core/conventions/words.hpp"
#include "core/image/kind.hpp"
#include "core/layout/channels.hpp"
#include "core/layout/globs.hpp"
#include "core/layout/strays.hpp"

namespace pixstat::inline layout {
namespace {

using ByName = std::map<std::string, SeriesEvidence>;
using Example = SeriesEvidence::Example;

bool is_mostly_flat(const SeriesEvidence& series) {
  return series.measured > 0 && 5 * series.flat >= 4 * series.measured && 2 * series.measured >= series.decoded();
}

bool is_mostly_colored(const SeriesEvidence& series) {
  return 2 * series.colored > series.decoded();
}

bool is_one_deep_channel(const SeriesEvidence& series) {
  return series.colored == 0 &&
         std::ranges::all_of(series.kinds, [](const auto& kind) { return bytes_of(kind.first.type) > 1; });
}

bool has_label_word(const std::string& marker) {
  return !marker.empty() && marker != clip_marker && marker != camera_marker;
}

/// The role that a series has if it pairs with images. One of which nothing could be decoded goes by its name.
Role role_by_content(const std::string& marker, const SeriesEvidence& series) {
  const std::string_view word = last_marker(marker);
  if (!has_label_word(marker)) return Role::images;
  if (word == own_labels_marker) return Role::labels;
  if (word == resampled_marker || is_auxiliary_marker(word)) return Role::auxiliary;
  const bool is_flat = is_mostly_flat(series) || series.measured == 0;
  if (is_depth_marker(word)) return is_flat || is_one_deep_channel(series) ? Role::depth : Role::images;
  return is_flat ? Role::labels : Role::images;
}

std::vector<std::string> paths_of(const SeriesEvidence& series) {
  std::vector<std::string> paths;
  for (const Example& example : series.examples.values()) paths.push_back(example.path);
  return paths;
}

std::string marked_place(const SeriesEvidence& series) {
  std::set<std::string> places;
  for (const Example& example : series.examples.values()) places.insert(place_of_marker(example.path));
  const std::string_view name = name_in(*places.begin());
  const bool have_one_name =
      std::ranges::all_of(places, [&](const std::string& place) { return name_in(place) == name; });
  return places.size() > 3 && have_one_name ? "*/" + std::string(name) : list_of({places.begin(), places.end()}, 3);
}

Series summary_of(Role role, std::string place, const SeriesEvidence& evidence) {
  Series series{role, std::move(place), "", evidence.files};
  std::set<Kind> kinds;
  for (const auto& [kind, count] : evidence.kinds) kinds.insert(kind.plain());
  series.kinds.assign(kinds.begin(), kinds.end());
  return series;
}

/// A clip has the pixels of thousands of images, so only one of the two sorts counts: the images, unless the clips are
/// more or are a robot's cameras.
void leave_out_strays(ByName& by_marker, const LayoutHints& hints, DatasetLayout& layout) {
  SeriesEvidence clips;
  SeriesEvidence images;
  uint64_t unlike_labels = 0;
  for (const auto& [marker, series] : by_marker) {
    (is_marker_of_clips(marker) ? clips : images).merge(series);
    if (!is_marker_of_clips(marker) && role_by_content(marker, series) == Role::images) unlike_labels += series.files;
  }
  if (clips.files == 0 || images.files == 0) return;

  const bool counts_clips = clips.files > unlike_labels || by_marker.contains(std::string(camera_marker));
  for (const auto& [marker, series] : by_marker) {
    if (is_marker_of_clips(marker) != counts_clips) layout.left_out[marker] = Role::stray;
  }
  std::erase_if(by_marker, [&](const auto& entry) { return layout.left_out.contains(entry.first); });
  const SeriesEvidence& strays = counts_clips ? images : clips;
  layout.series.push_back(summary_of(Role::stray, strays.folder, strays));
  layout.warnings.push_back(counts_clips ? stray_images_warning(images, clips)
                                         : stray_clips_warning(clips, images, hints.has_includes));
}

/// Sorts the series that have a marker into those that are left out, those that count, and those in doubt.
class LabelJudge {
 public:
  LabelJudge(const ByName& by_marker, bool is_part) : is_part_(is_part) {
    for (const auto& [marker, series] : by_marker) {
      if (series.files > 0 && role_by_content(marker, series) == Role::images) images_.push_back(&series);
    }
  }

  /// Handwriting and line drawings are flat too, so a class that is called "gt" needs a partner that is not.
  bool is_left_out(Role role, const SeriesEvidence& series) const {
    return role != Role::images && std::ranges::any_of(images_, [&](const SeriesEvidence* partner) {
             const bool fits = role == Role::depth ? is_mostly_colored(*partner) : is_clearly_images(*partner);
             return fits && (is_part_ || series.pairs_with(*partner));
           });
  }

  /// For a series that counts: whether two of the three kinds of evidence say that it should not.
  bool is_in_doubt(Role role, const SeriesEvidence& series) const {
    return std::ranges::any_of(images_, [&](const SeriesEvidence* partner) {
      if (partner == &series) return false;
      if (!series.pairs_with(*partner))
        return role != Role::images && series.measured > 0 && is_clearly_images(*partner);
      return role != Role::images || 4 * series.flat > series.measured ||
             (series.colored == 0 && is_mostly_colored(*partner));
    });
  }

 private:
  static bool is_clearly_images(const SeriesEvidence& series) {
    return !is_mostly_flat(series) || has_image_word(series.examples.values().begin()->path);
  }

  bool is_part_;
  std::vector<const SeriesEvidence*> images_;
};

/// Flat gray files without a marker, which pair with colour images.
std::vector<std::string> globs_of_unmarked_masks(const SeriesEvidence& series) {
  SeriesEvidence flat;
  SeriesEvidence colored;
  std::vector<std::string> others;
  for (const Example& example : series.examples.values()) {
    if (example.is_flat) flat.examples.offer(example);
    if (example.has_color) colored.examples.offer(example);
    if (!example.is_flat) others.push_back(example.path);
  }
  return flat.pairs_with(colored) ? separating_globs(paths_of(flat), others, false) : std::vector<std::string>();
}

std::optional<Warning> masks_warning(const ByName& counted, const std::set<std::string>& in_doubt) {
  std::vector<std::string> suspects;
  std::vector<std::string> others;
  std::vector<std::string> places;
  for (const auto& [marker, series] : counted) {
    std::ranges::copy(paths_of(series), std::back_inserter(in_doubt.contains(marker) ? suspects : others));
    if (in_doubt.contains(marker)) places.push_back(marked_place(series));
  }
  std::vector<std::string> globs = separating_globs(suspects, others, true);
  if (counted.contains("")) {
    for (const std::string& glob : globs_of_unmarked_masks(counted.at(""))) {
      globs.push_back(glob);
      places.push_back(glob.ends_with("/*") ? glob.substr(0, glob.size() - 2) : glob);
    }
  }
  if (places.empty()) return std::nullopt;
  const std::string message =
      fmt::format("the files in {} may be labels, and were counted as images", printable(list_of(places, 3)));
  if (globs.empty()) return Warning{"masks", message + "; if they are labels, scan a folder that does not hold them"};
  return Warning{"masks", message, {with_globs("exclude", globs, "without them")}};
}

void summarize_counted(const ByName& by_token, DatasetLayout& layout) {
  SeriesEvidence images;
  for (const auto& [token, series] : by_token) {
    if (std::ranges::count(layout.channel_tokens, token) == 0) images.merge(series);
  }
  std::vector<Series> counted;
  for (size_t i = 0; i < layout.channel_tokens.size(); ++i) {
    const SeriesEvidence& series = by_token.at(layout.channel_tokens[i]);
    counted.push_back(summary_of(Role::channel, series.folder, series));
    counted.back().channel = layout.channel_names[i];
  }
  if (images.files > 0) counted.push_back(summary_of(Role::images, images.folder, images));
  layout.series.insert(layout.series.begin(), counted.begin(), counted.end());
}

}  // namespace

std::string_view name_of(Role role) {
  constexpr std::array<std::string_view, 6> names{"images", "channel", "labels", "depth", "auxiliary", "stray"};
  return names.at(static_cast<size_t>(role));
}

std::string describe_series(const std::vector<Series>& series) {
  constexpr std::array<std::string_view, 6> nouns{"image",     "file",           "label",
                                                  "depth map", "auxiliary band", "stray file"};
  std::vector<std::string> counted;
  std::vector<std::string> left_out;
  std::vector<std::string> strays;
  std::vector<std::string> channels;
  uint64_t channel_files = 0;
  for (const Series& one : series) {
    if (one.role == Role::channel) {
      channels.push_back(one.channel);
      channel_files += one.images;
      continue;
    }
    auto& uncounted = one.role == Role::stray ? strays : left_out;
    (one.is_counted() ? counted : uncounted)
        .push_back(count_of(one.images, nouns.at(static_cast<size_t>(one.role))) +
                   (one.place.empty() ? "" : " in " + one.place));
  }
  if (!channels.empty()) {
    counted.insert(counted.begin(), fmt::format("{} as the channel{} {}", count_of(channel_files, "file"),
                                                channels.size() > 1 ? "s" : "", list_of(channels, 16)));
  }
  std::string text = fmt::format("{}", fmt::join(counted, "; "));
  if (!left_out.empty())
    text += fmt::format("; left out: {} (use --layout files to count them)", fmt::join(left_out, "; "));
  if (!strays.empty()) text += fmt::format("; left out: {}", fmt::join(strays, "; "));
  return printable(text);
}

DatasetLayout decide_layout(const std::map<SeriesKey, const SeriesEvidence*>& series, const LayoutHints& hints) {
  // A resampled band counts where the band itself is missing, as in a scan of the folder R20m.
  const auto marker_of = [&](const SeriesKey& key) {
    return key.marker == resampled_marker && !series.contains({"", key.channel}) ? "" : key.marker;
  };
  ByName by_marker;
  for (const auto& [key, evidence] : series) {
    if (evidence->files > 0) by_marker[marker_of(key)].merge(*evidence);
  }

  DatasetLayout layout;
  leave_out_strays(by_marker, hints, layout);
  const size_t stray_series = layout.left_out.size();
  const LabelJudge judge(by_marker, hints.is_part);
  std::set<std::string> in_doubt;
  for (const auto& [marker, evidence] : by_marker) {
    const Role role = role_by_content(marker, evidence);
    if (judge.is_left_out(role, evidence)) {
      layout.left_out[marker] = role;
      layout.series.push_back(summary_of(role, marked_place(evidence), evidence));
    } else if (has_label_word(marker) && judge.is_in_doubt(role, evidence)) {
      in_doubt.insert(marker);
    }
  }
  std::erase_if(by_marker, [&](const auto& entry) { return layout.left_out.contains(entry.first); });

  ByName by_token;
  for (const auto& [key, evidence] : series) {
    if (layout.left_out.contains(marker_of(key))) continue;
    by_token[key.channel].merge(*evidence);
    layout.counted.insert(key);
  }
  decide_channels(by_token, hints, layout);
  summarize_counted(by_token, layout);

  if (layout.left_out.size() > stray_series)
    layout.warnings.push_back({std::string(labels_kind), describe_series(layout.series)});
  if (const auto warning = hints.is_part ? std::nullopt : masks_warning(by_marker, in_doubt))
    layout.warnings.push_back(*warning);
  return layout;
}

}  // namespace pixstat::inline layout
