#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/export/normalization.hpp"
#include "core/release/finding.hpp"

namespace pixstat::inline release {

/// How a loader departs from (x - mean) / std.
struct Formula {
  /// A sentence that says how.
  std::string reason;
  /// Subtracted before the mean.
  double offset = 0;
  bool divides_twice = false;
  bool ignores_numbers = false;
};

/// What puts a statement's numbers to use.
enum class AppliedBy {
  loader,
  model,
  /// The model has buffers with such names, and its code is not in the file.
  buffers,
  /// They only stand in code, a card or a checkpoint's hyperparameters.
  nothing,
  /// pixstat wrote them, in a record or a card.
  record,
};

/// The type that a model takes. A state dict of our layer does not show whether it takes floats too.
enum class Takes { unknown, bytes, integers, floats, either, at_least_integers, as_traced };

/// The normalization that one place in a release states: the model takes (stored / scale - mean) / std.
struct Statement {
  /// A file's path in the release.
  std::string where;
  /// One number may stand for all channels. They are in RGB order, whatever the file's. Either is empty if it is not
  /// stated.
  Numbers mean;
  Numbers std;
  /// None where the consumer leaves scaling to its loader, which for bytes divides by 255.
  std::optional<double> scale;
  /// False where normalization is switched off, whatever the numbers.
  bool applied = true;
  /// Set for pixstat's own record.
  std::optional<Normalization> record;
  Decoder decoder = Decoder::any_depth;
  std::optional<Formula> formula;
  /// "mean", "std" or both, where the file leaves them out and these are its loader's defaults.
  std::vector<std::string> defaulted;
  AppliedBy by = AppliedBy::loader;
  Takes takes = Takes::unknown;
  /// Applied before the mean, and in its units.
  std::optional<ClipRange> clip;
  /// Which of a model's several inputs it is for. Empty for any.
  std::string input;
  /// Where in the file: a tensor's name, or a line.
  std::string key;
  size_t line = 0;
  /// What a graph shows of its input: "in the shape (?, 3, 224, 224)", or "with channels last".
  std::string layout;

  bool is_inside_model() const { return by == AppliedBy::model || by == AppliedBy::buffers; }
  /// "train.py:12", "model.pth (norm.mean)".
  std::string place() const;
  /// Whether it may be for the input of this name. A layer named `rgb_norm` is for `rgb`.
  bool is_for(std::string_view name) const;
  /// The scale, or else what the size of the numbers suggests.
  double likely_scale(double unit) const;
  /// Whether it is for 8-bit images, as far as it shows by itself.
  bool is_for_bytes() const;
  bool is_complete() const { return !mean.empty() && !std.empty(); }
  /// "mean [0.5], std [0.5]".
  std::string text() const;
};

Statement statement_of(std::string where, const Normalization& normalization);

/// As a share of a channel's std.
inline constexpr double usual_tolerance = 0.01;

/// The tolerance around `value`: a fraction of the std, or without a std, the rounding error of six digits.
double tolerance_for(double value, double std, double part);

/// Whether the numbers that both state differ by at most the tolerance, in stored units. `unit` is the default for a
/// missing scale.
bool agree(const Statement& a, const Statement& b, double unit, double tolerance = usual_tolerance);

/// Whether numbers or a model for `taken` channels serve a dataset. Loaders copy gray to three channels.
inline bool serves_channels(size_t taken, size_t channels) {
  return taken == channels || (channels == 1 && taken == 3);
}

/// In lower case. They end at punctuation and before a capital that follows a small letter.
std::vector<std::string> words_of(std::string_view name);

/// Of a JSON number or array of numbers; empty for null. Throws std::exception.
Numbers numbers_in(const Json& json);

}  // namespace pixstat::inline release
