#pragma once

#include <atomic>
#include <deque>
#include <unordered_map>

#include "core/dataset/source.hpp"

namespace pixstat::inline dataset {

/// The paths of --exclude-from. Each is as in a document, or begins with its source. A folder or a container stands for
/// all that is in it.
class ExcludedPaths {
 public:
  /// Throws Error.
  ExcludedPaths(const Source& file, const std::vector<Source>& sources, const Storage& storage);

  /// Any thread may call it.
  bool has(const UnitId& id);
  /// The same for a whole address, as a list has it.
  bool has_address(const std::string& address);
  /// Of the paths that `has` never met, if there are any.
  std::optional<Warning> warning() const;

 private:
  struct Line {
    explicit Line(std::string own_text) : text(std::move(own_text)) {}

    std::string text;
    std::atomic<bool> was_met = false;
  };

  bool meets(const std::string& meaning);

  std::deque<Line> lines_;
  /// By each path that they may mean.
  std::unordered_multimap<std::string, Line*> meanings_;
};

}  // namespace pixstat::inline dataset
