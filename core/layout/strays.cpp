#include "core/layout/strays.hpp"

#include <fmt/format.h>

#include <set>

#include "core/base/advice.hpp"
#include "core/base/path.hpp"
#include "core/base/text.hpp"

namespace pixstat::inline layout {
namespace {

/// A glob for each ending of the series' files. The images of an array have that of the array.
std::vector<std::string> globs_by_ending(const SeriesEvidence& series) {
  std::set<std::string> globs;
  for (const SeriesEvidence::Example& example : series.examples.values()) {
    std::string_view file = example.path;
    while (!file.empty() && extension_of(file).empty()) file = folder_of(file);
    if (file.empty()) return {};
    globs.insert('*' + glob_escaped(file.substr(without_extension(without_compression(file)).size())));
  }
  return {globs.begin(), globs.end()};
}

/// With `globs` for the option include or exclude, a scan counts the strays instead.
Warning stray_warning(const SeriesEvidence& strays, const std::string& noun, const std::string& others,
                      const std::string& option, const std::vector<std::string>& globs) {
  std::set<std::string> paths;
  for (const SeriesEvidence::Example& example : strays.examples.values()) paths.insert(example.path);
  const bool is_one = strays.files == 1;
  Warning warning{"stray_" + noun + 's',
                  fmt::format("{}{}: {} among {} {} left out", printable(*paths.begin()),
                              is_one ? "" : fmt::format(" and {} more", with_commas(strays.files - 1)),
                              count_of(strays.files, noun), others, is_one ? "was" : "were")};
  if (globs.empty()) warning.message += "; to count those instead, scan a folder that holds nothing else";
  if (!globs.empty()) warning.advice = {with_globs(option, globs, "with the " + noun + "s instead")};
  return warning;
}

}  // namespace

Warning stray_clips_warning(const SeriesEvidence& clips, const SeriesEvidence& images, bool has_includes) {
  Warning warning = stray_warning(clips, "clip", count_of(images.files, "image"), has_includes ? "exclude" : "include",
                                  globs_by_ending(has_includes ? images : clips));
  if (const auto globs = globs_by_ending(clips); !globs.empty())
    warning.advice.push_back(with_globs("exclude", globs, "without the clips, and so without this warning"));
  return warning;
}

Warning stray_images_warning(const SeriesEvidence& images, const SeriesEvidence& clips) {
  return stray_warning(images, "image", count_of(clips.files, "clip"), "exclude", globs_by_ending(clips));
}

}  // namespace pixstat::inline layout
