#pragma once

#include <functional>

#include "core/formats/images/fast_jpeg/baseline.hpp"

namespace pixstat::fast_jpeg {

/// Takes the next MCUs. Each coefficient, DC too, is biased by `ac_table_at` of its component.
using McuConsumer = std::function<void(const uint16_t* slots, size_t mcus)>;

/// Gives only MCUs that are regular, and the last one only if the stream ends with it. Throws Irregular.
void decode_entropy(const Baseline& image, const McuConsumer& consume);

}  // namespace pixstat::fast_jpeg
