#pragma once

#include <optional>
#include <string_view>
#include <vector>

/// The Python that TorchScript prints. It has one statement on a line, and no operators.
namespace pixstat::inline release {

/// Names, numbers, strings and single marks, in turn.
class ScriptTokens {
 public:
  explicit ScriptTokens(std::string_view line) : rest_(line) { advance(); }

  /// Empty at the end.
  std::string_view peek() const { return next_; }
  std::string_view take();
  /// Takes the next one if it is this.
  bool accept(std::string_view token);

 private:
  void advance();

  std::string_view rest_;
  std::string_view next_;
};

struct ScriptFunction {
  /// Each with its type, as in "x: Tensor".
  std::vector<std::string_view> parameters;
  /// The function's lines, without the indentation that they share.
  std::vector<std::string_view> body;
};

/// `owner` is its class, or empty. The result points into `source`.
std::optional<ScriptFunction> find_script_function(std::string_view source, std::string_view owner,
                                                   std::string_view name);

}  // namespace pixstat::inline release
