#pragma once

#include <functional>
#include <memory>
#include <stdexcept>

#include "core/base/bytes.hpp"

namespace pixstat::inline base {

class InflateError : public std::runtime_error {
 public:
  InflateError(bool cut, const char* message) : std::runtime_error(message), cut_(cut) {}
  /// The data ended early, as opposed to being wrong.
  bool cut() const { return cut_; }

 private:
  bool cut_;
};

/// Inflates a stream that is too large to hold, and verifies its checksums. Joined gzip members read as one.
class Inflater {
 public:
  /// What follows a zlib stream is ignored, unless further ones are asked for.
  enum class Wrapper { gzip, zlib, joined_zlib };
  /// Gives the next piece of input, under 4 GiB and valid until the next call; an empty one at the end.
  using Input = std::function<Bytes()>;

  Inflater(Wrapper wrapper, Input input);
  ~Inflater();

  /// Fills `into` unless the stream ends first, and returns how much it filled. Throws InflateError.
  size_t read(MutableBytes into);

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace pixstat::inline base
