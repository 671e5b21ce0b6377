#include "core/layout/evidence.hpp"

#include "core/base/path.hpp"

namespace pixstat::inline layout {
namespace {

void narrow(std::string& common, std::string_view folder) {
  while (!is_within(folder, common)) common.resize(folder_of(common).size());
}

}  // namespace

void SeriesEvidence::add(uint64_t rank, std::string_view path, const Kind* kind) {
  if (files++ == 0) folder = folder_of(path);
  narrow(folder, folder_of(path));
  if (kind != nullptr) ++kinds[*kind];
  if (examples.takes(rank, path)) examples.offer({rank, std::string(path)});
}

void SeriesEvidence::merge(const SeriesEvidence& other) {
  if (other.files == 0) return;
  if (files == 0) folder = other.folder;
  narrow(folder, other.folder);
  files += other.files;
  for (const auto& [kind, count] : other.kinds) kinds[kind] += count;
  examples.merge(other.examples);
  looks.merge(other.looks);
  patterns.merge(other.patterns);
  variable.merge(other.variable);
}

uint64_t SeriesEvidence::decoded() const {
  uint64_t total = 0;
  for (const auto& [kind, count] : kinds) total += count;
  return total;
}

}  // namespace pixstat::inline layout
