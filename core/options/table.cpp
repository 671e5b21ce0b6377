#include "core/options/table.hpp"

#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>

#include "core/base/advice.hpp"
#include "core/base/cores.hpp"
#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/options/respelling.hpp"

namespace pixstat::inline options {
namespace {

/// For an option whose default can be typed.
Json default_of(const OptionSpec& spec) {
  if (spec.type == OptionSpec::Type::flag) return false;
  return spec.traits.choices.empty() ? Json(0) : Json(spec.traits.choices.front());
}

void set_from_json(Options& options, const OptionSpec& spec, const Json& value) {
  const bool fits = spec.type == OptionSpec::Type::flag
                        ? value.is_boolean()
                        : value.is_string() || (spec.type >= OptionSpec::Type::number && value.is_number());
  if (!fits && !(value.is_array() && spec.traits.separator != 0)) {
    constexpr std::array<std::string_view, 5> expected{"true or false", "a string", "strings", "a number", "numbers"};
    throw Error(Failure::usage, fmt::format("{} takes {}, not a JSON {}", spec.name,
                                            expected.at(static_cast<size_t>(spec.type)), value.type_name()));
  }
  set_option(options, spec, value_text(value, spec.traits.separator), spec.name);
}

}  // namespace

unsigned Options::thread_count() const {
  return threads != 0 ? threads : usable_cores();
}

std::vector<std::string> Options::keys() const {
  std::vector<std::string> all = more_keys;
  if (!key.empty()) all.insert(all.begin(), key);
  return all;
}

const OptionSpec* find_option(std::string_view name) {
  const auto found = std::ranges::find(option_specs(), name, &OptionSpec::name);
  return found == option_specs().end() ? nullptr : &*found;
}

bool takes_option(std::string_view command, const OptionSpec& spec) {
  // A watch is a request to a server, which keeps its manifest to itself.
  if (command == "watch") return spec.scope != OptionScope::process && spec.name != "manifest";
  return command == "scan" || is_among(command, spec.traits.commands);
}

std::string value_text(const Json& value, char separator) {
  if (value.is_string()) return value;
  if (!value.is_array() || separator == 0) return value.dump();
  std::vector<std::string> parts;
  for (const Json& part : value) parts.push_back(part.is_string() ? part.get<std::string>() : part.dump());
  return fmt::format("{}", fmt::join(parts, std::string(1, separator)));
}

void set_option(Options& options, const OptionSpec& spec, std::string_view value, std::string_view shown_name) try {
  if (value.find('\0') != std::string_view::npos) throw std::invalid_argument("text without NUL");
  spec.set(options, value);
  std::erase(options.given_defaults, spec.name);
  if (spec.get(options).is_null()) options.given_defaults.emplace_back(spec.name);
} catch (const std::invalid_argument& expected) {
  std::vector<Advice> advice = respellings(spec, value);
  std::string message =
      fmt::format("{} takes {}, not '{}'", shown_name, expected.what(), printable(value.substr(0, 80)));
  if (advice.size() == 1) message += fmt::format("; did you mean {}?", advice.front().options.front().second);
  if (advice.empty() && spec.scope == OptionScope::document) advice = {without_option(spec.name)};
  throw Error(Failure::usage, message, advice);
}

const OptionSpec& request_option(std::string_view name, std::vector<std::string> names) {
  const OptionSpec* const found = find_option(name);
  if (found != nullptr && found->scope == OptionScope::process) {
    throw Error(Failure::usage, fmt::format("a request cannot set {}; it is set when the server starts", name));
  }
  if (found != nullptr) return *found;
  for (const OptionSpec& spec : option_specs()) {
    if (spec.scope != OptionScope::process) names.emplace_back(spec.name);
  }
  throw Error(Failure::usage, no_such("option", name, names));
}

Options select_options(const Options& options, bool (*keep)(const OptionSpec& spec)) {
  Json json = Json::object();
  for (const OptionSpec& spec : option_specs()) {
    if (keep(spec)) json[spec.name] = spec.get(options);
  }
  return options_from_json(json, OptionScope::process);
}

Options in_plain_form(Options options) {
  for (auto* const texts : {&options.include, &options.exclude, &options.where})
    std::sort(texts->begin(), texts->end());
  options.preprocessing = plain_steps(options.preprocessing);
  return options;
}

Json options_to_json(const Options& options, OptionScope scope) {
  Json json = Json::object();
  for (const OptionSpec& spec : option_specs()) {
    Json value = spec.get(options);
    if (value.is_null() && scope > OptionScope::document && std::ranges::count(options.given_defaults, spec.name) > 0)
      value = default_of(spec);
    if (spec.scope <= scope && !value.is_null()) json[spec.name] = std::move(value);
  }
  return json;
}

std::string describe_differences(const Options& first, const Options& second) {
  const auto shown = [](const Json& value) {
    return value.is_null() ? "unset" : printable(value.dump(-1, ' ', false, Json::error_handler_t::replace));
  };
  const std::array plain{in_plain_form(first), in_plain_form(second)};
  std::vector<std::string> differences;
  for (const OptionSpec& spec : option_specs()) {
    if (spec.scope != OptionScope::document || spec.get(plain[0]) == spec.get(plain[1])) continue;
    differences.push_back(
        fmt::format("{} is {} in one and {} in the other", spec.name, shown(spec.get(first)), shown(spec.get(second))));
  }
  return differences.empty() ? "" : list_of(differences);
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
    const OptionSpec* spec = find_option(name);
    if (scope == OptionScope::request || (scope == OptionScope::process && spec == nullptr))
      spec = &request_option(name);
    if (spec == nullptr || value.is_null()) continue;
    if (spec->repeats() && value.is_array()) {
      for (const Json& element : value) set_from_json(options, *spec, element);
    } else {
      set_from_json(options, *spec, value);
    }
  }
  return options;
}

}  // namespace pixstat::inline options
