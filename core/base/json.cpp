#include "core/base/json.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <cmath>

#include "core/base/limits.hpp"
#include "core/base/text.hpp"

namespace pixstat {

void JsonGuard::check(int depth, bool is_key, bool begins_object) {
  if (depth > limits_.depth) throw Error(failure_, fmt::format("{} is nested more than {} deep", what_, limits_.depth));
  keys_.resize(std::max(keys_.size(), static_cast<size_t>(depth) + 2));
  if (begins_object) keys_[static_cast<size_t>(depth) + 1] = 0;
  if (is_key && ++keys_[static_cast<size_t>(depth)] > limits_.keys) {
    throw Error(failure_, fmt::format("{} has an object with more than {}", what_, count_of(limits_.keys, "key")));
  }
}

Json parse_json(std::string_view text, std::string_view what, Failure failure, JsonLimits limits) try {
  JsonGuard guard(what, failure, limits);
  return Json::parse(text, [&](int depth, Json::parse_event_t event, const Json& /*parsed*/) {
    guard.check(depth, event == Json::parse_event_t::key, event == Json::parse_event_t::object_start);
    return true;
  });
} catch (const Json::exception& error) {
  const bool is_wide = text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF") || text.find('\0') < 2;
  throw Error(failure,
              fmt::format("{} is not valid JSON: {}", what,
                          is_wide ? "it looks like UTF-16, which > writes in Windows PowerShell; save it as UTF-8"
                                  : reason_of(error)));
}

Json parse_document(std::string_view text, std::string_view what) {
  return parse_json(text, what, Failure::data, {.keys = limits::groups});
}

std::string reason_of(const std::exception& error) {
  const std::string_view message = error.what();
  return printable(message.substr(message.starts_with("[json.") ? message.find(']') + 2 : 0, 200));
}

std::string json_text(const Json& json) {
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

std::string as_utf8(std::string_view bytes) {
  return Json::parse(json_text(bytes));
}

Json json_number(double value) {
  const bool whole = std::abs(value) < 0x1p53 && value == std::trunc(value);
  return whole ? Json(static_cast<int64_t>(value)) : Json(value);
}

}  // namespace pixstat
