#include "core/scan/context.hpp"

#include "core/decode/formats.hpp"

namespace pixstat {

Reading reading_for(const ScanRequest& request) {
  const Options& options = request.options;
  return {.filter = Filter(options.include, options.exclude),
          .fence = request.fence,
          .key = options.key,
          .channels_first = options.channels_first,
          .is_image_name = [](std::string_view path) { return format_named(path) != nullptr; },
          .is_decodable = [](Bytes head) { return decodable_format(head) != nullptr; },
          .head_bytes = sniff_bytes,
          .shard_index = options.shard.value_or(Shard()).index,
          .shard_count = options.shard.value_or(Shard()).count};
}

std::unique_ptr<Masks> masks_for(const ScanRequest& request, const Reading& reading) {
  const std::string& mask = request.options.mask;
  if (mask.empty()) return nullptr;
  return std::make_unique<Masks>(Source{mask, request.mask_location.empty() ? mask : request.mask_location}, reading,
                                 request.options.exif);
}

}  // namespace pixstat
