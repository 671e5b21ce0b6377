#include "core/release/loaders/json_config.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/base/text.hpp"

namespace pixstat::inline release {

Json section_of(const Json& file, const char* name) {
  return name == nullptr ? file : setting(file, name, Json::object());
}

void bind_numbers(Config& config, const Json& file, JsonPlace place, std::function<void(Json&, double)> also) {
  const auto ordered = [place](Numbers numbers) {
    if (place.is_bgr) std::ranges::reverse(numbers);
    return numbers;
  };
  const Json section = section_of(file, place.section);
  config.statement.mean = ordered(numbers_in(section.value(place.mean, Json())));
  config.statement.std = ordered(numbers_in(section.value(place.std, Json())));
  if (config.statement.mean.size() > 1) config.channels = config.statement.mean.size();
  config.write = [=, also = std::move(also), path = config.path](const std::string& text, const Numbers& mean,
                                                                 const Numbers& std, double divisor) {
    const Json before = parse_config(text, path);
    Json json = before;
    Json& changed = place.section == nullptr ? json : json[place.section];
    changed[place.mean] = ordered(mean);
    changed[place.std] = ordered(std);
    if (also) also(changed, divisor);
    return json == before ? text : config_text(json, text);
  };
}

void bind_geometry(Config& config, const char* section, std::function<bool(Json&, const Preprocessing&)> set) {
  config.write_geometry = [section, set = std::move(set), path = config.path](
                              const std::string& text, const Preprocessing& steps) -> std::optional<std::string> {
    const Json before = parse_config(text, path);
    Json json = before;
    if (!set(section == nullptr ? json : json[section], steps)) return std::nullopt;
    return json == before ? text : config_text(json, text);
  };
}

void read_config_json(const Config& config, const std::function<void(const Json&)>& read) try {
  read(parse_config(config.text, config.path));
} catch (const Json::exception& error) {
  throw Error(Failure::data,
              fmt::format("cannot read the normalization in {}: {}", printable(config.path), reason_of(error)));
}

std::optional<Interpolation> interpolation_of(const Json& filter) {
  if (filter == 0 || filter == "nearest") return Interpolation::nearest;
  if (filter == 1 || filter == "lanczos") return Interpolation::lanczos;
  if (filter == 2 || filter == "bilinear") return Interpolation::bilinear;
  if (filter == 3 || filter == "bicubic") return Interpolation::bicubic;
  return std::nullopt;
}

std::optional<Sides> sides_of(double width, double height) {
  if (!(width >= 1 && height >= 0 && std::max(width, height) <= limits::preprocessed_side)) return std::nullopt;
  return Sides{static_cast<size_t>(width), static_cast<size_t>(height)};
}

}  // namespace pixstat::inline release
