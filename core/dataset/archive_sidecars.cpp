#include "core/dataset/archive_sidecars.hpp"

#include "core/formats/sidecars.hpp"

namespace pixstat::inline dataset {
namespace {

constexpr uint64_t max_waiting_bytes = uint64_t{1} << 30;

}  // namespace

void ArchiveSidecars::add(const std::string& path, SharedBytes bytes) {
  if (!affects_values(path, *bytes)) return;
  SharedBytes& place = waiting_[path];
  bytes_ += bytes->size() - (place ? place->size() : 0);
  place = std::move(bytes);
  if (bytes_ > max_waiting_bytes) {
    throw BrokenContainer(
        "has more than 1 GiB of sidecars that lie apart from their images, which tar --sort=name avoids");
  }
}

void ArchiveSidecars::attach_to(const Item& image) {
  if (waiting_.empty()) return;
  for (const std::string& path : sidecars_of(image.path)) {
    const auto found = waiting_.extract(path);
    if (found.empty()) continue;
    bytes_ -= found.mapped()->size();
    image.file()->set_sibling(name_in(path), memory_file(found.mapped()));
  }
}

std::vector<std::string> ArchiveSidecars::waiting() const {
  std::vector<std::string> paths;
  paths.reserve(waiting_.size());
  for (const auto& [path, bytes] : waiting_) paths.push_back(path);
  return paths;
}

}  // namespace pixstat::inline dataset
