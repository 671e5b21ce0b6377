#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "pixstat/document.hpp"

namespace pixstat {

using Numbers = std::vector<double>;

/// "[0.5, 1.0]" without its brackets, with every digit that a double needs.
std::string joined(const Numbers& numbers, std::string_view separator = ", ");
/// "[0.485, 0.456, 0.406]", to six digits, for messages.
std::string brief(const Numbers& numbers);

/// What a model needs to know about its dataset. It comes from a document, or from the record that `attach` writes.
struct Normalization {
  std::vector<Channel> channels;
  double scale = 1;
  SampleType dtype = SampleType::uint8;
  std::optional<uint64_t> images;
  std::optional<Fingerprint> fingerprint;
  /// Without the options that name files.
  Options options;
  /// Only a record has these.
  std::string weights_sha256;
  bool baked = false;
  /// The numbers come from one shard, or from a merge with missing shards.
  bool is_partial = false;

  /// What frameworks divide stored values by before they normalize: 255 for bytes, whatever the document's scale.
  double unit() const { return dtype == SampleType::uint8 ? 255 : scale; }
  /// For stored values divided by `divisor`. A channel with no values has mean 0 and std 0.
  Numbers mean(double divisor) const;
  Numbers std(double divisor) const;
  /// The std, but 1 where dividing by it as a float would fail.
  Numbers safe_std(double divisor) const;
  /// Warnings for numbers that do not cover a whole dataset.
  std::vector<std::string> caveats() const;
  /// The caveats, plus warnings about writing mean and std as 32-bit floats.
  std::vector<std::string> warnings(double divisor) const;
};

Normalization normalization_of(const Document& document);
/// Takes a document or a record, and needs only its schema, mean, std and scale. Throws Error, with `what` as its name.
Normalization read_normalization(std::string_view text, std::string_view what);
/// `path` may be "-".
Normalization load_normalization(const std::string& path);

/// The record that docs/releases.md describes. It contains no paths or file names.
Json record_of(const Normalization& normalization);

}  // namespace pixstat
