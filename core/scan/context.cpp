#include "core/scan/context.hpp"

#include <algorithm>

#include "core/formats/registry.hpp"
#include "core/storage/s3_store.hpp"

namespace pixstat {
namespace {

std::shared_ptr<S3Store> store_for(const ScanRequest& request, const std::stop_token& stop) {
  if (!has_s3(request.sources)) return nullptr;
  // A core decodes some 30 photographs while one request is under way.
  const size_t cores = request.options.thread_count();
  const size_t wanted = std::clamp<size_t>(32 * cores, 64, 256);
  // Each takes three descriptors.
  return std::make_shared<S3Store>(std::clamp<size_t>(allow_all_descriptors() / 8, 4, wanted), stop);
}

}  // namespace

Reading reading_for(const ScanRequest& request, const std::stop_token& stop) {
  const Options& options = request.options;
  return {.filter = Filter(options.include, options.exclude),
          .fence = request.fence,
          .key = options.key,
          .channels_first = options.channels_first,
          .is_image_name = [](std::string_view path) { return format_named(path) != nullptr; },
          .is_decodable = [](Bytes head) { return decodable_format(head) != nullptr; },
          .head_bytes = sniff_bytes,
          .shard_index = options.shard.value_or(Shard()).index,
          .shard_count = options.shard.value_or(Shard()).count,
          .s3 = store_for(request, stop)};
}

std::unique_ptr<Masks> masks_for(const ScanRequest& request, const Reading& reading) {
  const std::string& mask = request.options.mask;
  if (mask.empty()) return nullptr;
  return std::make_unique<Masks>(Source{mask, request.mask_location.empty() ? mask : request.mask_location}, reading,
                                 request.options.exif);
}

}  // namespace pixstat
