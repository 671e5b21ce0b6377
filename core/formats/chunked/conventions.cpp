#include "core/formats/chunked/conventions.hpp"

#include <fmt/format.h>

#include <array>
#include <cstring>

#include "core/base/path.hpp"
#include "core/base/text.hpp"
#include "core/formats/arrays/numpy_header.hpp"
#include "core/layout/words.hpp"

namespace pixstat {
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

/// An attribute stays signed where `_Unsigned` makes the samples unsigned.
double with_sign_of_samples(double value, const ChunkedArray& array, const StoredType& stored) {
  const bool is_made_unsigned =
      array.type[1] == 'i' && array.texts.contains("_Unsigned") && lower_case(array.texts.at("_Unsigned")) == "true";
  return is_made_unsigned && value < 0 ? value + std::ldexp(1, 8 * static_cast<int>(stored.bytes())) : value;
}

template <class Wide>
void wide_to_double(Buffer& samples) {
  for (size_t at = 0; at < samples.size(); at += sizeof(Wide)) {
    const auto value = static_cast<double>(load_little_endian<Wide>(samples.data() + at));
    std::memcpy(samples.data() + at, &value, sizeof value);
  }
}

/// '?' for a name that says nothing.
char letter_of_dimension(std::string_view name) {
  constexpr std::array<std::pair<char, std::string_view>, 5> words{
      {{'W', "x w lon longitude rlon width col cols column columns nx xc west_east"},
       {'H', "y h lat latitude rlat row rows line lines ny yc south_north"},
       {'C', "c band bands channel channels variable wavelength rgb color"},
       {'Z', "z depth level levels lev plev pressure_level altitude slice slices bottom_top"},
       {'N', "n t time valid_time date step sample samples batch image images index member number"}}};
  for (const auto& [letter, names] : words) {
    if (is_one_of(name, names)) return letter;
  }
  return '?';
}

/// Empty unless the names tell the rows and the columns.
std::string letters_of_dimensions(const ChunkedArray& array) {
  if (array.dimensions.size() != array.shape.size()) return "";
  const auto is_rows = [](const std::string& name) { return letter_of_dimension(name) == 'H'; };
  const char height = std::ranges::any_of(array.dimensions, is_rows) ? 'Z' : 'H';
  std::string letters;
  for (size_t axis = 0; axis < array.shape.size(); ++axis) {
    const std::string& name = array.dimensions[axis];
    char letter = is_one_of(name, "height") ? height : letter_of_dimension(name);
    if (letter == '?' && array.shape[axis] == 1) letter = 'N';
    letters += std::ranges::count(letters, letter) < (letter == 'N' ? 2 : 1) ? letter : '?';
  }
  return std::ranges::count(letters, 'H') == 1 && std::ranges::count(letters, 'W') == 1 ? letters : "";
}

}  // namespace

SampleCoding::SampleCoding(const ChunkedArray& array, const ReadOptions& options)
    : stored(stored_type_of(array)), type(stored.type) {
  const auto slope = scaling_attribute(array, "scale_factor");
  const auto intercept = scaling_attribute(array, "add_offset");
  if (slope || intercept || (array.is_measurement && type != SampleType::uint8))
    rescale = Rescale{slope.value_or(1), intercept.value_or(0)};

  // None for a value that no sample has, that is never counted or already hidden, or that --nodata replaces.
  const auto sample_of = [&](double value) {
    value = with_sign_of_samples(value, array, stored);
    const auto sample = std::isfinite(value) && !options.nodata ? as_stored(value, type) : std::nullopt;
    return sample && std::ranges::count(hidden, *sample) == 0 ? sample : std::nullopt;
  };
  for (const char* const name : {"_FillValue", "missing_value"}) {
    if (!array.numbers.contains(name)) continue;
    if (stored.is_wide) type = SampleType::float64;  // Their fill values do not fit 32 bits.
    for (const double value : array.numbers.at(name)) {
      if (const auto sample = sample_of(value)) hidden.push_back(*sample);
    }
  }
  if (array.disputed_fill) disputed = sample_of(*array.disputed_fill);
  if (hidden.size() > 1 && type == SampleType::float16)
    throw BadImage(ProblemKind::unsupported, "it has several missing values of the type float16; choose with --nodata");
}

void SampleCoding::convert(Buffer& samples) const {
  if (stored.is_wide && type == SampleType::float64) {
    if (stored.big_endian) swap_byte_order(samples.writable(), stored.bytes());
    stored.type == SampleType::int32 ? wide_to_double<int64_t>(samples) : wide_to_double<uint64_t>(samples);
  } else {
    stored.convert(samples);
  }
  if (hidden.size() < 2) return;
  with_sample_type(type, [&]<class T>(T) {
    if constexpr (std::is_arithmetic_v<T>) {
      const std::span values(reinterpret_cast<T*>(samples.data()), samples.size() / sizeof(T));
      for (const double other : std::span(hidden).subspan(1))
        std::replace(values.begin(), values.end(), static_cast<T>(other), static_cast<T>(hidden[0]));
    }
  });
}

bool SampleCoding::has_disputed(Bytes samples) const {
  return disputed && with_sample_type(type, [&]<class T>(T) {
           return std::ranges::any_of(as_samples<T>(samples),
                                      [&](T sample) { return static_cast<double>(sample) == *disputed; });
         });
}

AxesOrVerdict decide_named_axes(const ChunkedArray& array, ArrayFacts facts, const ReadOptions& options) {
  const std::string letters = array.letters.empty() ? letters_of_dimensions(array) : array.letters;
  const bool is_complete = letters.find('?') == std::string::npos;
  if (!letters.empty() && is_complete) facts.named_axes = letters;
  AxesOrVerdict reading = decide_axes(facts, options);
  const auto* const axes = std::get_if<ArrayAxes>(&reading);
  const auto agrees = [](char named, char guessed) { return named == '?' || named == guessed; };
  if (is_complete || !options.axes.empty() || axes == nullptr || std::ranges::equal(letters, axes->letters, agrees))
    return reading;
  return AmbiguousInput{fmt::format("has the axes ({}); add --axes {} with N, T, Z or C in place of each ?",
                                    printable(list_of(array.dimensions)), letters)};
}

std::set<std::string> coordinate_arrays(const std::vector<ChunkedArray>& arrays) {
  std::set<std::string> names;
  for (const ChunkedArray& array : arrays) {
    for (const char* const attribute : {"coordinates", "bounds", "climatology"}) {
      if (!array.texts.contains(attribute)) continue;
      for (const std::string_view name : split(array.texts.at(attribute), ' ')) {
        if (!name.empty()) names.emplace(name[0] == '/' ? name.substr(1) : join_path(folder_of(array.name), name));
      }
    }
    const std::string_view name = name_in(array.name);
    if (is_one_of(name, "lat lon latitude longitude") || name.ends_with("_bnds") || name.ends_with("_bounds"))
      names.insert(array.name);
  }
  return names;
}

}  // namespace pixstat
