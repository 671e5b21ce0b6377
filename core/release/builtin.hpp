#pragma once

#include "core/release/statement.hpp"

namespace pixstat::inline release {

/// One of a graph's inputs that takes images.
struct ModelInput {
  std::string name;
  /// 0 if its shape does not say.
  size_t channels = 0;
  bool changes_values = false;
  bool is_baked = false;
  Takes takes = Takes::unknown;
  /// The graph has further inputs that take images.
  bool has_others = false;
};

/// What a model file says or does by itself, in its format's own way.
struct Builtin {
  std::vector<Statement> statements;
  /// What may be wrong with it, whatever the dataset.
  Findings doubts;
  /// The model's graph does arithmetic on the pixels before its first learned layer.
  bool changes_values = false;
  /// Each input was followed up to a learned layer, so nothing else happens to the pixels.
  bool is_followed = false;
  std::vector<ModelInput> inputs;
  /// How many channels its first convolution takes. There are several where the file does not show which is first.
  std::set<size_t> first_channels;
};

/// `where` is the file's path in the release. Each throws BadFile.
Builtin builtin_of_gguf(const std::string& path, const std::string& where);
Builtin builtin_of_keras(const std::string& path, const std::string& where);

/// 0 means a dynamic size.
using InputShape = std::vector<uint64_t>;

/// "(?, 3, 224, 224)".
std::string input_shape_text(const InputShape& shape);

/// Whether `axis` can hold the channels of a batch of images, judged by its sizes alone. `usual` decides where the
/// first and the last are both small.
bool may_hold_channels(const InputShape& shape, size_t axis, size_t usual);

Finding wrong_axis(const std::string& where, size_t axis);

}  // namespace pixstat::inline release
