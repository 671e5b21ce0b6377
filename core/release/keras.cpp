// A .keras file is a zip, whose config.json lists the layers in their order.
#include <archive.h>
#include <archive_entry.h>
#include <nlohmann/json.hpp>

#include <cmath>

#include "core/base/handle.hpp"
#include "core/base/limits.hpp"
#include "core/base/path.hpp"
#include "core/export/bad_file.hpp"
#include "core/release/configs.hpp"

namespace pixstat {
namespace {

std::string read_config(const std::string& path) {
  const File file = open_model_file(path);
  const Handle<archive, archive_read_free> zip(allocated(archive_read_new()));
  archive_read_support_format_zip_seekable(zip.get());
  archive_entry* entry = nullptr;
  const bool opened = archive_read_open_fd(zip.get(), file.descriptor(), size_t{64} << 10) == ARCHIVE_OK;
  while (opened && archive_read_next_header(zip.get(), &entry) == ARCHIVE_OK) {
    const char* const name = archive_entry_pathname(entry);
    const auto size = static_cast<uint64_t>(archive_entry_size(entry));
    if (name == nullptr || std::string_view(name) != "config.json" || size > limits::json_file_bytes) continue;
    std::string text(size + 1, '\0');  // Reading past the end verifies the checksum.
    if (archive_read_data(zip.get(), text.data(), text.size()) == static_cast<la_ssize_t>(size))
      return text.substr(0, size);
  }
  throw BadFile("is truncated, damaged or not a Keras 3 model: it has no readable config.json");
}

struct Layers {
  std::string where;
  std::vector<Statement> statements;
  std::vector<std::string>& warnings;
  /// The layers so far make x * factor + offset.
  double factor = 1;
  double offset = 0;
  /// From the first convolution on, layers see features.
  bool sees_pixels = true;

  void visit(const Json& layer) {
    const std::string kind = layer.value("class_name", "");
    const Json& config = layer.at("config");
    sees_pixels = sees_pixels && !kind.ends_with("Conv2D") && !kind.ends_with("Conv3D") && kind != "Dense";
    if (!sees_pixels) return;
    if (kind == "Lambda" || layer.value("module", Json()) == "keras.src.ops.numpy") operate(kind, layer);
    if (kind == "Rescaling") rescale(numbers_in(config.at("scale")), numbers_in(config.value("offset", Json(0))));
    if (kind == "Normalization" && !config.value("invert", false)) normalize(config);
    if (!config.contains("layers")) return;
    for (const Json& inner : config.at("layers")) visit(inner);
  }

  /// `inputs / 255` and preprocess_input leave operations among the layers.
  void operate(const std::string& kind, const Json& layer) {
    if (kind == "Reshape" || kind == "Transpose" || kind == "ExpandDims" || kind == "Squeeze") return;
    const Json operand = layer.value("/inbound_nodes/0/args/1"_json_pointer, Json());
    if (operand.is_number()) {
      const double number = operand;
      if (kind == "TrueDivide" || kind == "Divide") return rescale({1 / number}, {0});
      if (kind == "Multiply") return rescale({number}, {0});
      if (kind == "Add" || kind == "Subtract") return rescale({1}, {kind == "Add" ? number : -number});
    }
    warnings.push_back(where + " begins with the operation " + printable(kind.substr(0, 40)) +
                       ", which may change the formula");
  }

  void rescale(const Numbers& scale, const Numbers& shift) {
    const auto is_uniform = [](const Numbers& numbers) {
      return !numbers.empty() && std::equal(numbers.begin() + 1, numbers.end(), numbers.begin());
    };
    if (!statements.empty() || !is_uniform(scale) || !is_uniform(shift) || scale[0] <= 0) {
      warnings.push_back(where + " rescales by channel or after its Normalization, which changes the formula");
      return;
    }
    factor *= scale[0];
    offset = offset * scale[0] + shift[0];
  }

  void normalize(const Json& config) {
    Statement statement{where, numbers_in(config.value("mean", Json())), numbers_in(config.value("variance", Json())),
                        1 / factor};
    if (!statement.is_complete()) {
      warnings.push_back(
          where + " has a Normalization layer whose numbers are stored in its weights, which pixstat does not read");
      return;
    }
    for (double& mean : statement.mean) mean -= offset;
    for (double& std : statement.std) std = std::sqrt(std::max(std, 0.0));
    if (!statements.empty())
      return warnings.push_back(where + " has two Normalization layers, which changes the formula");
    statements.push_back(std::move(statement));
  }
};

}  // namespace

std::vector<Statement> statements_in_keras(const std::string& path, std::vector<std::string>& warnings) {
  const Json config = parse_config(read_config(path), path);
  Layers layers{std::string(name_in(path)), {}, warnings};
  try {
    layers.visit(config);
  } catch (const Json::exception& error) {
    throw BadFile("has a config.json that is not in the Keras 3 format: " + reason_of(error));
  }
  if (layers.statements.empty() && layers.offset != 0) {  // Rescaling(1 / 127.5, -1) normalizes by itself.
    return {{layers.where, {-layers.offset / layers.factor / 255}, {1 / layers.factor / 255}, 255}};
  }
  return std::move(layers.statements);
}

}  // namespace pixstat
