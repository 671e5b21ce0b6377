#pragma once

#include "core/document/pair_choice.hpp"
#include "server/http/message.hpp"

/// What the comparisons of jobs and of saved results share. Both functions throw Error.
namespace pixstat::inline api {

struct ComparisonQuery {
  /// None if a result is compared with itself.
  std::optional<std::string> other;
  PairChoice choice;
};

/// `other` shows the value of the parameter `with`, for a message.
ComparisonQuery read_comparison_query(const http::Fields& query, std::string_view other);

http::Response comparison_response(std::array<Document, 2> documents, const PairChoice& choice,
                                   const std::array<std::string, 2>& labels);

}  // namespace pixstat::inline api
