#include "core/scan/scan_cache.hpp"

#include "core/base/fingerprint.hpp"
#include "core/cache/build_id.hpp"
#include "core/formats/registry.hpp"
#include "core/options/table.hpp"

namespace pixstat::inline scanning {
namespace {

std::string digest(const std::string& bytes) {
  return packed(Fingerprint::of(as_bytes(bytes)));
}

std::string settings_of(const Options& options) {
  static const std::string decoders = [] {
    std::string ids = build_ids();
    for (const Format* const format : all_formats()) {
      if (format->reader_id != nullptr) ids += format->reader_id();
    }
    return digest(ids);
  }();
  return digest(decoders + options_key(options, OptionScope::request));
}

}  // namespace

ScanCache::ScanCache(Cache* cache, const Options& options) : cache_(cache), refresh_(options.refresh) {
  if (cache_ == nullptr) return;
  unit_settings_ =
      settings_of(select_options(options, [](const OptionSpec& spec) { return spec.cache_key == CacheKey::units; }));
  container_settings_ =
      settings_of(select_options(options, [](const OptionSpec& spec) { return spec.cache_key != CacheKey::none; }));
}

CacheSlot ScanCache::slot(const std::string& settings, const FileVersion& file, const std::string& inputs) const {
  if (!is_on() || file.identity.empty()) return {};
  return {cache_, {settings + file.identity, file.state + inputs}, refresh_};
}

CacheSlot ScanCache::for_unit(const FileVersion& file, const std::string& inputs) const {
  return slot(unit_settings_, file, inputs);
}

CacheSlot ScanCache::for_container(const FileVersion& file, const std::string& place) const {
  return slot(digest(container_settings_ + place), file, "");
}

}  // namespace pixstat::inline scanning
