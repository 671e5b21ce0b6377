#include "core/document/pair_choice.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/document/results.hpp"

namespace pixstat::inline document {
namespace {

/// If neither document can take a lone name, both get it, so that the error says what there is.
template <class Takes>
std::array<std::string, 2> name_for_each(const std::array<Document, 2>& documents,
                                         const std::vector<std::string>& names, Takes takes) {
  if (names.empty()) return {};
  if (names.size() == 2 || std::ranges::none_of(documents, takes)) return {names.front(), names.back()};
  return {takes(documents[0]) ? names.front() : "", takes(documents[1]) ? names.front() : ""};
}

}  // namespace

bool knows_input(const Document& document, std::string_view name) {
  return std::ranges::count(document.inputs, name, &Input::name) > 0 ||
         std::ranges::count(document.series, name, &Series::name) > 0;
}

Document input_with_group(const Document& document, std::string_view group) {
  if (!document.channels.empty() || !has_groups(document)) return document;
  std::vector<Document> found;
  for (const Input& input : document.inputs) {
    Document one = choose(document, input.name);
    if (std::ranges::count(groups_of(one), group, &Group::name) > 0) found.push_back(std::move(one));
  }
  return found.size() == 1 ? found.front() : document;
}

std::array<Document, 2> chosen_pair(std::array<Document, 2> documents, const PairChoice& choice,
                                    const std::array<std::string, 2>& labels) {
  if (!choice.groups.empty() && !choice.splits.empty()) refuse_group_with_split();
  const auto inputs = name_for_each(documents, choice.inputs, [&](const Document& document) {
    return !document.state || document.inputs.size() > 1 || knows_input(document, choice.inputs.front());
  });
  const auto splits =
      name_for_each(documents, choice.splits, [](const Document& document) { return !document.split.empty(); });
  const auto groups = name_for_each(documents, choice.groups, has_groups);
  for (size_t i = 0; i < documents.size(); ++i) {
    Document& document = documents.at(i);
    if (!document.state && !splits.at(i).empty()) refuse_split_of(labels.at(i));
    if (document.state) document = choose(document, inputs.at(i), splits.at(i));
    if (!groups.at(i).empty())
      document = group_document(input_with_group(document, groups.at(i)), groups.at(i), labels.at(i));
  }
  return documents;
}

void refuse_group_with_split() {
  throw Error(Failure::usage, "a group covers every split, so give either the option group or the option split");
}

void refuse_split_of(std::string_view what) {
  throw Error(Failure::usage,
              fmt::format("{} has no splits; the option split needs the whole document of a scan", what));
}

}  // namespace pixstat::inline document
