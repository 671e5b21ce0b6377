#include "core/formats/chunked/coordinates.hpp"

#include <fmt/format.h>

#include <cmath>
#include <numeric>

#include "core/base/encoding.hpp"
#include "core/base/path.hpp"
#include "core/base/text.hpp"
#include "core/conventions/dimensions.hpp"
#include "core/conventions/words.hpp"
#include "core/formats/chunked/netcdf.hpp"

namespace pixstat::inline formats {
namespace {

/// A file with a group for each sample may have coordinates in each.
constexpr size_t max_coordinates = 100'000;
constexpr uint64_t max_coordinate_bytes = uint64_t{256} << 20;

/// The stored samples of an array of one axis or none.
std::string samples_of_coordinate(const ChunkedArray& array, uint64_t sample_bytes) {
  const uint64_t bytes = product_of(std::array{product_of(array.shape), sample_bytes});
  const uint64_t chunk_bytes = product_of(std::array{product_of(array.chunk_shape), sample_bytes});
  if (std::max(bytes, chunk_bytes) > max_coordinate_bytes) throw too_many_bytes("a coordinate", max_coordinate_bytes);
  std::string samples;
  Buffer chunk;
  Buffer scratch;
  for (uint64_t index = 0; samples.size() < bytes; ++index) {
    if (array.load(Shape(array.shape.size(), index), sample_bytes, chunk, scratch)) {
      samples += as_text(chunk.bytes());
    } else {
      for (uint64_t at = 0; at < chunk_bytes; at += sample_bytes) samples += array.fill;
    }
  }
  samples.resize(bytes);
  return samples;
}

/// NetCDF-4 gives an axis without values an array that is never written.
bool has_readable_values(const ChunkedArray& array) {
  if (!array.words.empty()) return true;
  return array.locate && array.unsupported.empty() && product_of(array.shape) > 0 && coordinate_bytes(array.type) > 0 &&
         (array.omits_filled_chunks || array.locate(Shape(array.shape.size())).file);
}

/// In HDF5, the array of an axis does not name it.
std::string_view axis_of_coordinate(const ChunkedArray& array) {
  return array.dimensions.empty() ? name_in(array.name) : array.dimensions[0];
}

}  // namespace

Coordinate::Coordinate(const ChunkedArray& array)
    : words_(array.words),
      is_float32_(array.type.ends_with("f4")),
      units_(array.text("units")),
      calendar_(array.text("calendar")) {
  if (has_words()) return;
  const auto attribute = [&](const char* name, double usual) {
    return array.numbers.contains(name) ? array.numbers.at(name).at(0) : usual;
  };
  const uint64_t size = coordinate_bytes(array.type);
  const std::string samples = samples_of_coordinate(array, size);
  for (size_t at = 0; at < samples.size(); at += size) {
    const std::string_view sample = std::string_view(samples).substr(at, size);
    if (array.type[1] == 'S' || array.type[1] == 'U') {
      const std::string word =
          array.type[1] == 'S'
              ? std::string(sample)
              : to_utf8(std::string(sample), array.type[0] == '>' ? "UTF-32BE" : "UTF-32LE").value_or("");
      words_.push_back(word.substr(0, word.find('\0')));
    } else {
      numbers_.push_back(netcdf_number(array.type, sample) * attribute("scale_factor", 1) + attribute("add_offset", 0));
    }
  }
}

Coordinate::Coordinate(uint64_t size) : is_index_(true) {
  if (size > max_coordinate_bytes / sizeof(double)) throw too_many_bytes("a coordinate", max_coordinate_bytes);
  numbers_.resize(size);
  std::iota(numbers_.begin(), numbers_.end(), 0);
}

std::string Coordinate::label(size_t index) const {
  if (has_words()) return words_[index];
  return is_float32_ ? fmt::format("{}", static_cast<float>(numbers_[index])) : fmt::format("{}", numbers_[index]);
}

std::optional<TimeScale> Coordinate::time_scale() const {
  return are_time_units(units_) ? std::optional(TimeScale(units_, calendar_)) : std::nullopt;
}

std::vector<bool> Coordinate::fits(const std::vector<Condition>& conditions) const {
  const std::optional<TimeScale> scale = time_scale();
  std::vector<bool> fitting(size());
  for (size_t i = 0; i < size(); ++i) {
    fitting[i] = std::ranges::all_of(conditions, [&](const Condition& condition) {
      if (has_words()) return condition.holds_for_text(words_[i]);
      if (!scale) return condition.holds_for_number(numbers_[i], is_float32_);
      const std::optional<CivilTime> time = scale->time_at(numbers_[i]);
      return time && condition.holds_for_time(*time);
    });
  }
  return fitting;
}

std::array<std::pair<double, std::string>, 2> Coordinate::range() const {
  if (has_words()) return {{{0, std::ranges::min(words_)}, {0, std::ranges::max(words_)}}};
  const auto shown = [&, scale = time_scale()](auto number) -> std::pair<double, std::string> {
    const auto time = scale ? scale->time_at(*number) : std::nullopt;
    // Files count from different times, so those are sorted by their texts.
    if (time) return {0, time->text()};
    return {std::isnan(*number) ? 0 : *number, label(static_cast<size_t>(number - numbers_.begin()))};
  };
  const auto [low, high] = std::ranges::minmax_element(numbers_);
  return {shown(low), shown(high)};
}

void Coordinates::add(const SharedArray& array) {
  for (const char* const attribute : {"coordinates", "bounds", "climatology"}) {
    const std::string names = array->text(attribute);
    for (const std::string_view name : split(names, ' ')) {
      if (!name.empty()) named_.emplace(name[0] == '/' ? name.substr(1) : join_path(folder_of(array->name), name));
    }
  }
  const bool may_be_one =
      array->shape.size() == 1 || (array->shape.empty() && letter_of_dimension(name_in(array->name)) != '?');
  if (may_be_one && (array->locate || !array->words.empty()) && arrays_.size() < max_coordinates)
    arrays_[array->name] = array;
}

bool Coordinates::contains(const ChunkedArray& array) const {
  const std::string_view name = name_in(array.name);
  return is_one_of(name, "lat lon latitude longitude") || name.ends_with("_bnds") || name.ends_with("_bounds") ||
         named_.contains(array.name);
}

const ChunkedArray* Coordinates::array_named(const ChunkedArray& variable, const std::string& name) const {
  for (std::string_view group = folder_of(variable.name);; group = folder_of(group)) {
    const auto found = arrays_.find(join_path(group, name));
    if (found != arrays_.end() && has_readable_values(*found->second)) return found->second.get();
    if (group.empty()) return nullptr;
  }
}

bool Coordinates::has_values(const ChunkedArray& variable, size_t axis) const {
  const ChunkedArray* const array = array_named(variable, variable.dimensions[axis]);
  return array != nullptr && array->shape == Shape{variable.shape[axis]};
}

std::vector<std::string> Coordinates::names_for(const ChunkedArray& variable) const {
  std::vector<std::string> names = variable.dimensions;
  const std::string group = variable.name.substr(0, variable.name.size() - name_in(variable.name).size());
  for (auto other = arrays_.lower_bound(group); other != arrays_.end() && other->first.starts_with(group); ++other) {
    const ChunkedArray& array = *other->second;
    const bool fits = array.shape.empty() || std::ranges::count(variable.dimensions, axis_of_coordinate(array)) > 0;
    if (fits && folder_of(array.name) == folder_of(variable.name) &&
        std::ranges::count(names, name_in(array.name)) == 0)
      names.emplace_back(name_in(array.name));
  }
  std::erase(names, "");
  return names;
}

std::optional<Coordinates::Found> Coordinates::find(const ChunkedArray& variable, const std::string& name) try {
  const auto axis_named = [&](std::string_view text) {
    const auto axis = static_cast<size_t>(std::ranges::find(variable.dimensions, text) - variable.dimensions.begin());
    return axis < std::min(variable.dimensions.size(), variable.shape.size()) ? std::optional(axis) : std::nullopt;
  };
  const ChunkedArray* const array = array_named(variable, name);
  const auto axis = array != nullptr && !array->shape.empty() ? axis_named(axis_of_coordinate(*array)) : std::nullopt;
  const auto own_axis = axis_named(name);
  if (array != nullptr && (axis ? array->shape[0] == variable.shape[*axis] : array->shape.empty() && !own_axis)) {
    auto& values = read_[array];
    if (!values) values = std::make_shared<Coordinate>(*array);
    return Found{values, axis};
  }
  if (own_axis) return Found{std::make_shared<Coordinate>(variable.shape[*own_axis]), own_axis};
  return std::nullopt;
} catch (const BadImage& error) {
  throw BrokenContainer(printable(fmt::format("has a coordinate {} that cannot be read: {}", name, error.what())));
}

}  // namespace pixstat::inline formats
