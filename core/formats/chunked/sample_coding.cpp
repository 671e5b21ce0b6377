#include "core/formats/chunked/sample_coding.hpp"

#include <fmt/format.h>

#include <cstring>
#include <limits>

#include "core/base/text.hpp"
#include "core/formats/arrays/numpy_header.hpp"

namespace pixstat::inline formats {
namespace {

std::optional<double> scaling_attribute(const ChunkedArray& array, const std::string& name) {
  const auto found = array.numbers.find(name);
  if (found == array.numbers.end() && !array.texts.contains(name)) return std::nullopt;
  if (found == array.numbers.end() || found->second.size() != 1 || !std::isfinite(found->second[0]))
    throw BadImage(ProblemKind::unsupported, fmt::format("its {} is not one finite number", name));
  return found->second[0];
}

StoredType stored_type_of(const ChunkedArray& array) {
  std::string code = array.type;
  if (const auto found = array.texts.find("_Unsigned"); found != array.texts.end() && code.size() == 3) {
    if (code[1] == 'i' && lower_case(found->second) == "true") code[1] = 'u';
    if (code[1] == 'u' && lower_case(found->second) == "false") code[1] = 'i';
  }
  if (const auto stored = NumpyHeader{code}.stored_type()) return *stored;
  throw BadImage(ProblemKind::unsupported,
                 fmt::format("arrays of type '{}' are not supported; save it as integers or floats",
                             printable(code.substr(0, 16))));
}

bool is_made_unsigned(const ChunkedArray& array) {
  return array.type[1] == 'i' && array.texts.contains("_Unsigned") && lower_case(array.texts.at("_Unsigned")) == "true";
}

/// An attribute stays signed where `_Unsigned` makes the samples unsigned.
double with_sign_of_samples(double value, const ChunkedArray& array) {
  return is_made_unsigned(array) && value < 0 ? value + std::ldexp(1, 8 * (array.type[2] - '0')) : value;
}

bool hides_default_fill(const ChunkedArray& array) {
  // Made unsigned, NetCDF's default lies in the middle of the range, and is data.
  const bool is_data = is_made_unsigned(array) && array.default_fill < 0;
  return array.default_fill && !array.numbers.contains("_FillValue") && !is_data;
}

std::vector<double> missing_values_of(const ChunkedArray& array) {
  std::vector<double> missing;
  if (hides_default_fill(array)) missing.push_back(*array.default_fill);
  for (const char* const name : {"_FillValue", "missing_value"}) {
    if (!array.numbers.contains(name)) continue;
    for (const double value : array.numbers.at(name)) missing.push_back(with_sign_of_samples(value, array));
  }
  return missing;
}

std::optional<SampleCoding::Dispute> dispute_of(const ChunkedArray& array, const SampleCoding& coding) {
  // A 0 is often data. It can be found only if `convert` turns no other value into it.
  if (hides_default_fill(array) && array.default_fill == 0 && coding.hidden.size() == 1 && !coding.valid)
    return {{*array.default_fill, Note::fill_hidden}};
  const std::optional<double> fill = as_stored(array.disputed_fill.value_or(NAN), coding.type);
  if (fill && std::ranges::count(coding.hidden, *fill) == 0) return {{*fill, Note::fill_counted}};
  return std::nullopt;
}

/// Infinite for floats.
SampleCoding::Range range_of_type(SampleType type) {
  return with_sample_type(type, []<class T>(T) {
    if constexpr (std::is_integral_v<T>) {
      return SampleCoding::Range{std::numeric_limits<T>::lowest(), std::numeric_limits<T>::max()};
    } else {
      return SampleCoding::Range{-HUGE_VAL, HUGE_VAL};
    }
  });
}

/// None if it excludes no sample. As in netCDF4-python, a bound that is no value of the samples' type is ignored.
std::optional<SampleCoding::Range> valid_range_of(const ChunkedArray& array, SampleType type, Rescale rescale) {
  const SampleCoding::Range all = range_of_type(type);
  const auto bounds_in = [&](const std::string& name, size_t count) {
    std::vector<double> bounds = array.numbers.contains(name) ? array.numbers.at(name) : std::vector<double>();
    for (double& bound : bounds) bound = with_sign_of_samples(bound, array);
    const auto is_sample = [&](double bound) { return as_stored(bound, type) == bound; };
    // Against CF's rule, many packed files give their range in physical units. It is then of a float type.
    const auto may_be_physical = [&](double bound) {
      const double packed = std::round((bound - rescale.intercept) / rescale.slope);
      return packed >= all.low - 1 && packed <= all.high + 1;
    };
    const bool is_physical = array.type[1] != 'f' && !rescale.is_identity() && array.float_attributes.contains(name) &&
                             std::ranges::all_of(bounds, may_be_physical);
    if (bounds.size() != count || is_physical || !std::ranges::all_of(bounds, is_sample)) bounds.clear();
    return bounds;
  };
  SampleCoding::Range valid = all;
  for (const double low : bounds_in("valid_min", 1)) valid.low = low;
  for (const double high : bounds_in("valid_max", 1)) valid.high = high;
  if (const auto both = bounds_in("valid_range", 2); !both.empty()) valid = {both[0], both[1]};
  const bool excludes_some = valid.low <= valid.high && (valid.low > all.low || valid.high < all.high);
  return excludes_some ? std::optional(valid) : std::nullopt;
}

template <class Wide>
void wide_to_double(Buffer& samples) {
  for (size_t at = 0; at < samples.size(); at += sizeof(Wide)) {
    const auto value = static_cast<double>(load_little_endian<Wide>(samples.data() + at));
    std::memcpy(samples.data() + at, &value, sizeof value);
  }
}

template <class T>
void hide_samples(std::span<T> samples, const std::vector<double>& hidden, std::optional<SampleCoding::Range> valid) {
  // Integers have a hidden value whenever they have a range.
  T mark{};
  if constexpr (std::is_same_v<T, Half>) {
    mark.bits = 0x7E00;  // NaN
  } else {
    mark = hidden.empty() ? std::numeric_limits<T>::quiet_NaN() : static_cast<T>(hidden[0]);
  }
  const auto hide_if = [&](auto is_hidden) {
    for (T& sample : samples) sample = is_hidden(static_cast<double>(sample)) ? mark : sample;
  };
  for (size_t i = 1; i < hidden.size(); ++i) hide_if([other = hidden[i]](double value) { return value == other; });
  if (valid) hide_if([range = *valid](double value) { return value < range.low || value > range.high; });
}

}  // namespace

SampleCoding::SampleCoding(const ChunkedArray& array, const ReadOptions& options)
    : stored(stored_type_of(array)), type(stored.type) {
  const auto slope = scaling_attribute(array, "scale_factor");
  const auto intercept = scaling_attribute(array, "add_offset");
  if (slope || intercept || (array.is_measurement && type != SampleType::uint8))
    rescale = Rescale{slope.value_or(1), intercept.value_or(0)};

  const std::vector<double> missing = missing_values_of(array);
  if (stored.is_wide && !missing.empty()) type = SampleType::float64;  // Their fill values do not fit 32 bits.
  for (const double value : options.nodata ? std::vector{*options.nodata} : missing) {
    const std::optional<double> sample = as_stored(value, type);
    if (sample && std::ranges::count(hidden, *sample) == 0) hidden.push_back(*sample);
  }

  // Out of range, an integer becomes a hidden value. With --nodata, only that can be one.
  const Range all = range_of_type(type);
  if (!options.nodata || !hidden.empty()) valid = valid_range_of(array, type, rescale.value_or(Rescale()));
  if (valid && hidden.empty() && std::isfinite(all.low)) hidden.push_back(valid->low > all.low ? all.low : all.high);
  if (!options.nodata) disputed = dispute_of(array, *this);
}

void SampleCoding::convert(Buffer& samples) const {
  if (stored.is_wide && type == SampleType::float64) {
    if (stored.big_endian) swap_byte_order(samples.writable(), stored.bytes());
    stored.type == SampleType::int32 ? wide_to_double<int64_t>(samples) : wide_to_double<uint64_t>(samples);
  } else {
    stored.convert(samples);
  }
  with_sample_type(type, [&]<class T>(T) {
    hide_samples(std::span(reinterpret_cast<T*>(samples.data()), samples.size() / sizeof(T)), hidden, valid);
  });
}

bool SampleCoding::counts(std::string_view sample) const {
  Buffer converted(as_bytes(sample));
  convert(converted);
  const NodataTest is_missing(hidden.empty() ? std::nullopt : std::optional(hidden[0]));
  return with_sample_type(
      type, [&]<class T>(T) { return !is_missing(static_cast<double>(as_samples<T>(converted.bytes())[0])); });
}

bool SampleCoding::has_disputed(Bytes samples) const {
  return disputed && with_sample_type(type, [&]<class T>(T) {
           return std::ranges::any_of(as_samples<T>(samples),
                                      [&](T sample) { return static_cast<double>(sample) == disputed->value; });
         });
}

}  // namespace pixstat::inline formats
