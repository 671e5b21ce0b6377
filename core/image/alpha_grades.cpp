#include "core/image/alpha_grades.hpp"

namespace pixstat::inline image {

bool has_graded_alpha(const PixelBlock& block, Kind kind, std::optional<double> nodata) {
  const size_t last = kind.channels - 1;
  if (block.plane.value_or(last) != last) return false;
  const size_t step = block.plane ? 1 : kind.channels;
  const NodataTest is_missing(nodata);
  return with_sample_type(kind.type, [&]<class T>(T) {
    double passed = 0;  // Real alpha comes in long runs.
    for (size_t y = 0; y < block.height; ++y) {
      const auto* const alphas = reinterpret_cast<const T*>(block.data + y * block.stride_bytes) + step - 1;
      for (size_t x = 0; x < block.width; ++x) {
        const auto alpha = static_cast<double>(alphas[x * step]);
        if (alpha == passed) continue;
        if (!is_missing(alpha) && !is_clear_or_opaque(alpha, kind)) return true;
        passed = alpha;
      }
    }
    return false;
  });
}

}  // namespace pixstat::inline image
