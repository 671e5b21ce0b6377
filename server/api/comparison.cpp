#include "server/api/comparison.hpp"

#include <fmt/format.h>

#include "pixstat/compare.hpp"
#include "server/api/stats_request.hpp"

namespace pixstat::inline api {

ComparisonQuery read_comparison_query(const http::Fields& query, std::string_view other) {
  std::vector<std::string> others;
  PairChoice choice;
  for (const auto& [name, value] : query) {
    if (name == "with") others.push_back(value);
    if (name == "input") choice.inputs.push_back(value);
    if (name == "split") choice.splits.push_back(read_result_form({{name, value}}).split);
  }
  if (!choice.is_valid() || !(others.size() == 1 || (others.empty() && choice.names_both())))
    throw Error(Failure::usage, fmt::format("add ?with={}, or give input or split twice", other));
  return {others.empty() ? std::nullopt : std::optional(others.front()), std::move(choice)};
}

http::Response comparison_response(std::array<Document, 2> documents, const PairChoice& choice,
                                   const std::array<std::string, 2>& labels) {
  const auto [first, second] = chosen_pair(std::move(documents), choice, labels);
  return {.body = write_comparison(compare(first, second))};
}

}  // namespace pixstat::inline api
