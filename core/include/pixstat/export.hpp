#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/export/normalization.hpp"

namespace pixstat {

struct Export {
  std::string body;
  std::vector<std::string> warnings;
};

/// One consumer's way of writing the numbers.
struct Target {
  enum class Units {
    /// 0 to 1 for bytes.
    scaled,
    /// 0 to 255 for bytes.
    stored,
    /// The document's own.
    document,
  };

  std::string_view name;
  std::string_view description;
  Units units = Units::scaled;
  /// A fmt template; targets.cpp names its arguments.
  std::string_view text;
  std::string_view content_type = "text/plain; charset=utf-8";
  std::string_view separator = ", ";
  bool bgr = false;
  /// It multiplies all channels by one factor.
  bool one_scale = false;
  /// Its word for gray and its word for colour. A target that has them takes only one or three channels.
  std::string_view gray_word;
  std::string_view color_word;
  /// The least std that it heeds.
  double least_std = 0;
  /// In place of the template.
  Export (*write)(const Normalization& normalization) = nullptr;
};

std::span<const Target> targets();
/// Throws Error, with the nearest name.
const Target& target_named(std::string_view name);

/// Throws Error where the target cannot take such a dataset.
Export export_to(const Target& target, const Normalization& normalization);

Export write_batchnorm(const Normalization& normalization);
Export write_csv(const Normalization& normalization);
Export write_markdown(const Normalization& normalization);

}  // namespace pixstat
