// A .keras file is a zip, whose config.json lists the layers in their order.
#include <archive.h>
#include <archive_entry.h>
#include <fmt/format.h>
#include <nlohmann/json.hpp>
#include <re2/re2.h>

#include <cmath>
#include <map>

#include "core/base/handle.hpp"
#include "core/base/limits.hpp"
#include "core/base/python_json.hpp"
#include "core/base/temporary_file.hpp"
#include "core/export/bad_file.hpp"
#include "core/formats/chunked/hdf5.hpp"
#include "core/release/builtin.hpp"

namespace pixstat::inline release {
namespace {

/// Hands over all of a member, piece by piece.
void read_keras_member(const std::string& path, const std::string& name, const std::function<void(Bytes)>& take) {
  const File file = open_model_file(path);
  const Handle<archive, archive_read_free> zip(allocated(archive_read_new()));
  archive_read_support_format_zip_seekable(zip.get());
  archive_entry* entry = nullptr;
  Buffer piece(size_t{256} << 10);
  const bool opened = archive_read_open_fd(zip.get(), file.descriptor(), piece.size()) == ARCHIVE_OK;
  while (opened && archive_read_next_header(zip.get(), &entry) == ARCHIVE_OK) {
    const char* const found = archive_entry_pathname(entry);
    if (found == nullptr || found != name) continue;
    la_ssize_t count = 0;
    while ((count = archive_read_data(zip.get(), piece.data(), piece.size())) > 0)
      take(piece.bytes().first(static_cast<size_t>(count)));
    if (count == 0) return;
  }
  throw BadFile("is truncated, damaged or not a Keras 3 model: it has no readable " + name);
}

/// The mean and the variance that `adapt` left in a layer's weights.
std::pair<Numbers, Numbers> adapted_numbers(const std::string& path, const std::string& layer) try {
  File copy = temporary_file("reading a Keras model's weights");
  read_keras_member(path, "model.weights.h5", [&](Bytes piece) { copy.write(piece); });
  const uint64_t size = copy.status().size;
  const FileSource weights(std::move(copy), size);
  return {read_hdf5_numbers(weights, layer + "vars/0"), read_hdf5_numbers(weights, layer + "vars/1")};
} catch (const BadImage&) {
  return {};
}

/// The weights of a model's layers are named by class: normalization, normalization_1 and so on.
std::string snake_case(std::string name) {
  RE2::GlobalReplace(&name, "(.)([A-Z][a-z]+)", R"(\1_\2)");
  RE2::GlobalReplace(&name, "([a-z])([A-Z])", R"(\1_\2)");
  return lower_case(name);
}

class KerasLayers {
 public:
  KerasLayers(std::string path, std::string where) : path_(std::move(path)), where_(std::move(where)) {}

  /// `weights` is the layer's group in the file of weights.
  void visit(const Json& layer, const std::string& weights) {
    const std::string kind = layer.value("class_name", "");
    const Json& config = layer.at("config");
    if (!sees_pixels_) return;
    if (kind.ends_with("Conv2D") || kind.ends_with("Conv3D") || kind == "Dense") {
      sees_pixels_ = false;
      if (kind != "Dense" && !is_rearranged_) channels_first_ = config.value("data_format", "") == "channels_first";
    }
    if (kind == "Permute" || kind == "Transpose" || kind == "Reshape") is_rearranged_ = !found_.statements.empty();
    if (kind == "Lambda" || layer.value("module", Json()) == "keras.src.ops.numpy") operate(kind, layer);
    if (kind == "Rescaling") rescale(numbers_in(config.at("scale")), numbers_in(config.value("offset", Json(0))));
    if (kind == "Normalization" && !config.value("invert", false)) normalize(layer, weights);
    if (!config.contains("layers")) return;
    std::map<std::string, int> seen;
    for (const Json& inner : config.at("layers")) {
      const std::string name = snake_case(inner.value("class_name", ""));
      const int before = seen[name]++;
      visit(inner, fmt::format("{}layers/{}{}/", weights, name, before > 0 ? fmt::format("_{}", before) : ""));
    }
  }

  Builtin finish() {
    if (axis_ && !is_channel_axis(*axis_)) return {.doubts = {wrong_axis(where_, *axis_)}};
    if (found_.statements.empty() && offset_ != 0)  // Rescaling(1 / 127.5, -1) normalizes by itself.
      found_.statements.push_back({where_, {-offset_ / factor_ / 255}, {1 / factor_ / 255}, 255});
    for (Statement& statement : found_.statements) statement.by = AppliedBy::model;
    return std::move(found_);
  }

 private:
  void doubt(Mistake kind, const std::string& fault) { found_.doubts.push_back({kind, where_ + ' ' + fault}); }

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
    if (kind == "GetItem") return doubt(Mistake::different, "slices its input, which may change the channels' order");
    doubt(Mistake::unknown,
          "begins with the operation " + printable(kind.substr(0, 40)) + ", which pixstat cannot follow");
  }

  void rescale(const Numbers& scale, const Numbers& shift) {
    const auto is_one_number = [](const Numbers& numbers) {
      return !numbers.empty() && std::equal(numbers.begin() + 1, numbers.end(), numbers.begin());
    };
    if (!found_.statements.empty() || !is_one_number(scale) || !is_one_number(shift) || scale[0] <= 0)
      return doubt(Mistake::different, "rescales by channel or after its Normalization, which changes the formula");
    factor_ *= scale[0];
    offset_ = offset_ * scale[0] + shift[0];
  }

  void normalize(const Json& layer, const std::string& weights) {
    if (!found_.statements.empty())
      return doubt(Mistake::different, "has two Normalization layers, which changes the formula");
    const Json& config = layer.at("config");
    Statement statement{where_, numbers_in(config.value("mean", Json())), numbers_in(config.value("variance", Json())),
                        1 / factor_};
    if (!statement.is_complete()) std::tie(statement.mean, statement.std) = adapted_numbers(path_, weights);
    if (!statement.is_complete())
      return doubt(Mistake::unknown, "has a Normalization layer whose numbers cannot be found in its weights");
    for (double& mean : statement.mean) mean -= offset_;
    for (double& std : statement.std) std = std::sqrt(std::max(std, 0.0));

    for (const Json& size : layer.value("/build_config/input_shape"_json_pointer, Json::array()))
      shape_.push_back(size.is_number_unsigned() ? size.get<uint64_t>() : 0);
    if (shape_.empty()) shape_.resize(4);
    const Numbers axes = numbers_in(config.value("axis", Json(-1)));
    const auto rank = static_cast<double>(shape_.size());
    if (axes.size() > 1) return doubt(Mistake::unknown, "has a Normalization layer with numbers for each pixel");
    if (!axes.empty() && std::abs(axes[0]) < rank && statement.mean.size() > 1)
      axis_ = static_cast<size_t>(axes[0] < 0 ? axes[0] + rank : axes[0]);
    found_.statements.push_back(std::move(statement));
  }

  bool is_channel_axis(size_t axis) const {
    const size_t last = shape_.size() - 1;
    return channels_first_ ? axis == (*channels_first_ ? 1 : last) : may_hold_channels(shape_, axis, last);
  }

  std::string path_;
  std::string where_;
  Builtin found_;
  /// The layers so far make x * factor + offset.
  double factor_ = 1;
  double offset_ = 0;
  /// From the first convolution on, layers see features.
  bool sees_pixels_ = true;

  // Of the Normalization layer's input. Only a convolution that takes it in the same order says where its channels are.
  InputShape shape_;
  std::optional<size_t> axis_;
  bool is_rearranged_ = false;
  std::optional<bool> channels_first_;
};

}  // namespace

Builtin builtin_of_keras(const std::string& path, const std::string& where) {
  std::string text;
  read_keras_member(path, "config.json", [&](Bytes piece) {
    if ((text += as_text(piece)).size() > limits::json_file_bytes) throw BadFile("has a config.json that is too large");
  });
  KerasLayers layers(path, where);
  try {
    layers.visit(parse_config(text, path), "");
  } catch (const Json::exception& error) {
    throw BadFile("has a config.json that is not in the Keras 3 format: " + reason_of(error));
  }
  return layers.finish();
}

}  // namespace pixstat::inline release
