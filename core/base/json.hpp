#pragma once

#include <nlohmann/json_fwd.hpp>

#include <string>
#include <string_view>
#include <vector>

#include "core/base/error.hpp"
#include "core/base/limits.hpp"

namespace pixstat::inline base {

/// Keeps keys in the order in which they were written.
using Json = nlohmann::ordered_json;

/// Any depth would parse, but copying the result could overflow the stack. And finding a key in an ordered
/// object takes a linear search.
struct JsonLimits {
  int depth = limits::json_depth;
  size_t keys = limits::json_keys;
};

/// Enforces the limits from a parser's callback. Throws Error of the given kind, about `what`.
class JsonGuard {
 public:
  JsonGuard(std::string_view what, Failure failure, JsonLimits limits)
      : what_(what), failure_(failure), limits_(limits) {}
  void check(int depth, bool is_key, bool begins_object);

 private:
  std::string_view what_;
  Failure failure_;
  JsonLimits limits_;
  /// So far in the open object at each depth.
  std::vector<size_t> keys_;
};

/// Throws Error of the given kind, about `what`.
Json parse_json(std::string_view text, std::string_view what, Failure failure, JsonLimits limits = {});

/// The same, with a document's limits.
Json parse_document(std::string_view text, std::string_view what);
/// For a file that is something else altogether.
Error not_a_document(std::string_view what, std::string_view why);

/// An exception's message, short and printable, without the JSON library's code in front.
std::string reason_of(const std::exception& error);

/// Indented, with a final newline. Bytes that are not UTF-8, as in some file names, become U+FFFD.
std::string json_text(const Json& json);

/// As json_text would have it.
std::string as_utf8(std::string_view bytes);

/// 255 rather than 255.0.
Json json_number(double value);

}  // namespace pixstat::inline base
