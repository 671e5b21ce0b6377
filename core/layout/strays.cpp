#include "core/layout/strays.hpp"

#include <fmt/format.h>

#include <set>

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

std::string stray_message(const SeriesEvidence& strays, std::string_view noun, const std::string& others,
                          std::string_view flag, const std::vector<std::string>& globs) {
  std::set<std::string> paths;
  for (const SeriesEvidence::Example& example : strays.examples.values()) paths.insert(example.path);
  std::string advice = globs.empty() ? "scan a folder that holds nothing else" : "add";
  for (const std::string& glob : globs) advice += fmt::format(" {} {}", flag, shell_quoted(printable(glob)));
  const bool is_one = strays.files == 1;
  return fmt::format("{}{}: {} among {} {} left out; to count {} instead, {}", printable(*paths.begin()),
                     is_one ? "" : fmt::format(" and {} more", with_commas(strays.files - 1)),
                     count_of(strays.files, noun), others, is_one ? "was" : "were", is_one ? "it" : "them", advice);
}

}  // namespace

Warning stray_clips_warning(const SeriesEvidence& clips, const SeriesEvidence& images, bool has_includes) {
  return {"stray_clips",
          stray_message(clips, "clip", count_of(images.files, "image"), has_includes ? "--exclude" : "--include",
                        globs_by_ending(has_includes ? images : clips)),
          globs_by_ending(clips)};
}

Warning stray_images_warning(const SeriesEvidence& images, const SeriesEvidence& clips) {
  return {"stray_images",
          stray_message(images, "image", count_of(clips.files, "clip"), "--exclude", globs_by_ending(clips))};
}

}  // namespace pixstat::inline layout
