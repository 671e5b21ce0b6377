#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/note.hpp"
#include "pixstat/document.hpp"

namespace pixstat {

/// Counts the files that each Note was made of, and words one warning for each.
class Notes {
 public:
  /// The path within the source begins at `within_at`.
  void add(Note note, std::string_view path, size_t within_at);
  void merge(const Notes& other);
  std::vector<Warning> warnings() const;
  static auto fields(auto& self) { return std::tie(self.files_); }

 private:
  struct Files {
    uint64_t count = 0;
    /// The first by name.
    std::string path;
    size_t within_at = 0;

    static auto fields(auto& self) { return std::tie(self.count, self.path, self.within_at); }
  };
  void add(Note note, const Files& more);

  std::map<Note, Files> files_;
};

}  // namespace pixstat
