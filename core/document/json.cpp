#include "core/document/json.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <cmath>

#include "core/base/limits.hpp"
#include "core/base/text.hpp"

namespace pixstat {

Json parse_json(std::string_view text, std::string_view what, Failure failure) {
  // Any depth would parse, but copying the result could overflow the stack. And each key of an ordered object is
  // compared with all before it.
  size_t keys = 0;
  const auto within_limits = [&](int depth, Json::parse_event_t event, const Json& /*parsed*/) {
    if (depth > limits::json_depth) {
      throw Error(failure, fmt::format("{} is nested more than {} deep", what, limits::json_depth));
    }
    if (event == Json::parse_event_t::object_start || event == Json::parse_event_t::object_end) keys = 0;
    if (event == Json::parse_event_t::key && ++keys > limits::json_keys) {
      throw Error(failure, fmt::format("{} has an object of more than {}", what, count_of(limits::json_keys, "key")));
    }
    return true;
  };
  try {
    return Json::parse(text, within_limits);
  } catch (const Json::exception& error) {
    const std::string_view message = error.what();
    throw Error(failure, fmt::format("{} is no JSON: {}", what, printable(message.substr(message.find(']') + 2, 200))));
  }
}

std::string json_text(const Json& json) {
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

Json json_number(double value) {
  const bool whole = std::abs(value) < 0x1p53 && value == std::trunc(value);
  return whole ? Json(static_cast<int64_t>(value)) : Json(value);
}

}  // namespace pixstat
