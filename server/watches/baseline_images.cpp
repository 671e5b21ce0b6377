#include "server/watches/baseline_images.hpp"

#include <sys/stat.h>

#include <algorithm>
#include <span>

#include "core/base/path.hpp"
#include "server/watches/seen_images.hpp"

namespace pixstat::inline watches {
namespace {

struct DatedImage {
  Fingerprint hash;
  /// Of its file, in nanoseconds. They are 0 in S3, where only the order of the listing is left.
  int64_t changed = 0;
  int64_t modified = 0;
};

/// Finds the files of a manifest's paths.
class Locator {
 public:
  explicit Locator(const std::vector<Source>& sources) : sources_(sources), names_(sources.size()) {
    std::ranges::transform(sources, names_.begin(), &Source::label);
    names_ = distinct_names(names_);
  }

  /// With several sources, a path begins with the name of its own.
  std::string location_of(const std::string& path) const {
    if (sources_.size() == 1) return join_path(sources_.front().location, path);
    for (size_t i = 0; i < sources_.size(); ++i) {
      if (is_within(path, names_[i])) return sources_[i].location + path.substr(names_[i].size());
    }
    return "";
  }

 private:
  const std::vector<Source>& sources_;
  std::vector<std::string> names_;
};

DatedImage dated(const ManifestRow& row, const Locator& locator) {
  const auto nanoseconds = [](timespec time) { return int64_t{time.tv_sec} * 1'000'000'000 + time.tv_nsec; };
  // A member of a container has the container's times.
  for (std::string path = locator.location_of(row.path); path.size() > 1; path = std::string(folder_of(path))) {
    struct stat status {};
    if (::stat(path.c_str(), &status) == 0)
      return {row.bytes_hash, nanoseconds(status.st_ctim), nanoseconds(status.st_mtim)};
  }
  return {row.bytes_hash};
}

std::string as_known(std::span<const DatedImage> images) {
  SeenImages seen("");
  for (const DatedImage& image : images) seen.note(image.hash);
  return seen.stored({});
}

}  // namespace

std::string first_known_images(const Manifest& manifest, const std::vector<Source>& sources,
                               const std::vector<InputPair>& pairs) {
  uint64_t before = 0;
  uint64_t now = 0;
  Fingerprint wanted;
  for (const InputPair& pair : pairs) {
    before += pair.baseline.used;
    now += pair.current.used;
    wanted += pair.baseline.fingerprint;
  }
  const bool has_grown = before > 0 && before < now;
  const Locator locator(sources);
  std::vector<DatedImage> images;
  manifest.read([&](const ManifestRow& row) {
    if (is_judged(row)) images.push_back(has_grown ? dated(row, locator) : DatedImage{row.bytes_hash});
  });
  if (!has_grown || images.size() < before) return as_known(images);

  // Copying a dataset resets the one time, and unpacking old files into it keeps the other.
  for (const auto time : {&DatedImage::changed, &DatedImage::modified}) {
    std::vector<DatedImage> oldest = images;
    std::ranges::stable_sort(oldest, {}, time);
    oldest.resize(before);
    Fingerprint sum;
    for (const DatedImage& image : oldest) sum += image.hash;
    if (sum == wanted) return as_known(oldest);
  }
  return as_known(images);
}

}  // namespace pixstat::inline watches
