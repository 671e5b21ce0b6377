#include "client/numbers_choice.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "client/front_end.hpp"
#include "core/base/text.hpp"
#include "core/export/record.hpp"
#include "core/release/feed.hpp"

namespace pixstat::inline client {
namespace {

/// Accepts lists pasted from code, such as "[0.5, 0.5]".
auto add_numbers(Numbers& numbers, std::string_view flag) {
  return [&numbers, flag](std::string text) {
    std::replace_if(
        text.begin(), text.end(),
        [](char c) { return std::string_view(",[]()\t\r\n").find(c) != std::string_view::npos; }, ' ');
    for (const std::string_view word : split(text, ' ')) {
      if (word.empty()) continue;
      numbers.push_back(parse_number<double>(word).value_or(NAN));
      if (!std::isfinite(numbers.back()))
        throw Error(Failure::usage, fmt::format("{} takes numbers, not '{}'", flag, printable(word)));
    }
  };
}

}  // namespace

Flag NumbersChoice::input_flag(std::string_view help) {
  return {
      "input", "NAME", help, [this](const std::string& text) {
        constexpr size_t max_bytes = 256;
        model_input = text.substr(0, text.find('='));
        dataset_input = text.substr(text.find('=') + 1);
        if (model_input.empty() || dataset_input.empty() || text.size() > max_bytes || as_utf8(text) != printable(text))
          throw Error(Failure::usage,
                      fmt::format("--input takes a name or NAME=NAME, not '{}'", printable(text.substr(0, max_bytes))));
      }};
}

Normalization NumbersChoice::of(const Normalization& whole) const {
  Normalization numbers = group ? normalization_of_group(whole, *group) : whole;
  numbers.input = model_input;
  return numbers;
}

Normalization NumbersChoice::load_document(const std::string& path) const {
  const std::string text = load_document_text(path);
  // A plain name is that of the model's input. The document's only input need not share it.
  const bool takes_only_one =
      !model_input.empty() && model_input == dataset_input && read_inputs(text, document_label(path)).size() == 1;
  return of(read_input(text, document_label(path), takes_only_one ? "" : dataset_input));
}

Normalization NumbersChoice::load_document_or_release(const std::string& path) const {
  if (!is_release(path)) return load_document(path);
  const Release release = read_release(path);
  front_end().warn("release", release.all_remarks());
  return of(normalization_of(release, path, dataset_input));
}

std::vector<Flag> TypedNumbers::flags(std::string_view mean_help) {
  return {{"mean", "X,...", mean_help, add_numbers(mean, "--mean"), 0, Flag::Values::numbers},
          {"std", "X,...", "the stds, in the same units", add_numbers(std, "--std"), 0, Flag::Values::numbers}};
}

}  // namespace pixstat::inline client
