#include "core/release/literal_list.hpp"

#include <re2/re2.h>

#include <cmath>

#include "core/base/limits.hpp"
#include "core/base/text.hpp"

namespace pixstat::inline release {
namespace {

const std::string number_pattern = R"(([-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?))";

class ListReader {
 public:
  explicit ListReader(std::string_view text) : text_(text.data(), text.size()) {}

  std::string_view rest() const { return {text_.data(), text_.size()}; }

  std::optional<LiteralList> read() {
    static const RE2 wrapper(
        R"(\s*(?:\w+\.)*(?:[tT]ensor|FloatTensor|as_tensor|array|asarray|Parameter|Buffer|constant|tuple|list)\()");
    static const RE2 comprehension(R"(\s*[\[(]\s*\w+\s*([/*])\s*)" + number_pattern + R"(\s+for\s+\w+\s+in\b)");
    // What follows may change the shape or the type, and nothing else.
    static const RE2 wrapper_end(
        R"((?:\s*,\s*\w+\s*=\s*[\w."']+)*\s*\)(?:\.(?:view|reshape|unsqueeze|expand|to|type|type_as|astype|float|double|half|cuda|cpu)\([^()]*\)|\[(?:None|np.newaxis|[\s,:.])*\])*)");
    static const RE2 further_step(R"(\.\w+\(|\[|[ \t]*(?:\*\*|[-+])[ \t]*\.?\d)");
    static const RE2 closing(R"(\s*[\])])");
    int wrappers = 0;
    while (wrappers < 4 && RE2::Consume(&text_, wrapper)) ++wrappers;
    std::string sign;
    double operand = 1;
    const bool is_comprehension = RE2::Consume(&text_, comprehension, &sign, &operand);
    if (!read_bracketed() && !read_block() && !read_bare()) return std::nullopt;
    if (is_comprehension && !RE2::Consume(&text_, closing)) return std::nullopt;
    if (is_comprehension) scale_all(sign, operand);
    do read_operations();
    while (wrappers-- > 0 && RE2::Consume(&text_, wrapper_end));
    if (RE2::Consume(&text_, further_step)) return std::nullopt;
    const auto is_finite = [](double number) { return std::isfinite(number); };
    return std::ranges::all_of(list_.numbers, is_finite) ? std::optional(list_) : std::nullopt;
  }

 private:
  static void scale(double& number, const std::string& sign, double operand) {
    number = sign == "/" ? number / operand : number * operand;
  }

  void scale_all(const std::string& sign, double operand) {
    for (double& number : list_.numbers) scale(number, sign, operand);
  }

  bool take_operation(std::string& sign, double& operand) {
    static const RE2 operation(R"([ \t]*([/*])[ \t]*)" + number_pattern);
    return RE2::Consume(&text_, operation, &sign, &operand);
  }

  void read_operations() {
    std::string sign;
    for (double operand = 1; take_operation(sign, operand);) {
      const bool repeats = sign == "*" && list_.numbers.size() == 1 && operand < 100;  // [0.5] * 3
      if (!repeats) scale_all(sign, operand);
    }
  }

  bool take_number(const RE2& pattern) {
    double number = 0;
    if (list_.numbers.size() == limits::bands || !RE2::Consume(&text_, pattern, &number)) return false;
    std::string sign;
    for (double operand = 1; take_operation(sign, operand);) scale(number, sign, operand);
    list_.numbers.push_back(number);
    return true;
  }

  bool read_bracketed() {
    static const RE2 item(R"([\s,]*)" + number_pattern);
    static const RE2 bracket(R"([\s,]*([\[\]()]))");
    static const RE2 opening(R"(\s*[\[(])");
    if (!RE2::Consume(&text_, opening)) return false;
    for (int depth = 1; depth > 0;) {
      if (std::string mark; RE2::Consume(&text_, bracket, &mark)) {
        depth += mark == "[" || mark == "(" ? 1 : -1;
      } else if (!take_number(item)) {
        text_ = {};
        return false;
      }
    }
    return !list_.numbers.empty();
  }

  bool read_block() {
    static const RE2 item(R"([ \t]*(?:!!python/tuple|&\w+)?\s*\n[ \t]*-[ \t]+)" + number_pattern);
    while (take_number(item)) continue;
    return !list_.numbers.empty();
  }

  bool read_bare() {
    static const RE2 first(R"([ \t]*)" + number_pattern);
    static const RE2 next(R"([ ,]+)" + number_pattern);
    if (!take_number(first)) return false;
    while (take_number(next)) continue;
    list_.is_bare = list_.numbers.size() == 1;
    return true;
  }

  re2::StringPiece text_;
  LiteralList list_;
};

}  // namespace

std::optional<LiteralList> take_literal_list(std::string_view& text) {
  ListReader reader(text);
  std::optional<LiteralList> list = reader.read();
  if (list) text = reader.rest();
  return list;
}

}  // namespace pixstat::inline release
