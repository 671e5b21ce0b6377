#pragma once

#include <nlohmann/json.hpp>

#include "core/base/python_json.hpp"
#include "core/release/loaders/loader.hpp"

namespace pixstat::inline release {

/// A key that is null counts as absent.
template <class T>
T setting(const Json& section, const char* key, const T& fallback) {
  return section.contains(key) && !section.at(key).is_null() ? section.at(key).get<T>() : fallback;
}

/// Where a JSON file has the numbers.
struct JsonPlace {
  /// Null for the top level.
  const char* section = nullptr;
  const char* mean = "mean";
  const char* std = "std";
  bool is_bgr = false;
};

/// Reads the numbers, and makes `write` keep every other key. `also` may then change the section further.
void bind_numbers(Config& config, const Json& file, JsonPlace place,
                  std::function<void(Json& section, double divisor)> also = {});

/// Makes `write_geometry` of a function that changes the section, and returns whether it could.
void bind_geometry(Config& config, const char* section, std::function<bool(Json&, const Preprocessing&)> set);

/// Empty if there is none.
Json section_of(const Json& file, const char* name);

/// Gives `read` the parsed file, and turns a value of the wrong type into an Error.
void read_config_json(const Config& config, const std::function<void(const Json&)>& read);

/// From Pillow's number for it, or its name. None if a scan has no such filter.
std::optional<Interpolation> interpolation_of(const Json& filter);
/// None unless both are sizes that a scan takes. A height of 0 makes the width that of the shorter side.
std::optional<Sides> sides_of(double width, double height);

}  // namespace pixstat::inline release
