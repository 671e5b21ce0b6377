#pragma once

#include <optional>
#include <string>

#include "core/base/packing.hpp"
#include "core/cache/cache.hpp"
#include "core/fs/stored_file.hpp"
#include "pixstat/options.hpp"

namespace pixstat::inline scanning {

/// One file's place in the cache, under one scan's options. One that is made empty finds and keeps nothing.
class CacheSlot {
 public:
  CacheSlot() = default;
  /// With `refresh`, it finds nothing, but keeps what it is given.
  CacheSlot(Cache* cache, Cache::Key key, bool refresh) : cache_(cache), key_(std::move(key)), finds_(!refresh) {}

  template <class Value>
  std::optional<Value> find() const {
    const auto found = finds_ ? cache_->find(key_) : std::nullopt;
    if (!found) return std::nullopt;
    std::string_view bytes = *found;
    return unpacked<Value>(bytes);
  }

  bool keeps() const { return cache_ != nullptr; }
  bool is_filled() const { return finds_ && cache_->has(key_); }

  /// Takes the value whole, or its fields in their order.
  template <class... Fields>
  void store(const Fields&... fields) const {
    if (cache_ != nullptr) cache_->store(key_, packed(fields...));
  }

  void flush() const {
    if (cache_ != nullptr) cache_->flush();
  }

 private:
  Cache* cache_ = nullptr;
  Cache::Key key_;
  bool finds_ = false;
};

/// Knows all that a file's result depends on.
class ScanCache {
 public:
  /// `cache` may be null.
  ScanCache(Cache* cache, const Options& options);

  bool is_on() const { return cache_ != nullptr; }
  /// `inputs` is whatever else the unit's result depends on, such as its mask's version.
  CacheSlot for_unit(const FileVersion& file, const std::string& inputs) const;
  /// A container's tally names its members, so it depends on its path too. That is part of `place`.
  CacheSlot for_container(const FileVersion& file, const std::string& place) const;

 private:
  CacheSlot slot(const std::string& settings, const FileVersion& file, const std::string& inputs) const;

  Cache* cache_;
  bool refresh_;
  std::string unit_settings_;
  std::string container_settings_;
};

}  // namespace pixstat::inline scanning
