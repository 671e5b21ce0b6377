#pragma once

#include <functional>

#include "core/document/duplicates.hpp"

namespace pixstat::inline manifest {

enum class UnitStatus : uint8_t { used, failed, left_out, skipped, unsampled };
inline constexpr std::array<std::string_view, 5> unit_status_names{"used", "failed", "left_out", "skipped",
                                                                   "unsampled"};

/// What became of one image or file. docs/cleaning.md describes the columns.
struct ManifestRow {
  std::string path;
  UnitStatus status = UnitStatus::used;
  std::string reason;
  std::string detail;
  std::string series;
  std::string group;
  /// 0 unless it was decoded.
  uint32_t width = 0;
  uint32_t height = 0;
  std::string mode;
  Fingerprint bytes_hash;
  ImageHashes hashes;
  /// From 1, and 0 for an image without duplicates.
  uint32_t duplicate_set = 0;
  Sameness duplicate_kind = Sameness::bytes;
  /// Empty unless it is used. NaN for a channel without values.
  std::vector<double> means;
  std::vector<double> stds;
  std::string input;
  std::string split;
  /// The same for an image, its other channels and its labels.
  std::string sample;
  /// It is of the input and the split that the scan's options choose. No column has this.
  bool is_chosen = false;
  /// The values behind each mean. No column has this either.
  std::vector<uint64_t> counts;

  static auto fields(auto& self) {
    return std::tie(self.path, self.status, self.reason, self.detail, self.group, self.width, self.height,
                    self.bytes_hash, self.hashes, self.means, self.stds, self.counts);
  }
};

/// The same for the rows of one input and channel.
std::string part_of(const ManifestRow& row);
/// What the search for duplicates needs of it, so without its path and size.
ImageRecord record_in(const ManifestRow& row);

/// The reason of a used image in which each channel has one value.
inline constexpr std::string_view blank_reason = "blank";

/// The rows of a scan, which are read from disk whenever they are needed. Calls throw Error.
class Manifest {
 public:
  using TakeRow = std::function<void(ManifestRow& row)>;
  /// Hands over the same rows each time.
  using Rows = std::function<void(const TakeRow& take)>;

  /// Only to find duplicates, it keeps something of each image in memory.
  Manifest(Rows rows, bool finds_duplicates);

  /// The most that a row has.
  size_t channels() const { return channels_; }
  Manifest with_duplicates() const { return {rows_, true}; }
  void read(const TakeRow& take) const;

 private:
  Rows rows_;
  size_t channels_ = 0;
  /// Of each used row, as in ManifestRow.
  std::vector<uint32_t> set_numbers_;
  std::vector<Sameness> set_kinds_;
};

}  // namespace pixstat::inline manifest
