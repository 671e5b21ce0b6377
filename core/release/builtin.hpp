#pragma once

#include "core/release/statement.hpp"

namespace pixstat {

/// What a model file says or does by itself, in its format's own way.
struct Builtin {
  std::vector<Statement> statements;
  /// What may be wrong with it, whatever the dataset.
  Findings doubts;
  /// Its graph does arithmetic on the pixels before its first learned layer.
  bool changes_values = false;
};

/// `where` is the file's path in the release. Each throws BadFile.
Builtin builtin_of_gguf(const std::string& path, const std::string& where);
Builtin builtin_of_keras(const std::string& path, const std::string& where);

/// 0 means a dynamic size.
using InputShape = std::vector<uint64_t>;

/// Whether `axis` can hold the channels of a batch of images, judged by its sizes alone. `usual` decides where the
/// first and the last are both small.
bool may_hold_channels(const InputShape& shape, size_t axis, size_t usual);

Finding wrong_axis(const std::string& where, size_t axis);

}  // namespace pixstat
