#include "core/manifest/manifest.hpp"

#include <algorithm>
#include <deque>

#include "core/document/image_records.hpp"

namespace pixstat::inline manifest {

ImageRecord record_in(const ManifestRow& row) {
  std::vector<double> variances = row.stds;
  for (double& variance : variances) variance *= variance;
  return {.hash = row.bytes_hash, .looks = looks_of(row.means, std::move(variances)), .hashes = row.hashes};
}

Manifest::Manifest(Rows rows, bool finds_duplicates) : rows_(std::move(rows)) {
  std::deque<ImageRecord> records;
  rows_([&](const ManifestRow& row) {
    channels_ = std::max(channels_, row.means.size());
    if (finds_duplicates && row.status == UnitStatus::used) records.push_back(record_in(row));
  });
  std::vector<ScaledRecord> images;
  images.reserve(records.size());
  for (const ImageRecord& record : records) images.push_back({&record, 1});
  set_numbers_.resize(images.size());
  for (const DuplicateSet& set : find_duplicates(images)) {
    set_kinds_.push_back(set.kind);
    for (const uint32_t member : set.members) set_numbers_[member] = static_cast<uint32_t>(set_kinds_.size());
  }
}

void Manifest::read(const TakeRow& take) const {
  size_t used = 0;
  rows_([&](ManifestRow& row) {
    row.duplicate_set = row.status == UnitStatus::used && used < set_numbers_.size() ? set_numbers_[used++] : 0;
    if (row.duplicate_set != 0) row.duplicate_kind = set_kinds_[row.duplicate_set - 1];
    if (row.means.size() == 1 && channels_ == 3) {  // Gray counts as each of R, G and B.
      row.means.assign(channels_, double{row.means.front()});
      row.stds.assign(channels_, double{row.stds.front()});
    }
    take(row);
  });
}

}  // namespace pixstat::inline manifest
