#pragma once

#include <optional>

#include "core/formats/images/fast_jpeg/rows.hpp"

namespace pixstat::fast_jpeg {

/// One sequential scan of all components. The two chroma components have the same Huffman tables.
struct Baseline {
  /// In MCUs. 0 if there are no restart markers.
  size_t restart_interval = 0;
  /// Luma DC, luma AC, chroma DC, chroma AC.
  std::array<HuffmanTable, 4> huffman{};
  /// The file from the end of the scan's header.
  Bytes data;
};

/// The scans of a progressive file. The segments between them may replace the interval and the tables.
struct Progressive {
  size_t restart_interval = 0;
  /// For DC and for AC, by their numbers.
  std::array<std::array<std::optional<HuffmanTable>, 4>, 2> huffman{};
  /// By which a scan's header names the components.
  std::vector<int> component_ids;
  /// The file from the marker of the first scan.
  Bytes data;
};

/// Gives `rows` only MCUs that are regular, and the last one only if the stream ends with it. Throws Irregular.
void decode_entropy(const Frame& frame, const Baseline& scan, RowBuilder& rows);
void decode_entropy(const Frame& frame, const Progressive& scans, RowBuilder& rows);

}  // namespace pixstat::fast_jpeg
