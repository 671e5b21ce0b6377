#pragma once

#include <set>

#include "core/base/inventory.hpp"
#include "core/formats/arrays/axes.hpp"
#include "pixstat/variable.hpp"

namespace pixstat::inline formats {

/// Of a file's arrays, picks those that --key names, or else all that can hold images, and the label maps beside them.
/// It sees them one at a time, so the file may be a stream.
class ArrayChoice {
 public:
  using Read = std::function<AxesOrUnread(const ReadOptions&)>;

  struct Offer {
    const std::string& key;
    /// Arrays with one name here are samples of one kind. One without a name cannot be told from the file's others.
    Variable variable;
    /// NumPy's code.
    std::string_view type;
    Read read;
    /// By --key.
    bool is_named = false;
    bool is_label = false;
    /// It is known to be the file's only variable.
    bool is_alone = false;
  };

  struct Chosen {
    /// For the paths of its units.
    std::string name;
    AxesOrUnread reading;
    std::shared_ptr<const UnitFacts> facts;

    /// Makes it an entry of the file.
    Entry of_file(Entry in_array) const;
  };

  /// `imageless` describes a file in which nothing is found. With `is_keyed`, only named arrays hold images.
  ArrayChoice(const ReadOptions& options, std::string_view imageless, bool is_keyed)
      : options_(options), imageless_(imageless), is_keyed_(is_keyed) {}

  /// None if the array is not to be read.
  std::optional<Chosen> consider(Offer array);
  /// For a format whose arrays have nothing but a key.
  std::optional<Chosen> consider(const std::string& key, const Shape& shape, std::string_view type, Read read);
  /// How many have been chosen, without labels.
  size_t variables() const { return candidates_.size(); }
  /// After the last array: what is left to say about the file. It carries the inventory.
  Entry unread() const;

  /// The caller may add what it knows.
  Inventory inventory;

 private:
  void note_for_wrong_key(const Offer& array);
  std::optional<Chosen> consider_labels(Offer& array);
  bool is_unclear() const;
  Unread verdict() const;

  const ReadOptions& options_;
  std::string_view imageless_;
  bool is_keyed_;
  std::vector<std::string> all_;
  std::vector<Advice> candidates_;
  /// The arrays of three or more axes, in case --key names none of the file's.
  std::vector<Advice> other_keys_;
  std::set<std::string> variables_;
  /// Of the candidates, those that are no channels of a grid.
  size_t inputs_ = 0;
  bool has_nameless_ = false;
  bool has_named_axes_ = false;
  std::optional<ArrayAxes> images_;
  /// Heights and widths.
  std::set<std::pair<uint64_t, uint64_t>> image_sizes_;
  /// Why an array of fewer than three axes was not read, in case there is no other.
  std::optional<Unread> table_;
  bool has_labels_ = false;
};

}  // namespace pixstat::inline formats
