#include "core/export/values.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "core/document/kind_group.hpp"
#include "core/options/color_text.hpp"

namespace pixstat::inline exporting {
namespace {

std::string blended_over(const std::array<uint8_t, 3>& color) {
  return "blended over " + color_text(color);
}

/// `source` is empty for values as they are stored.
std::string describe_steps(std::string_view source, const Options& options, double divisor) {
  std::vector<std::string> steps;
  if (!source.empty()) steps.emplace_back(source);
  if (options.blend) steps.push_back(blended_over(*options.blend));
  if (options.clip) steps.push_back(clipped_to(*options.clip));
  if (divisor != 1) steps.push_back(fmt::format("{}divided by {}", steps.empty() ? "" : "then ", divisor));
  return steps.empty() ? "as stored" : fmt::format("{}", fmt::join(steps, ", "));
}

std::vector<Kind> physical_kinds(const Document& document) {
  if (!document.state || document.options.stored) return {};
  std::vector<Kind> kinds = KindGroup(document).members();
  std::erase_if(kinds, [](Kind kind) { return !kind.physical; });
  return kinds;
}

}  // namespace

bool is_rescaled(SampleType type, const Options& options) {
  return type == SampleType::float64 && !options.stored;
}

bool is_rescaled(const Document& document) {
  return std::ranges::any_of(physical_kinds(document),
                             [&](Kind kind) { return is_rescaled(kind.type, document.options); });
}

std::string clipped_to(const ClipRange& clip) {
  return fmt::format("clipped to [{}, {}]", clip.low, clip.high);
}

std::string describe_values(const Document& document) {
  std::string_view source = physical_kinds(document).empty() ? "" : "in physical units";
  if (is_rescaled(document)) source = "in physical units (after any slope and intercept)";
  if (source.empty() && !document.options.clip && !document.options.blend && document.scale != 1)
    return fmt::format("{} / {}", name_of(document.dtype), document.scale);
  return fmt::format("{}, {}", name_of(document.dtype), describe_steps(source, document.options, document.scale));
}

std::string describe_input(const Normalization& normalization, double divisor) {
  if (normalization.memory_floats == MemoryFloats::zero_to_one && divisor == normalization.scale &&
      !normalization.options.clip)
    return fmt::format("{} values from 0 to 1", name_of(normalization.dtype));
  return fmt::format(
      "{} values {}", name_of(normalization.dtype),
      describe_steps(normalization.is_rescaled ? "in physical units" : "", normalization.options, divisor));
}

std::vector<std::string> value_warnings(const Normalization& normalization, const Target& target) {
  const Options& options = normalization.options;
  std::vector<std::string> warnings;
  if (normalization.is_rescaled && !target.reads_physical) {
    warnings.emplace_back(
        "the dataset's numbers are for physical values; apply each file's slope and intercept before normalizing, or "
        "scan with the option stored");
  }
  if (options.stored && target.reads_physical) {
    warnings.push_back(
        fmt::format("the dataset's numbers are for stored values, but {} applies a file's slope and intercept; scan "
                    "without the option stored",
                    target.name));
  }
  if (options.blend) {
    warnings.push_back(fmt::format(
        "the dataset's numbers are for images {}; blend transparent input in the same way before normalizing",
        blended_over(*options.blend)));
  }
  if (options.clip && !target.clips) {
    warnings.push_back(
        fmt::format("the dataset's numbers are for values {}; clip the input in the same way before normalizing",
                    clipped_to(*options.clip)));
  }
  return warnings;
}

}  // namespace pixstat::inline exporting
