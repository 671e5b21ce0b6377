#include "core/cache/scan_cache.hpp"

#include "core/base/fingerprint.hpp"
#include "core/cache/build_id.hpp"
#include "core/formats/images/opencv.hpp"
#include "core/storage/s3_store.hpp"

namespace pixstat {
namespace {

/// Some file systems keep times this coarsely, so a second change within it could leave them as they are.
constexpr std::chrono::nanoseconds settling_time = std::chrono::seconds(2);

std::string digest(const std::string& bytes) {
  return packed(Fingerprint::of(as_bytes(bytes)));
}

std::string settings_of(const Options& options) {
  static const std::string decoders = digest(build_ids() + opencv_id());
  return digest(decoders + options_key(options, OptionScope::document));
}

bool has_settled(const File::Status& status) {
  const auto now = std::chrono::system_clock::now().time_since_epoch();
  // An mtime may be set to anything, the future too.
  return status.changed < now - settling_time &&
         (status.modified < now - settling_time || status.modified > now + settling_time);
}

}  // namespace

// Histograms are too large to keep for each file, and a mask is another file, which may change.
ScanCache::ScanCache(Cache* cache, const Options& options, const Reading& reading)
    : cache_(options.counts_values() || !options.mask.empty() ? nullptr : cache),
      keeps_containers_(options.sample == 0) {
  if (cache_ == nullptr) return;
  if (reading.s3) s3_endpoint_ = reading.s3->endpoint();
  // An option is part of the key unless it is taken out here.
  Options shaping = options;
  shaping.list.clear();
  shaping.scale.reset();
  shaping.shard.reset();
  shaping.sample = shaping.seed = 0;
  container_settings_ = settings_of(shaping);
  shaping.group_by = 0;
  shaping.include.clear();
  shaping.exclude.clear();
  image_settings_ = settings_of(shaping);
}

CacheSlot ScanCache::slot(const std::string& settings, const File::Status& status) const {
  if (cache_ == nullptr || !status.regular || !has_settled(status)) return {};
  // With its high byte first, a folder's inodes lie side by side in the cache.
  return {cache_,
          {settings + packed(status.device, __builtin_bswap64(status.inode)),
           packed(status.size, status.modified, status.changed)}};
}

CacheSlot ScanCache::slot(const std::string& settings, const S3Object& object) const {
  if (cache_ == nullptr || object.etag.empty()) return {};
  return {cache_,
          {digest(settings + packed(s3_endpoint_, object.bucket)) + object.key, packed(object.size, object.etag)}};
}

std::string ScanCache::settings_for(const Item& container) const {
  // Its tally names its members, and its own name says how it is read.
  return digest(container_settings_ + packed(container.path, container.within_at));
}

}  // namespace pixstat
