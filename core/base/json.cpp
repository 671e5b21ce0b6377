#include "core/base/json.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <cmath>
#include <unordered_map>

#include "core/base/limits.hpp"
#include "core/base/text.hpp"

namespace pixstat::inline base {
namespace {

/// Builds a value from the parser's events in linear time. The library's own builder searches all earlier keys for
/// each key and, with a callback, all earlier elements for each object.
class JsonBuilder {
 public:
  explicit JsonBuilder(JsonGuard guard) : guard_(std::move(guard)) {}

  Json take_result() { return std::move(open_.front().values.front()); }
  const std::string& fault() const { return fault_; }

  bool null() { return add(nullptr); }
  bool boolean(bool value) { return add(value); }
  bool number_integer(int64_t value) { return add(value); }
  bool number_unsigned(uint64_t value) { return add(value); }
  bool number_float(double value, const std::string& /*text*/) { return add(value); }
  bool string(const std::string& value) { return add(value); }
  bool binary(const Json::binary_t& value) { return add(value); }
  bool start_array(size_t /*size*/) { return open(false); }
  bool start_object(size_t /*size*/) { return open(true); }
  bool end_array() { return add(close().values); }

  bool key(const std::string& name) {
    guard_.check(depth(), /*is_key=*/true, /*begins_object=*/false);
    open_.back().keys.push_back(name);
    return true;
  }

  /// A repeated key keeps its first place and its last value.
  bool end_object() {
    Members members = close();
    Json::object_t object;
    object.reserve(members.keys.size());
    std::unordered_map<std::string_view, Json*> places;
    for (size_t i = 0; i < members.keys.size(); ++i) {
      Json*& place = places[members.keys[i]];
      if (place == nullptr) place = &object.emplace_back(members.keys[i], nullptr).second;
      *place = std::move(members.values[i]);
    }
    return add(std::move(object));
  }

  bool parse_error(size_t /*offset*/, const std::string& /*token*/, const std::exception& error) {
    fault_ = reason_of(error);
    return false;
  }

 private:
  struct Members {
    std::vector<std::string> keys;
    Json::array_t values;
  };

  int depth() const { return static_cast<int>(open_.size()) - 1; }

  bool add(Json value) {
    guard_.check(depth(), /*is_key=*/false, /*begins_object=*/false);
    open_.back().values.push_back(std::move(value));
    return true;
  }

  bool open(bool is_object) {
    guard_.check(depth(), /*is_key=*/false, is_object);
    open_.emplace_back();
    return true;
  }

  Members close() {
    Members members = std::move(open_.back());
    open_.pop_back();
    return members;
  }

  JsonGuard guard_;
  /// The first receives the result.
  std::vector<Members> open_ = std::vector<Members>(1);
  std::string fault_;
};

}  // namespace

void JsonGuard::check(int depth, bool is_key, bool begins_object) {
  if (depth > limits_.depth) throw Error(failure_, fmt::format("{} is nested more than {} deep", what_, limits_.depth));
  keys_.resize(std::max(keys_.size(), static_cast<size_t>(depth) + 2));
  if (begins_object) keys_[static_cast<size_t>(depth) + 1] = 0;
  if (is_key && ++keys_[static_cast<size_t>(depth)] > limits_.keys) {
    throw Error(failure_, fmt::format("{} has an object with more than {}", what_, count_of(limits_.keys, "key")));
  }
}

Json parse_json(std::string_view text, std::string_view what, Failure failure, JsonLimits limits) {
  JsonBuilder builder({what, failure, limits});
  if (Json::sax_parse(text, &builder)) return builder.take_result();
  const bool is_wide = text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF") || text.find('\0') < 2;
  throw Error(failure,
              fmt::format("{} is not valid JSON: {}", what,
                          is_wide ? "it looks like UTF-16, which > writes in Windows PowerShell; save it as UTF-8"
                                  : builder.fault()));
}

Error not_a_document(std::string_view what, std::string_view why) {
  return {Failure::data, fmt::format("{} is not a pixstat document, which is the result of a scan: {}", what, why)};
}

Json parse_document(std::string_view text, std::string_view what) {
  // What the parser says of an image or a model helps nobody. The other bytes may begin an object in UTF-16.
  constexpr std::string_view before_object("\xEF\xBB\xBF\xFF\xFE\0 \t\r\n", 10);
  const size_t first = text.find_first_not_of(before_object);
  if (first == std::string_view::npos || text[first] != '{')
    throw not_a_document(what, text.empty() ? "it is empty" : "it is not a JSON object");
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

}  // namespace pixstat::inline base
