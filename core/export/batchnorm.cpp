// In eval mode, BatchNorm computes (x - running_mean) / sqrt(running_var + eps). New PyTorch refuses an eps of 0, so
// the default one is taken off the variance instead.
#include <fmt/format.h>

#include <cmath>

#include "core/base/text.hpp"
#include "core/export/normalization.hpp"
#include "core/export/safetensors.hpp"

namespace pixstat::inline exporting {

Export write_batchnorm(const Normalization& normalization) {
  constexpr float eps = 1e-5F;
  const Numbers mean = normalization.mean(normalization.unit());
  const Numbers std = normalization.safe_std(normalization.unit());
  std::vector<float> values(mean.begin(), mean.end());
  std::vector<std::string> lost;
  double worst = 0;
  for (size_t i = 0; i < std.size(); ++i) {
    auto variance = static_cast<float>(std[i] * std[i] - eps);
    // PyTorch adds eps as a float in some kernels, and as a double in others.
    const double as_float = variance + eps;
    const double as_double = variance + 1e-5;
    if (as_float > 0 && as_double > 0) {
      for (const double divided : {as_float, as_double})
        worst = std::max(worst, std::abs(std[i] / std::sqrt(divided) - 1));
    } else {
      variance = 1 - eps;
      lost.push_back(normalization.channels[i].name);
    }
    values.push_back(variance);
  }

  const size_t bytes = mean.size() * sizeof(float);
  Export result{safetensors_start(fmt::format(
      R"({{"__metadata__":{{"format":"pt"}},"num_batches_tracked":{{"dtype":"I64","shape":[],"data_offsets":[0,8]}},)"
      R"("running_mean":{{"dtype":"F32","shape":[{0}],"data_offsets":[8,{1}]}},)"
      R"("running_var":{{"dtype":"F32","shape":[{0}],"data_offsets":[{1},{2}]}}}})",
      mean.size(), 8 + bytes, 8 + 2 * bytes))};
  result.body.append(8, '\0').append(reinterpret_cast<const char*>(values.data()), 2 * bytes);
  if (!lost.empty())
    result.warnings.push_back(fmt::format(
        "the std is too small compared with BatchNorm's eps in channel {}, so 1 is written instead", list_of(lost)));
  if (worst > 1e-5)
    result.warnings.push_back(
        fmt::format("a very small std loses precision because of BatchNorm's eps: up to {:.2g}%", 100 * worst));
  return result;
}

}  // namespace pixstat::inline exporting
