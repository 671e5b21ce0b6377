#pragma once

#include <unordered_map>

#include "core/formats/chunked/coordinates.hpp"

namespace pixstat::inline formats {

/// What all arrays of a file or a store say of each: whether --key names it, and whether it is a variable or a sample.
class ArraySurvey {
 public:
  ArraySurvey(const ArrayList& arrays, const std::vector<std::string>& keys);

  /// Only the named arrays hold images. A key that is a group only narrows the search.
  bool is_keyed() const { return !keys_.empty() && !is_narrowed_; }
  /// Those that name an array or a group here.
  std::set<std::string> met_keys() const;
  bool names(const ChunkedArray& array) const { return key_of(array) != nullptr; }
  /// Whether it is worth considering.
  bool offers(const ChunkedArray& array) const;

  /// Arrays that are samples of one kind have the same. Empty for one that may be a level of a pyramid.
  std::string variable_of(const ChunkedArray& array) const;
  /// Whether an array of two axes without names is an image, by its neighbours.
  bool is_plane(const ChunkedArray& array) const;

  Coordinates coordinates;

 private:
  struct Key {
    std::string given;
    /// Without slashes at its ends.
    std::string text;
    std::optional<std::string> exact;
    bool has_match = false;
    bool has_member = false;

    bool matches(const std::string& name) const;
    bool is_group() const { return !exact && !has_match && has_member; }
  };

  /// Of the arrays that have a trait.
  struct Count {
    uint32_t arrays = 0;
    /// Those with the same last name as the first, and its hash.
    uint32_t namesakes = 0;
    uint64_t first_name = 0;
    /// Those whose names end in a number that may be a pressure level, less those that end in another.
    int32_t pressures = 0;
    /// One ends in a number that only pressure levels have.
    bool has_sure_pressure = false;

    uint32_t names() const { return arrays / namesakes; }
  };

  const Key* key_of(const ChunkedArray& array) const;
  void count(const ChunkedArray& array);
  const Count& those_with(const std::string& trait) const;
  bool is_quantity(const ChunkedArray& array) const;
  /// Empty unless the array is one of several samples.
  std::string samples_name(const ChunkedArray& array) const;

  std::vector<Key> keys_;
  bool is_narrowed_ = false;
  bool has_named_grid_ = false;
  bool has_large_images_ = false;
  /// By hash, since each array may have a trait of its own.
  std::unordered_map<uint64_t, Count> counts_;
};

}  // namespace pixstat::inline formats
