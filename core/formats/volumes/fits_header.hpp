#pragma once

#include <map>

#include "core/formats/arrays/axes.hpp"
#include "core/fs/byte_source.hpp"

namespace pixstat::inline formats {

/// The header of one of the units that a FITS file is a row of. Calls throw BadImage.
class FitsHeader {
 public:
  FitsHeader(const ByteSource& file, uint64_t start);

  /// Without quotes and comment. Empty if there is no such card.
  std::string_view text(std::string_view keyword) const;
  std::optional<double> number(std::string_view keyword) const;
  /// BITPIX: negative for floats.
  int bits() const { return bits_; }
  /// The axis that varies fastest comes first.
  const Shape& sizes() const { return sizes_; }

  uint64_t data_start() const { return data_start_; }
  uint64_t data_bytes() const { return data_bytes_; }
  /// Where the next unit would begin.
  uint64_t end() const;

 private:
  void read_cards(const ByteSource& file);
  uint64_t count(std::string_view keyword, std::optional<uint64_t> usual = std::nullopt) const;

  std::map<std::string, std::string, std::less<>> values_;
  int bits_ = 0;
  Shape sizes_;
  uint64_t data_start_;
  uint64_t data_bytes_ = 0;
};

}  // namespace pixstat::inline formats
