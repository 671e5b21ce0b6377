#include "core/release/model_file.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <filesystem>

#include "core/base/path.hpp"
#include "core/export/bad_file.hpp"
#include "core/export/record.hpp"
#include "core/release/onnx/onnx_graph.hpp"
#include "core/release/torch/torch.hpp"

namespace pixstat::inline release {
namespace {

/// The record of a checkpoint is a file of its own, which must still open.
Builtin builtin_or_fault(const SharedBytes& file, const std::string& where) try {
  return builtin_of_torch(file, where);
} catch (const BadFile& fault) {
  return {.doubts = {{Mistake::unreadable, printable(where + ' ' + fault.what())}}};
}

}  // namespace

ModelFile::ModelFile(std::string path)
    : path_(std::move(path)), file_(about_file(path_, [this] { return open_model_file(path_); })) {
  about_file(path_, [this] { read_metadata(); });
}

void ModelFile::read_metadata() {
  const std::string head = read_part(file_, 0, 256);
  is_gguf_ = head.starts_with("GGUF");
  if (has_extension(path_, ".safetensors") ||
      (SafetensorsHeader::matches(as_bytes(head)) && has_at(as_bytes(head), 8, "{\""))) {
    const auto add_tensor = [this, file = bytes()](const SafetensorsHeader::Tensor& tensor) {
      add_safetensor(tensor, file, tensors_);
    };
    const auto& metadata = header_.emplace(file_, add_tensor).metadata();
    if (metadata.contains(record_key)) record_text_ = metadata.at(record_key);
  } else if (has_extension(path_, ".onnx")) {
    onnx_ = read_whole(file_, onnx::max_bytes);
    record_text_ = onnx::Model(onnx_).metadata(record_key);
  } else {
    is_torch_ = is_torch_file(path_, as_bytes(head));
  }
}

SharedBytes ModelFile::bytes() const {
  return std::make_shared<FileSource>(File::open(file_.alias()), file_.status().size);
}

bool ModelFile::is_name(std::string_view name) {
  // What a trainer leaves in a checkpoint's folder.
  constexpr std::array<std::string_view, 6> others{".",         "training_args", "optimizer",
                                                   "scheduler", "rng_state",     "scaler"};
  if (name.ends_with(".pth.tar")) name = without_extension(name);
  return has_extension(name, ".safetensors .onnx .bin .pt .pth .ckpt .pt2 .h5 .keras .msgpack .gguf .tflite .pb") &&
         std::none_of(others.begin(), others.end(), [&](std::string_view start) { return name.starts_with(start); });
}

bool ModelFile::contains(std::string_view text) const {
  bool found = false;
  std::string window;
  file_.read_pieces(0, [&](Bytes piece) {
    window.erase(0, window.size() - std::min(window.size(), text.size()));
    found = found || (window += as_text(piece)).find(text) != std::string::npos;
  });
  return found;
}

Builtin ModelFile::builtin(const std::string& where) const {
  return about_file(path_, [&]() -> Builtin {
    if (is_gguf_) return builtin_of_gguf(path_, where);
    if (header_) return tensors_.finish(where);
    if (is_torch_) return builtin_or_fault(bytes(), where);
    if (has_extension(path_, ".keras")) return builtin_of_keras(path_, where);
    if (!onnx_.empty())
      return onnx::builtin_of(onnx::Model(onnx_), std::filesystem::absolute(path_).parent_path(), where);
    const bool may_have_own = (has_extension(path_, ".tflite") && contains("TFLITE_METADATA")) ||
                              (has_extension(path_, ".h5") && contains(R"("class_name": "Normalization")")) ||
                              has_extension(path_, ".mlmodel");
    if (!may_have_own) return {};
    return {
        .doubts = {{Mistake::unknown, where + " may have a normalization of its own, which pixstat does not read"}}};
  });
}

void ModelFile::add_weights(Sha256& hash) const {
  about_file(path_, [&] {
    if (onnx_.empty()) return hash.add(file_, header_ ? header_->data_at() : 0);
    onnx::Model(onnx_).add_weights(std::filesystem::path(path_).parent_path(), hash);
  });
}

std::string ModelFile::hash_of_weights() const {
  Sha256 hash;
  add_weights(hash);
  return hash.finish();
}

void ModelFile::write_with(std::span<Normalization> record, const AtomicFileWriter& output) const {
  about_file(path_, [&] {
    Sha256 hash;
    const auto text = [&] { return record_of(record).dump(); };
    std::string& digest = record.front().weights_sha256;
    const bool hashes = digest.empty();
    if (!header_) {
      if (hashes) digest = hash_of_weights();
      return output.write(as_bytes(onnx::Model(onnx_).with_metadata(record_key, text())));
    }
    // The header comes first, so it has a placeholder until the weights have passed.
    if (hashes) digest.assign(Sha256::digits, '0');
    output.write(as_bytes(header_->with(record_key, text())));
    file_.read_pieces(header_->data_at(), [&](Bytes piece) {
      if (hashes) hash.add(piece);
      output.write(piece);
    });
    if (hashes) digest = hash.finish();
    output.rewrite_start(as_bytes(header_->with(record_key, text())));
  });
}

}  // namespace pixstat::inline release
