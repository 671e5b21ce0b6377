#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "pixstat/document.hpp"

namespace pixstat {

/// Finds the folders of only gray or palette images among colour ones, which are most often segmentation masks. So are
/// the files of one double ending, such as .seg.png, which is how WebDataset keeps them.
class MaskFinder {
 public:
  struct Census {
    uint64_t colorless = 0;
    bool has_color = false;
    size_t within_at = 0;
  };
  using Groups = std::map<std::string, Census, std::less<>>;
  /// The path within the source begins at `within_at`.
  void add(std::string_view path, size_t within_at, bool has_color);
  void merge(const MaskFinder& other);
  /// A folder or an ending needs `least` images to be suspected.
  std::optional<Warning> warning(uint64_t least) const;
  /// Those that hold images directly.
  const Groups& folders() const { return folders_; }
  static auto fields(auto& self) { return std::tie(self.folders_, self.endings_, self.overflowed_); }

 private:
  void count(Groups& groups, std::string_view name, const Census& more);
  bool has_color_within(const std::string& folder) const;
  /// The same exclusions in one glob, where the folders share a name that no folder of colour images has.
  std::vector<std::string> shortened(std::vector<std::string> globs) const;

  Groups folders_;
  Groups endings_;
  /// Memory is bounded by following only so many folders. One that was missed could hold colour.
  bool overflowed_ = false;
};

}  // namespace pixstat
