#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "core/base/smallest_values.hpp"
#include "core/conventions/splits.hpp"
#include "pixstat/document.hpp"

namespace pixstat::inline checks {

/// The split of each of these files, or none for all unless they lie in several splits of one dataset.
std::vector<std::optional<Split>> crossed_splits(const std::vector<std::string_view>& paths);
/// Whether their folders have different names, as classes have. Splits and containers are no classes.
bool cross_classes(const std::vector<std::string_view>& paths);

/// The evidence for the warning that a training split lies beside another: the folders that are named like splits.
class Splits {
 public:
  /// Takes a folder or a container that holds an image, by its path within the source.
  void add(std::string_view folder);
  void merge(const Splits& other);
  std::vector<std::string> folders() const;
  std::optional<Warning> warning(unsigned group_by) const;

  static auto fields(auto& self) { return std::tie(self.folders_); }

 private:
  /// Each split has its own limit, so that a thousand training shards do not hide the others.
  std::map<Split, SmallestValues<std::string, 64, std::set>> folders_;
  std::string last_added_;
};

}  // namespace pixstat::inline checks
