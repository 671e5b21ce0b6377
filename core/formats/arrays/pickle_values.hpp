#pragma once

#include <deque>

#include "core/formats/arrays/pickle.hpp"

namespace pixstat {

/// What a pickle's opcodes build. Values refer to each other by index, so that neither cycles nor depth cost anything.
/// Calls throw as `parse_pickle` does.
class PickleValues {
 public:
  using Id = uint32_t;
  enum class Type { other, integer, text, bytes, tuple, list, dict, global, dtype, array };

  static constexpr size_t max_values = 2'000'000;
  static constexpr size_t max_depth = 32;
  /// Keys and names are no longer. Of a longer string, only the start is kept.
  static constexpr size_t max_text_bytes = 80;

  struct Value {
    Type type = Type::other;
    uint32_t depth = 0;
    int64_t number = 0;
    /// A string's start, a global's full name, or NumPy's code for a dtype.
    std::string text;
    PickledBytes bytes;
    /// A tuple's items; a dict's keys and values in turn; an array's shape, dtype, samples and perhaps
    /// the order of its axes. A list keeps none.
    std::vector<Id> items;
  };

  Id add(Value value);
  Id tuple(std::span<const Id> items);
  /// Adds items to a list, or keys and values to a dict.
  void extend(Id id, Type type, std::span<const Id> items);
  /// Refuses all names but the few that NumPy's arrays need.
  Id global(std::string_view module, std::string_view name);
  Id global(Id module, Id name) { return global(as(module, Type::text).text, as(name, Type::text).text); }
  /// The value that calling a global would make.
  Id reduce(Id function, Id arguments);
  /// Gives a dtype or an array its state.
  void build(Id id, Id state);

  Pickle contents(Id top) const;

 private:
  const Value& as(Id id, Type type) const;
  void set_array(Value& array, Id shape, Id dtype, Id samples, bool fortran_order);
  void transpose(PickledArray& array, Id order) const;
  PickledArray array_at(Id id, std::string key) const;

  std::deque<Value> values_;
  /// Those of several axes.
  std::vector<Id> arrays_;
};

BadImage refused_pickle(std::string_view construct);
BadImage oversized_pickle(size_t limit, std::string_view things);
BrokenContainer damaged_pickle();

}  // namespace pixstat
