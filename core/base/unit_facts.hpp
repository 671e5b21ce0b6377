#pragma once

#include <memory>

#include "pixstat/variable.hpp"

namespace pixstat::inline base {

struct Inventory;

/// What a list has made of --where and --group-by NAME. The rest is left to the files that it names.
struct ListColumns {
  /// All of them, for messages.
  std::string names;
  std::vector<std::string> applied;
  bool has_groups = false;
};

/// What a list, a table or a file of arrays says of a unit, and its path does not. Many units may share them.
struct UnitFacts {
  /// "train", "val" or "test", or empty.
  std::string split;
  /// Its value in the column of --group-by.
  std::string group;
  /// Null unless it is part of a named array.
  std::shared_ptr<const Variable> variable;
  /// One of that variable's levels, if it has any.
  std::string level;
  /// The variable is its file's only array of images, and nothing but its path says what it is.
  bool is_alone = false;
  /// Only for the entry that stands for a whole file of arrays.
  std::shared_ptr<const Inventory> inventory;
  /// Null unless its list was asked for a column.
  std::shared_ptr<const ListColumns> list;
  /// Whether `split` comes from a list, and whether --where names its column.
  bool is_split_listed = false;
  bool is_split_named = false;
};

/// A row's facts, which may be null, for its image in one of several columns or features. Each of those is an input.
inline std::shared_ptr<const UnitFacts> in_column(const std::shared_ptr<const UnitFacts>& row,
                                                  const std::string& name) {
  UnitFacts facts = row ? *row : UnitFacts();
  facts.variable = std::make_shared<Variable>(Variable{name});
  return std::make_shared<UnitFacts>(std::move(facts));
}

}  // namespace pixstat::inline base
