#pragma once

#include <memory>

#include "core/image/unit.hpp"

namespace pixstat {

/// How an image's bare samples are stored.
struct SampleOrder {
  bool channels_first = false;
  bool big_endian = false;
};

/// The unit of one image's bare samples. Its fingerprint is that of its little-endian H x W x C samples.
std::unique_ptr<Unit> array_unit(const ImageInfo& info, Buffer samples, SampleOrder order = {});

}  // namespace pixstat
