#include "core/document/options.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>
#include <cmath>

#include "core/base/limits.hpp"
#include "core/base/text.hpp"

namespace pixstat {
namespace {

using Type = OptionSpec::Type;

constexpr std::array<std::string_view, 4> color_names{"auto", "rgb", "gray", "bands"};

void require(bool holds, std::string_view expected) {
  if (!holds) throw std::invalid_argument(std::string(expected));
}

template <auto Member>
void set_flag(Options& options, std::string_view value) {
  const std::string word = lower_case(value);
  options.*Member = word.empty() || word == "true" || word == "1";
  require(options.*Member || word == "false" || word == "0", "true or false");
}

template <auto Member>
void set_text(Options& options, std::string_view value) {
  require(!value.empty(), "a name");
  options.*Member = value;
}

template <auto Member>
void add_glob(Options& options, std::string_view value) {
  require(!value.empty(), "a glob");
  if ((options.*Member).size() == limits::globs) require(false, "at most " + count_of(limits::globs, "glob"));
  (options.*Member).emplace_back(value);
}

template <auto Member>
Json get_plain(const Options& options) {
  return options.*Member == Options().*Member ? Json() : Json(options.*Member);
}

void set_color(Options& options, std::string_view value) {
  const auto* const found = std::find(color_names.begin(), color_names.end(), lower_case(value));
  require(found != color_names.end(), "auto, rgb, gray or bands");
  options.color = static_cast<ColorMode>(found - color_names.begin());
}

Json get_color(const Options& options) {
  return options.color == ColorMode::automatic ? Json() : Json(color_names.at(static_cast<size_t>(options.color)));
}

void set_scale(Options& options, std::string_view value) {
  options.scale = parse_number<double>(value);
  require(options.scale >= 1e-100 && options.scale <= 1e100, "a positive number, such as 65535");
}

void set_nodata(Options& options, std::string_view value) {
  options.nodata = parse_number<double>(value == "none" ? "nan" : value);
  require(options.nodata.has_value(), "a number or none");
}

Json get_nodata(const Options& options) {
  if (!options.nodata) return {};
  return std::isfinite(*options.nodata) ? json_number(*options.nodata) : Json("none");
}

void set_threads(Options& options, std::string_view value) {
  options.threads = parse_number<unsigned>(value).value_or(0);
  require(options.threads >= 1 && options.threads <= limits::threads, fmt::format("1 to {}", limits::threads));
}

// clang-format off
constexpr std::array specs{
  OptionSpec{"include", Type::texts, OptionScope::document, "GLOB",
             "only paths that match, within the source; * crosses /; repeatable",
             add_glob<&Options::include>, get_plain<&Options::include>},
  OptionSpec{"exclude", Type::texts, OptionScope::document, "GLOB", "no paths that match; repeatable",
             add_glob<&Options::exclude>, get_plain<&Options::exclude>},
  OptionSpec{"list", Type::text, OptionScope::document, "FILE",
             "the files named in FILE, one a line, relative to SOURCE or else to FILE",
             set_text<&Options::list>, get_plain<&Options::list>},
  OptionSpec{"key", Type::text, OptionScope::document, "NAME", "the array of an .npz, or the feature of a TFRecord",
             set_text<&Options::key>, get_plain<&Options::key>},
  OptionSpec{"color", Type::text, OptionScope::document, "MODE",
             "auto (default), rgb, gray, or bands for every stored sample, alpha too", set_color, get_color},
  OptionSpec{"scale", Type::number, OptionScope::document, "X", "divide values by X (default: 255 for uint8, else 1)",
             set_scale, [](const Options& options) { return options.scale ? json_number(*options.scale) : Json(); }},
  OptionSpec{"nodata", Type::number, OptionScope::document, "V|none",
             "leave out samples stored as V (default: each file's own nodata value)", set_nodata, get_nodata},
  OptionSpec{"channels_first", Type::flag, OptionScope::document, "", "NumPy arrays are N x C x H x W, or C x H x W",
             set_flag<&Options::channels_first>, get_plain<&Options::channels_first>},
  OptionSpec{"strict", Type::flag, OptionScope::request, "", "fail if any image is left out",
             set_flag<&Options::strict>, get_plain<&Options::strict>},
  OptionSpec{"threads", Type::number, OptionScope::process, "N", "workers (default: the cores that pixstat may use)",
             set_threads, get_plain<&Options::threads>},
  OptionSpec{"cache", Type::text, OptionScope::process, "DIR", "keep each file's sums in DIR, to decode only what changes",
             set_text<&Options::cache>, get_plain<&Options::cache>},
};
// clang-format on

const OptionSpec* find_spec(std::string_view name) {
  const auto* const found =
      std::find_if(specs.begin(), specs.end(), [&](const auto& spec) { return spec.name == name; });
  return found == specs.end() ? nullptr : found;
}

void set_from_json(Options& options, const OptionSpec& spec, const Json& value) {
  const bool fits = spec.type == Type::flag ? value.is_boolean()
                                            : value.is_string() || (spec.type == Type::number && value.is_number());
  if (!fits) {
    constexpr std::array<std::string_view, 4> expected{"true or false", "a string", "strings", "a number"};
    throw Error(Failure::usage, fmt::format("{} takes {}, not a JSON {}", spec.name,
                                            expected.at(static_cast<size_t>(spec.type)), value.type_name()));
  }
  set_option(options, spec, value.is_string() ? value.get<std::string>() : value.dump(), spec.name);
}

}  // namespace

std::span<const OptionSpec> option_specs() {
  return specs;
}

void set_option(Options& options, const OptionSpec& spec, std::string_view value, std::string_view shown_name) try {
  require(value.find('\0') == std::string_view::npos, "text without NUL");
  spec.set(options, value);
} catch (const std::invalid_argument& expected) {
  throw Error(Failure::usage,
              fmt::format("{} takes {}, not '{}'", shown_name, expected.what(), printable(value.substr(0, 80))));
}

const OptionSpec& request_option(std::string_view name) {
  const OptionSpec* const found = find_spec(name);
  if (found != nullptr && found->scope == OptionScope::process) {
    throw Error(Failure::usage, fmt::format("{} is the server's to set, not a request's", name));
  }
  if (found != nullptr) return *found;
  std::vector<std::string> names;
  for (const OptionSpec& spec : specs) {
    if (spec.scope != OptionScope::process) names.emplace_back(spec.name);
  }
  throw Error(Failure::usage, no_such("option", name, names));
}

Json options_to_json(const Options& options, OptionScope scope) {
  Json json = Json::object();
  for (const OptionSpec& spec : specs) {
    if (Json value = spec.get(options); spec.scope <= scope && !value.is_null()) json[spec.name] = std::move(value);
  }
  return json;
}

std::string options_key(const Options& options, OptionScope scope) {
  std::string key;
  Json::to_cbor(options_to_json(options, scope), key);
  return key;
}

Options options_from_json(const Json& json, OptionScope scope) {
  if (!json.is_object()) throw Error(Failure::usage, "options is not a JSON object");
  Options options;
  for (const auto& [name, value] : json.items()) {
    const OptionSpec* const spec = scope == OptionScope::request ? &request_option(name) : find_spec(name);
    if (spec == nullptr || value.is_null()) continue;
    if (spec->type == Type::texts && value.is_array()) {
      for (const Json& element : value) set_from_json(options, *spec, element);
    } else {
      set_from_json(options, *spec, value);
    }
  }
  return options;
}

}  // namespace pixstat
