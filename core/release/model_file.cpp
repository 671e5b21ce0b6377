#include "core/release/model_file.hpp"

#include <algorithm>
#include <filesystem>

#include "core/base/path.hpp"
#include "core/export/bad_file.hpp"
#include "core/release/onnx/onnx.hpp"

namespace pixstat {

ModelFile::ModelFile(std::string path)
    : path_(std::move(path)), file_(about_file(path_, [this] { return open_model_file(path_); })) {
  about_file(path_, [this] { read_metadata(); });
}

void ModelFile::read_metadata() {
  Buffer head(16);
  head.resize(file_.read_at(0, head.writable()));
  is_gguf_ = has_at(head.bytes(), 0, "GGUF");
  if (has_extension(path_, ".safetensors") ||
      (SafetensorsHeader::matches(head.bytes()) && has_at(head.bytes(), 8, "{\""))) {
    const auto& metadata = header_.emplace(file_).metadata();
    if (metadata.contains(record_key)) record_text_ = metadata.at(record_key);
  } else if (has_extension(path_, ".onnx")) {
    onnx_ = read_whole(file_, onnx::max_bytes);
    const onnx::Model model(onnx_);
    record_text_ = model.metadata(record_key);
    baked_ = model.is_baked();
  }
}

bool ModelFile::is_name(std::string_view name) {
  // What a trainer leaves in a checkpoint's folder.
  constexpr std::array<std::string_view, 6> others{".",         "training_args", "optimizer",
                                                   "scheduler", "rng_state",     "scaler"};
  if (name.ends_with(".pth.tar")) name = without_extension(name);
  return has_extension(name, ".safetensors .onnx .bin .pt .pth .ckpt .h5 .keras .msgpack .gguf .tflite .pb") &&
         std::none_of(others.begin(), others.end(), [&](std::string_view start) { return name.starts_with(start); });
}

std::vector<Statement> ModelFile::foreign_statements(std::vector<std::string>& warnings) const {
  return about_file(path_, [&] {
    if (is_gguf_) return statements_in_gguf(path_);
    return has_extension(path_, ".keras") ? statements_in_keras(path_, warnings) : std::vector<Statement>();
  });
}

void ModelFile::add_weights(Sha256& hash) const {
  about_file(path_, [&] {
    if (onnx_.empty()) return hash.add(file_, header_ ? header_->data_at() : 0);
    onnx::Model(onnx_).add_weights(std::filesystem::path(path_).parent_path(), hash);
  });
}

void ModelFile::write_with(const std::string& record, const AtomicFileWriter& output) const {
  about_file(path_, [&] {
    if (!header_) return output.write(as_bytes(onnx::Model(onnx_).with_metadata(record_key, record)));
    output.write(as_bytes(header_->with(record_key, record)));
    output.copy(file_, header_->data_at());
  });
}

}  // namespace pixstat
