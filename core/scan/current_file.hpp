#pragma once

#include <string_view>

namespace pixstat {

/// Says which file this thread is working on, so that a handler of fatal signals can name it.
class CurrentFile {
 public:
  /// Both texts must outlive it. With a tag, the thread gets a stack for such a handler.
  CurrentFile(std::string_view tag, std::string_view file);
  CurrentFile(const CurrentFile&) = delete;
  CurrentFile& operator=(const CurrentFile&) = delete;
  ~CurrentFile();

  /// Null if there is none.
  static const CurrentFile* current();

  /// The request's tag.
  std::string_view scan;
  std::string_view path;

 private:
  const CurrentFile* outer_;
};

}  // namespace pixstat
