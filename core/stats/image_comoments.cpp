#include "core/stats/image_comoments.hpp"

namespace pixstat::inline stats {

void ImageComoments::consume(Bytes pixels) {
  if (type_ == SampleType::uint8 && samples_ == 3 && channels_ == 3 && !nodata_) return add_products(pixels, rgb_);
  others_.consume(pixels, type_, samples_, channels_, nodata_);
}

Comoments ImageComoments::finish() const {
  if (rgb_.count == 0) return others_;
  Comoments result{rgb_.count};
  for (size_t a = 0; a < rgb_.sums.size(); ++a) {
    result.sums.push_back(rgb_.sums[a]);
    for (size_t b = 0; b <= a; ++b) {
      const __int128_t scaled =
          __int128_t{rgb_.products[Comoments::place(a, b)]} * rgb_.count - __int128_t{rgb_.sums[a]} * rgb_.sums[b];
      result.products.push_back(static_cast<Real>(scaled) / rgb_.count);
    }
  }
  return result;
}

}  // namespace pixstat::inline stats
