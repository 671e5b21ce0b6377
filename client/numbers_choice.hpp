#pragma once

#include "client/flag.hpp"
#include "pixstat/export.hpp"

namespace pixstat::inline client {

/// --group and --input, for the commands that take one set of numbers.
struct NumbersChoice {
  std::optional<std::string> group;
  /// The model's input, and the document's.
  std::string model_input;
  std::string dataset_input;

  Flag group_flag() {
    return {"group", "NAME", "use this group of a scan with --group-by, such as train", store(group)};
  }
  /// Takes A, or A=B.
  Flag input_flag(std::string_view help);

  /// Each throws Error. The result is named for the model's input.
  Normalization of(const Normalization& whole) const;
  Normalization load_document(const std::string& path) const;
  /// A release gives the numbers that it applies.
  Normalization load_document_or_release(const std::string& path) const;
};

/// --mean and --std.
struct TypedNumbers {
  Numbers mean;
  Numbers std;

  std::vector<Flag> flags(std::string_view mean_help);
  bool is_empty() const { return mean.empty() && std.empty(); }
  bool is_complete() const { return !mean.empty() && !std.empty(); }
};

}  // namespace pixstat::inline client
