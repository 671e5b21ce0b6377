#pragma once

#include "pixstat/error.hpp"

namespace pixstat::inline base {

/// A file that cannot be read without a choice by the user. It ends the scan, unless the file is not counted.
struct AmbiguousInput {
  /// The message follows the file's name.
  std::string message;
  std::vector<Advice> answers;
  /// For a question about axes, the likeliest ones with channels. Files that agree in them are asked about together.
  std::string axes;
  /// The array's name within the file, if it has one.
  std::string key;
  /// The file was counted as a loader reads it, which will do for a rare one among many images.
  bool may_pass = false;

  // The feed sets these.
  /// The path within the source of the file that holds it.
  std::string file;
  /// That file has had a question of this topic before.
  bool is_repeated = false;

  /// The axes, or else the option that answers it.
  std::string topic() const { return !axes.empty() || answers.empty() ? axes : answers.front().options.front().first; }
};

}  // namespace pixstat::inline base
