#pragma once

#include <string_view>

namespace pixstat {

/// Says which file this thread is working on, so that a handler of fatal signals can name it.
class InHand {
 public:
  /// Both texts must outlive it. With a tag, the thread gets a stack for such a handler.
  InHand(std::string_view tag, std::string_view file);
  InHand(const InHand&) = delete;
  InHand& operator=(const InHand&) = delete;
  ~InHand();

  /// Null if there is none.
  static const InHand* current();

  /// The request's tag.
  std::string_view scan;
  std::string_view path;

 private:
  const InHand* outer_;
};

}  // namespace pixstat
