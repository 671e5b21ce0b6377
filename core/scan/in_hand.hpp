#pragma once

#include <string_view>

namespace pixstat {

/// Says which file this thread is working on, so that a handler of fatal signals can name it.
class InHand {
 public:
  /// Both texts must outlive it.
  InHand(std::string_view tag, std::string_view file) : scan(tag), path(file), outer_(innermost) { innermost = this; }
  InHand(const InHand&) = delete;
  InHand& operator=(const InHand&) = delete;
  ~InHand() { innermost = outer_; }

  /// Null if there is none.
  static const InHand* current() { return innermost; }

  /// The request's tag.
  std::string_view scan;
  std::string_view path;

 private:
  static inline thread_local const InHand* innermost = nullptr;
  const InHand* outer_;
};

}  // namespace pixstat
