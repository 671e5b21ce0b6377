#pragma once

#include <string_view>

namespace pixstat::inline formats {

/// "data_batch_1" or "test_batch".
bool is_cifar_10_stem(std::string_view stem);

}  // namespace pixstat::inline formats
