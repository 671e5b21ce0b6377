#pragma once

#include <set>

#include "core/formats/arrays/axes.hpp"

namespace pixstat::inline formats {

/// Of a file's arrays, picks the one that --key names, or else the only one that can hold images, and the label maps
/// beside it. It sees them one at a time, so the file may be a stream.
class ArrayChoice {
 public:
  struct Offer {
    const std::string& key;
    const Shape& shape;
    std::function<AxesOrUnread(const ReadOptions&)> read;
    /// By --key.
    bool is_named = false;
    /// Arrays of the same family, unless that is empty, are samples of one kind. They are chosen together.
    std::string family;
  };

  struct Chosen {
    /// For the paths of its units.
    std::string name;
    AxesOrUnread reading;
  };

  /// `imageless` describes a file in which nothing is found. With `is_keyed`, only named arrays hold images.
  ArrayChoice(const ReadOptions& options, std::string_view imageless, bool is_keyed)
      : options_(options), imageless_(imageless), is_keyed_(is_keyed) {}

  /// None if the array is not to be read.
  std::optional<Chosen> consider(const Offer& array);
  /// After the last array: what is left to say about the file.
  std::optional<Entry> unread() const;

 private:
  std::optional<Chosen> consider_labels(const Offer& array);

  const ReadOptions& options_;
  std::string_view imageless_;
  bool is_keyed_;
  std::vector<std::string> all_;
  std::vector<Advice> candidates_;
  /// The arrays of three or more axes, in case --key names none of the file's.
  std::vector<Advice> other_keys_;
  std::set<std::string> families_;
  std::optional<ArrayAxes> images_;
  /// Heights and widths.
  std::set<std::pair<uint64_t, uint64_t>> image_sizes_;
  /// Why an array of fewer than three axes was not read, in case there is no other.
  std::optional<Unread> table_;
  bool has_labels_ = false;
};

}  // namespace pixstat::inline formats
