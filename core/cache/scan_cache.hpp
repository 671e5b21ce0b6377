#pragma once

#include <optional>
#include <string>

#include "core/base/file.hpp"
#include "core/base/packing.hpp"
#include "core/cache/cache.hpp"
#include "core/dataset/source.hpp"
#include "core/options/table.hpp"

namespace pixstat {

/// One file's place in the cache, under one scan's options. One that is made empty finds and keeps nothing.
class CacheSlot {
 public:
  CacheSlot() = default;
  CacheSlot(Cache* cache, Cache::Key key) : cache_(cache), key_(std::move(key)) {}

  template <class Value>
  std::optional<Value> find() const {
    const auto found = cache_ != nullptr ? cache_->find(key_) : std::nullopt;
    if (!found) return std::nullopt;
    std::string_view bytes = *found;
    return unpacked<Value>(bytes);
  }

  bool is_filled() const { return cache_ != nullptr && cache_->has(key_); }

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
};

/// Knows all that a file's result rests on.
class ScanCache {
 public:
  /// `cache` may be null.
  ScanCache(Cache* cache, const Options& options, const Reading& reading);

  /// `file` is an S3Object, or a File::Status from before the file is read, so that any later change gives it another
  /// version.
  CacheSlot for_image(const auto& file) const { return slot(image_settings_, file); }
  CacheSlot for_container(const auto& file, const Item& container) const {
    return keeps_containers_ ? slot(settings_for(container), file) : CacheSlot();
  }

 private:
  std::string settings_for(const Item& container) const;
  CacheSlot slot(const std::string& settings, const S3Object& object) const;
  CacheSlot slot(const std::string& settings, const File::Status& status) const;

  Cache* cache_;
  bool keeps_containers_;
  std::string s3_endpoint_;
  std::string image_settings_;
  std::string container_settings_;
};

}  // namespace pixstat
