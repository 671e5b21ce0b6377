#pragma once

#include <deque>

#include "core/formats/arrays/pickle.hpp"

namespace pixstat::inline formats {

/// What a pickle's opcodes build. Values refer to each other by index, so that neither cycles nor depth cost anything.
/// Calls throw as `parse_pickle` does.
class PickleValues {
 public:
  using Id = uint32_t;
  /// `object` is what a call would make, and `reference` is a persistent ID.
  enum class Type {
    other,
    integer,
    real,
    text,
    bytes,
    tuple,
    list,
    dict,
    global,
    dtype,
    array,
    scalar,
    object,
    reference
  };
  /// A dataset's pickle holds only plain data and NumPy's arrays. A checkpoint's may describe any object.
  enum class Objects { refuse, describe };

  static constexpr size_t max_values = 2'000'000;

  struct Value {
    Type type = Type::other;
    uint32_t depth = 0;
    /// An integer, or the bits of a real.
    int64_t number = 0;
    /// A string's start, the full name of a global or of what makes an object, or NumPy's code for a dtype.
    std::string text;
    PickledBytes bytes;
    /// A tuple's items; a dict's keys and values in turn; an array's shape, dtype, samples and perhaps the order of
    /// its axes; an object's arguments and state, and then its keys and values. Only a checkpoint's lists keep theirs.
    std::vector<Id> items;
  };

  explicit PickleValues(Objects objects) : describes_objects_(objects == Objects::describe) {}

  bool describes_objects() const { return describes_objects_; }
  /// Each module within a module takes four levels.
  size_t max_depth() const { return describes_objects_ ? 400 : 32; }
  /// Keys and names are no longer. Of a longer string, only the start is kept.
  size_t max_text_bytes() const { return describes_objects_ ? 256 : 80; }

  const Value& operator[](Id id) const { return values_[id]; }
  size_t size() const { return values_.size(); }

  Id add(Value value);
  Id tuple(std::span<const Id> items);
  /// Adds items to a list, or keys and values to a dict.
  void extend(Id id, Type type, std::span<const Id> items);
  /// For a dataset, it refuses all names but the few that NumPy's arrays need.
  Id global(std::string_view module, std::string_view name);
  Id global(Id module, Id name) { return global(as(module, Type::text).text, as(name, Type::text).text); }
  /// The value that calling a global would make.
  Id reduce(Id function, Id arguments);
  Id object(Id maker, Id arguments);
  /// Gives a dtype, an array or an object its state.
  void build(Id id, Id state);

  Pickle contents(Id top) const;
  /// Of an array or a scalar.
  PickledArray array_at(Id id, std::string key) const;

 private:
  const Value& as(Id id, Type type) const;
  void set_array(Value& array, Id shape, Id dtype, Id samples, bool fortran_order);
  void transpose(PickledArray& array, Id order) const;

  bool describes_objects_;
  std::deque<Value> values_;
  /// Those of several axes.
  std::vector<Id> arrays_;
};

/// Reads one pickle from a stream that can seek, and returns the value that it is. Throws as `parse_pickle` does.
PickleValues::Id read_pickle(Stream& stream, PickleValues& values);

BadImage refused_pickle(std::string_view construct);
BadImage oversized_pickle(size_t limit, std::string_view things);
BrokenContainer damaged_pickle();

}  // namespace pixstat::inline formats
