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
          .head_bytes = sniff_bytes};
}

}  // namespace pixstat
