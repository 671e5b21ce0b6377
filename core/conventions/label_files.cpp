#include "core/conventions/label_files.hpp"

#include <algorithm>

#include "core/base/path.hpp"
#include "core/base/text.hpp"
#include "core/conventions/arrays.hpp"

namespace pixstat::inline conventions {
namespace {

bool mentions(std::string_view path, std::initializer_list<std::string_view> words) {
  const std::string text = lower_case(path);
  return std::ranges::any_of(words, [&](std::string_view word) { return text.find(word) != std::string::npos; });
}

}  // namespace

LabelRank rank_of_label(std::string_view path) {
  if (mentions(name_in(path), {"color", "instance"}) || mentions(path, {"segmentationobject"}))
    return LabelRank::coloured_or_instances;
  return mentions(name_in(path), {"trainids"}) ? LabelRank::zero_is_a_class : LabelRank::plain;
}

bool is_label_source(std::string_view source) {
  return names_labels("", source.substr(0, source.find_last_not_of('/') + 1));
}

std::optional<int64_t> usual_ignore_label(std::string_view path) {
  const bool has_one = mentions(path, {"segmentationclass", "segmentationobject", "ann_dir", "trainids"});
  return has_one ? std::optional(255) : std::nullopt;
}

}  // namespace pixstat::inline conventions
