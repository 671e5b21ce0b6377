#include "core/accumulate/pixel_counter.hpp"

#include <algorithm>
#include <utility>

#include "core/base/error.hpp"
#include "core/base/limits.hpp"
#include "core/base/text.hpp"

namespace pixstat::inline accumulate {
namespace {

template <class Test>
Bytes keep_if(Bytes pixels, size_t pixel_bytes, Buffer& kept, Test is_kept) {
  kept.resize(0);
  const size_t count = pixels.size() / pixel_bytes;
  for (size_t first = 0, end = 0; first < count; first = ++end) {
    while (end < count && is_kept(end)) ++end;
    if (end > first) kept.append(pixels.subspan(first * pixel_bytes, (end - first) * pixel_bytes));
  }
  return kept.bytes();
}

}  // namespace

PixelCounter::PixelCounter(Kind kind, const SampleFormat& format, const CountOptions& options)
    : kind_(kind),
      input_(format),
      input_pixel_bytes_(format.samples * bytes_of(format.type)),
      map_(format, options),
      type_(map_.output().type),
      samples_(format.samples),
      nodata_(map_.output().nodata),
      background_(options.background ? as_stored(*options.background, kind.type) : std::nullopt),
      sums_stored_values_(!options.clip && !background_),
      summed_(sums_stored_values_ ? format : map_.output()),
      sums_(summed_.type, samples_, summed_.nodata) {
  if (options.covariance && kind.channels > limits::covariance_bands) {
    throw BadImage(ProblemKind::too_large,
                   "the option covariance takes at most " + count_of(limits::covariance_bands, "band"));
  }
  if (options.histograms) histograms_.emplace(type_, samples_, kind.channels, nodata_, bytes_of(format.type) <= 2);
  if (options.covariance) comoments_.emplace(type_, samples_, kind.channels, hides_opaque() ? std::nullopt : nodata_);
  if (options.audit) extras_.clipped.resize(kind.channels);
}

bool PixelCounter::takes_planes(const CountOptions& options) {
  return !options.background && !options.covariance && !options.histograms && !options.audit;
}

Bytes PixelCounter::without_background(Bytes pixels, Bytes unmapped) {
  const size_t colors = kind_.without_alpha().channels;
  const auto is_graded = [&](size_t at) {
    return with_sample_type(input_.type, [&]<class T>(T) {
      return !is_clear_or_opaque(static_cast<double>(as_samples<T>(unmapped)[at]), kind_);
    });
  };
  return with_sample_type(type_, [&]<class T>(T) {
    const T* const samples = as_samples<T>(pixels).data();
    const auto differs = [background = *background_](T sample) { return static_cast<double>(sample) != background; };
    return keep_if(pixels, samples_ * sizeof(T), foreground_, [&](size_t pixel) {
      const size_t end = pixel * samples_ + colors;
      return std::any_of(samples + pixel * samples_, samples + end, differs) ||
             (kind_.alpha != Alpha::none && differs(samples[end]) && is_graded(end));
    });
  });
}

bool PixelCounter::hides_opaque() const {
  return kind_.alpha != Alpha::none && input_.nodata.value_or(0) != 0 && is_clear_or_opaque(*input_.nodata, kind_);
}

Bytes PixelCounter::with_all_colors(Bytes pixels) {
  const NodataTest is_missing(nodata_);
  return with_sample_type(type_, [&]<class T>(T) {
    return keep_if(pixels, samples_ * sizeof(T), complete_, [&](size_t pixel) {
      return std::ranges::none_of(as_samples<T>(pixels).subspan(pixel * samples_, samples_ - 1),
                                  [&](T sample) { return is_missing(static_cast<double>(sample)); });
    });
  });
}

void PixelCounter::consume(Bytes pixels, std::optional<size_t> plane) {
  const Bytes stored = std::exchange(pixels, map_.apply(pixels));
  if (background_) pixels = without_background(pixels, stored);
  sums_.consume(sums_stored_values_ ? stored : pixels, plane);
  if (histograms_) histograms_->consume(pixels);
  if (comoments_) comoments_->consume(hides_opaque() ? with_all_colors(pixels) : pixels);
  if (!extras_.clipped.empty()) count_clipped(pixels, type_, samples_, nodata_, extras_.clipped);
}

void PixelCounter::consume_some(Bytes pixels, const uint8_t* taken) {
  consume(keep_if(pixels, input_pixel_bytes_, masked_, [&](size_t pixel) { return taken[pixel] != 0; }));
}

void PixelCounter::merge(PixelCounter&& part) {
  sums_.merge(part.sums_);
  if (part.histograms_) part.extras_.histograms = part.histograms_->finish();
  if (part.comoments_) part.extras_.comoments = part.comoments_->finish();
  extras_.merge(part.extras_);
}

KindTotals PixelCounter::finish(Fingerprint fingerprint) {
  if (histograms_ && extras_.histograms.empty()) {
    extras_.histograms = histograms_->finish();
  } else if (histograms_) {
    extras_.merge({.histograms = histograms_->finish()});
  }
  if (comoments_) extras_.comoments.merge(comoments_->finish());
  std::vector<ChannelStats> channels = sums_.finalize(kind_.channels);
  if (const Rescale rescale = summed_.rescale; !rescale.is_identity()) {
    for (ChannelStats& channel : channels) channel = channel.rescaled(rescale.slope, rescale.intercept);
  }
  return {1, fingerprint, std::move(channels), std::move(extras_)};
}

}  // namespace pixstat::inline accumulate
