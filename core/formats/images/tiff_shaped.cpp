// tifffile describes an array as JSON: {"shape": [5, 2, 32, 32], "axes": "ZCYX"}. The axes are optional.
#include <nlohmann/json.hpp>

#include "core/formats/images/tiff_stack.hpp"

namespace pixstat::inline formats {
namespace {

constexpr size_t max_shaped_description_bytes = size_t{1} << 20;

/// Our letter for one of tifffile's, where the axes after those of the pages are `within_page`.
char page_axis_letter(char letter, std::string_view within_page) {
  if (letter == 'Y' && (within_page == "XC" || within_page == "XS")) return 'H';
  if (!within_page.starts_with("YX") && !within_page.ends_with("YX") && !within_page.starts_with('X')) return '?';
  if (letter == 'C' || letter == 'S') return within_page.starts_with('X') ? '?' : 'C';
  return letter == 'Z' || letter == 'T' ? letter : '?';
}

/// tifffile's S stands for the samples of a colour, and its Q for an axis that it cannot name.
TiffStack::Samples meaning_of_samples(std::string_view within_page) {
  if (within_page.size() != 3 || within_page.find("YX") == std::string_view::npos) return TiffStack::Samples::as_tagged;
  const char letter = within_page.starts_with("YX") ? within_page.back() : within_page.front();
  if (letter == 'S' || letter == 'Q') return TiffStack::Samples::as_tagged;
  return letter == 'Z' || letter == 'T' || letter == 'I' ? TiffStack::Samples::slices : TiffStack::Samples::channels;
}

}  // namespace

std::optional<DescribedPages> describe_tifffile(std::string_view description, const ImageInfo& page) {
  if (!description.starts_with('{') || description.size() > max_shaped_description_bytes) return std::nullopt;
  const auto json = nlohmann::json::parse(description, nullptr, false);
  if (!json.is_object() || !json.contains("shape") || !json["shape"].is_array()) return std::nullopt;
  DescribedPages described;
  for (const auto& size : json["shape"]) {
    if (!size.is_number_unsigned() || size == 0 || size > UINT32_MAX) return std::nullopt;
    described.axes.push_back({'?', size.get<uint64_t>()});
  }
  const std::string letters = json.contains("axes") && json["axes"].is_string() ? json["axes"].get<std::string>() : "";
  const bool has_letters = letters.size() == described.axes.size();

  // The last axes are those within a page.
  for (uint64_t rest = page.width * page.height * page.samples; rest > 1; described.axes.pop_back()) {
    if (described.axes.empty() || rest % described.axes.back().size != 0) return std::nullopt;
    rest /= described.axes.back().size;
  }
  if (has_letters && page.samples > 1)
    described.stack.samples = meaning_of_samples(std::string_view(letters).substr(described.axes.size()));
  for (size_t i = 0; i < described.axes.size(); ++i) {
    PageAxis& axis = described.axes[i];
    if (has_letters)
      axis.letter = page_axis_letter(letters[i], std::string_view(letters).substr(described.axes.size()));
    if (axis.letter == '?' && axis.size > 1) described.is_named = false;
  }
  return described;
}

}  // namespace pixstat::inline formats
