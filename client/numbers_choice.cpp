#include "client/numbers_choice.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "client/document_source.hpp"
#include "client/front_end.hpp"
#include "core/base/text.hpp"
#include "core/document/pair_choice.hpp"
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

InputNames InputNames::parse(const std::string& text) {
  constexpr size_t max_bytes = 256;
  InputNames names{text.substr(0, text.find('=')), text.substr(text.find('=') + 1)};
  if (names.model.empty() || names.dataset.empty() || text.size() > max_bytes || as_utf8(text) != printable(text))
    throw Error(Failure::usage,
                fmt::format("--input takes a name or NAME=NAME, not '{}'", printable(text.substr(0, max_bytes))));
  return names;
}

std::string InputNames::name_in(const Document& document) const {
  const std::string whole = model + '=' + dataset;
  return knows_input(document, whole) ? whole : dataset;
}

std::string split_named(const std::string& text) {
  Options options;
  set_option(options, request_option("split"), text, "--split");
  return options.split;
}

std::vector<Flag> NumbersChoice::flags(std::string_view input_help) {
  const auto splits = request_option("split").known_words();
  std::vector<Flag> flags;
  add_flags(OptionGroup::choice,
            {{"input", "NAME", input_help, [this](const std::string& text) { input = InputNames::parse(text); }},
             {.name = "split",
              .value_name = "NAMES",
              .help = "use this split instead of the document's: train, val, test, several with commas, or all",
              .set = [this](const std::string& text) { split = split_named(text); },
              .choices = {splits.begin(), splits.end()},
              .separator = ','},
             {"group", "NAME", "use this group of a scan with --group-by", store(group)}},
            flags);
  return flags;
}

Document NumbersChoice::chosen(const Document& document) const {
  if (group && !split.empty()) refuse_group_with_split();
  const std::string name = input.name_in(document);
  // A plain name may be that of the model's input alone. An export has no model that would show it to be a mistake, so
  // there it must be the dataset's wherever that leaves a choice.
  const bool has_choice = document.inputs.size() > 1 || !std::ranges::all_of(document.series, &Series::is_counted);
  const bool may_be_models = name == input.model && !document.channels.empty() && (target == nullptr || !has_choice);
  return choose(document, may_be_models && !knows_input(document, name) ? "" : name, split);
}

Normalization NumbersChoice::of(const Document& document) const {
  const Document whole = chosen(document);
  Normalization numbers = group               ? normalization_of_group(whole, *group)
                          : target != nullptr ? normalization_for(*target, whole)
                                              : normalization_of(whole);
  numbers.input = input.model;
  return numbers;
}

Normalization NumbersChoice::of(const Normalization& whole, std::string_view what) const {
  if (!split.empty()) refuse_split_of(what);
  Normalization numbers = group ? normalization_of_group(whole, *group) : whole;
  numbers.input = input.model;
  return numbers;
}

Normalization NumbersChoice::load_document(const std::string& path) const {
  const StoredNumbers stored(document_text_at(path), document_label(path));
  // The numbers at the top need no state, which is slow to read and may be of a later version.
  const bool takes_top = input.dataset.empty() && split.empty() && stored.has_own_numbers();
  if (stored.has_state() && !takes_top) return of(stored.document());
  const bool takes_only_one = input.model == input.dataset && stored.inputs().size() == 1;
  return of(stored.input(takes_only_one ? "" : input.dataset), document_label(path));
}

Normalization NumbersChoice::load_release(const std::string& path) const {
  const Release release = read_release(path);
  front_end().warn("release", release.all_remarks());
  return of(normalization_of(release, path, input.dataset), printable(path));
}

std::vector<Flag> TypedNumbers::flags(std::string_view mean_help) {
  std::vector<Flag> flags;
  add_flags(OptionGroup::given_numbers,
            {{"mean", "X,...", mean_help, add_numbers(mean, "--mean"), 0, Flag::Values::numbers},
             {"std", "X,...", "the std of each channel, in the same units", add_numbers(std, "--std"), 0,
              Flag::Values::numbers}},
            flags);
  return flags;
}

}  // namespace pixstat::inline client
