#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/base/atomic_file.hpp"
#include "core/export/safetensors.hpp"
#include "core/release/builtin.hpp"
#include "core/release/sha256.hpp"
#include "core/release/torch/named_tensors.hpp"

namespace pixstat::inline release {

/// Under this key, safetensors and ONNX files hold the record.
inline constexpr const char* record_key = "pixstat";
/// Other files have it beside them, under their name and this.
inline constexpr const char* sidecar_ending = ".pixstat.json";

/// A file of weights, of any format. Every call throws Error.
class ModelFile {
 public:
  explicit ModelFile(std::string path);

  /// Whether a file of this name, in a release's folder, holds the model's weights.
  static bool is_name(std::string_view name);

  const std::string& path() const { return path_; }
  /// Whether the record goes inside it, and not into a sidecar.
  bool holds_record() const { return header_ || !onnx_.empty(); }
  std::string sidecar_path() const { return path_ + sidecar_ending; }
  const std::optional<std::string>& record_text() const { return record_text_; }

  /// `where` is its path in the release.
  Builtin builtin(const std::string& where) const;
  /// Adds the bytes that attaching a record does not change.
  void add_weights(Sha256& hash) const;
  std::string hash_of_weights() const;
  /// Writes the file again, with the record inside. If that has no hash of the weights yet, it gets it on the way.
  void write_with(std::span<Normalization> record, const AtomicFileWriter& output) const;

 private:
  void read_metadata();
  SharedBytes bytes() const;
  bool contains(std::string_view text) const;

  std::string path_;
  File file_;
  std::optional<SafetensorsHeader> header_;
  NamedTensors tensors_{false};
  std::string onnx_;
  bool is_gguf_ = false;
  bool is_torch_ = false;
  std::optional<std::string> record_text_;
};

}  // namespace pixstat::inline release
