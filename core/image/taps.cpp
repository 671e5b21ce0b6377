// Each expression here keeps the order of Pillow's operations, since one rounding can change a pixel.
#include "core/image/taps.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace pixstat::inline image {
namespace {

double triangle(double x) {
  return std::max(1 - std::abs(x), 0.0);
}

/// Keys's cubic, with a = -0.5.
double cubic(double x) {
  x = std::abs(x);
  if (x < 1) return (1.5 * x - 2.5) * x * x + 1;
  return x < 2 ? (((x - 5) * x + 8) * x - 4) * -0.5 : 0;
}

double lanczos(double x) {
  const auto sinc = [](double t) { return t == 0 ? 1 : std::sin(t * std::numbers::pi) / (t * std::numbers::pi); };
  return x >= -3 && x < 3 ? sinc(x) * sinc(x / 3) : 0;
}

struct Kernel {
  double (*at)(double);
  double radius;
};

Kernel kernel_of(Interpolation interpolation) {
  if (interpolation == Interpolation::bicubic) return {cubic, 2};
  return interpolation == Interpolation::lanczos ? Kernel{lanczos, 3} : Kernel{triangle, 1};
}

}  // namespace

Taps::Taps(size_t from, size_t to, Span kept, Interpolation interpolation)
    : kept_(kept), is_identity_(from == to), sources_(kept.count), centres_(kept.count) {
  const double step = static_cast<double>(from) / static_cast<double>(to);
  find_nearest(step);
  if (!is_identity_ && interpolation != Interpolation::nearest) weigh(from, step, interpolation);
  reach_ = {sources_.front().first, sources_.back().end() - sources_.front().first};
}

void Taps::find_nearest(double step) {
  weights_.assign(kept_.count, 1);
  double position = step * 0.5;
  for (size_t i = 0; i < kept_.end(); ++i) {
    if (i >= kept_.first) sources_[i - kept_.first] = {static_cast<size_t>(position), 1};
    position += step;
  }
}

void Taps::weigh(size_t from, double step, Interpolation interpolation) {
  const Kernel kernel = kernel_of(interpolation);
  // Shrinking widens the kernel, which is the antialiasing that OpenCV's linear mode lacks.
  const double width = std::max(step, 1.0);
  const double radius = kernel.radius * width;
  const double narrowing = 1 / width;
  stride_ = 2 * static_cast<size_t>(std::ceil(radius)) + 1;
  weights_.resize(kept_.count * stride_);
  const auto pixel_at = [&](double x) { return static_cast<size_t>(std::clamp(x, 0.0, static_cast<double>(from))); };
  for (size_t i = 0; i < kept_.count; ++i) {
    const double centre = (static_cast<double>(kept_.first + i) + 0.5) * step;
    const size_t first = pixel_at(centre - radius + 0.5);
    centres_[i] = sources_[i].first - first;  // The same pixel that is used to resize a mask.
    sources_[i] = {first, pixel_at(centre + radius + 0.5) - first};
    const std::span weights(&weights_[i * stride_], sources_[i].count);
    double total = 0;
    for (size_t tap = 0; tap < weights.size(); ++tap) {
      total += weights[tap] = kernel.at((static_cast<double>(first + tap) - centre + 0.5) * narrowing);
    }
    for (double& weight : weights) weight /= total;
  }
}

}  // namespace pixstat::inline image
