// OpenVINO's Model API takes BGR, reverses the channels if it is asked to, subtracts mean_values and divides by
// scale_values. It reads them from rt_info/model_info; entries of those names elsewhere only record a conversion.
#include "core/release/loaders/openvino.hpp"

#include <pugixml.hpp>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <map>
#include <sstream>

#include "core/base/limits.hpp"
#include "core/base/path.hpp"
#include "core/export/bad_file.hpp"
#include "core/release/graph_front.hpp"

namespace pixstat::inline release {
namespace {

pugi::xml_document parse_ir(const std::string& text) {
  pugi::xml_document tree;
  if (const auto result = tree.load_buffer(text.data(), text.size(), pugi::parse_full); !result)
    throw BadFile(std::string("is truncated or not valid XML: ") + lower_case(result.description()));
  if (!tree.child("net").child("layers")) throw BadFile("is not an OpenVINO model: it has no layers");
  return tree;
}

class ModelInfo {
 public:
  explicit ModelInfo(const pugi::xml_document& tree) : info_(tree.first_element_by_path("net/rt_info/model_info")) {}

  bool exists() const { return !info_.empty(); }
  /// Empty if it is not set.
  std::string text(const char* name) const {
    const std::string value = info_.child(name).attribute("value").value();
    return value == "None" ? "" : value;
  }
  bool is_on(const char* name) const { return text(name) == "True" || text(name) == "YES"; }

  /// The wrappers for Ultralytics' models have defaults of their own.
  bool is_yolo_detector() const { return is_among(lower_case(text("model_type")), "yolov5 yolov8 yolo11"); }
  bool is_yolo() const { return is_yolo_detector() || lower_case(text("model_type")) == "yolo-seg"; }
  bool takes_rgb() const {
    return text("reverse_input_channels").empty() ? is_yolo_detector() : is_on("reverse_input_channels");
  }

  Numbers numbers(const char* name) const {
    Numbers numbers;
    std::istringstream words(text(name));
    for (std::string word; words >> word;) {
      numbers.push_back(parse_number<double>(word).value_or(NAN));
      if (!std::isfinite(numbers.back()))
        throw BadFile(std::string("has ") + name + " that are not numbers with spaces between them");
    }
    return numbers;
  }

  /// What `intensity_mode` divides by. None for a mode that does more than that.
  std::optional<double> scale() const {
    const std::string mode = text("intensity_mode");
    if (mode.empty() || mode == "none") return 1;
    if (mode != "scale_to_unit") return std::nullopt;
    if (const Numbers max = numbers("intensity_max_value"); !max.empty())
      return max[0] > 0 ? std::optional(max[0]) : std::nullopt;
    const std::string type = text("input_dtype");
    return type == "u16" ? 65535 : type == "i16" ? 32767 : type == "f32" ? 1 : 255;
  }

 private:
  pugi::xml_node info_;
};

pugi::xml_node child_or_new(pugi::xml_node parent, const char* name) {
  return parent.child(name).empty() ? parent.append_child(name) : parent.child(name);
}

std::string with_model_info(const std::string& text, Numbers mean, Numbers std) {
  const pugi::xml_document tree = parse_ir(text);
  const ModelInfo old(tree);
  // The order of the channels is the model's own matter once it is stated, or once there are numbers.
  const bool sets_order = mean.size() == 3 && !old.is_yolo() && old.text("reverse_input_channels").empty() &&
                          old.text("mean_values").empty() && old.text("scale_values").empty();
  if (!sets_order && !old.takes_rgb()) {
    std::ranges::reverse(mean);
    std::ranges::reverse(std);
  }
  if (old.numbers("mean_values") == mean && old.numbers("scale_values") == std) return text;

  const pugi::xml_node info = child_or_new(child_or_new(tree.child("net"), "rt_info"), "model_info");
  const auto set = [&](const char* name, const std::string& value) {
    pugi::xml_node entry = child_or_new(info, name);
    entry.remove_attribute("value");
    entry.append_attribute("value") = value.c_str();
  };
  set("mean_values", joined(mean, " "));
  set("scale_values", joined(std, " "));
  if (sets_order) set("reverse_input_channels", "True");
  std::ostringstream written;
  tree.save(written);
  return written.str();
}

void describe_model_api(const ModelInfo& info, Config& config) {
  config.is_optional = !info.exists() || info.is_on("embedded_processing");
  Statement& statement = config.statement;
  statement.scale = info.scale().value_or(1);
  const std::string type = info.text("input_dtype");
  statement.decoder = type.empty() || type == "u8" ? Decoder::bytes : Decoder::any_depth;
  config.passes_values_on = true;
  if (info.is_on("embedded_processing")) return;  // The graph has the steps, and the numbers here no longer apply.

  config.write = [path = config.path](const std::string& text, const Numbers& mean, const Numbers& std, double) {
    return about_file(path, [&] { return with_model_info(text, mean, std); });
  };
  statement.mean = info.numbers("mean_values");
  statement.std = info.numbers("scale_values");
  if (!info.takes_rgb()) {
    std::ranges::reverse(statement.mean);
    std::ranges::reverse(statement.std);
  }
  config.passes_values_on = statement.scale == 1 && !config.has_numbers() && !info.is_yolo();
  // Without a type, the caller picks the wrapper, and so the defaults.
  if (!info.text("model_type").empty()) config.fall_back_on({{0}, {info.is_yolo() ? 255.0 : 1.0}});
  if (statement.mean.size() > 1) config.channels = statement.mean.size();
  if (!info.scale()) {
    config.doubts.push_back(
        {Mistake::unknown, statement.where + " has an intensity_mode whose effect on the values pixstat cannot tell"});
  }
}

InputShape shape_in(pugi::xml_node layer) {
  InputShape shape;
  for (const std::string_view size : split(layer.child("data").attribute("shape").value(), ',')) {
    if (!trimmed(size).empty()) shape.push_back(parse_number<uint64_t>(trimmed(size)).value_or(0));
  }
  return shape;
}

Graph::Tensor read_ir_constant(pugi::xml_node layer, const std::string& weights) {
  static const std::map<std::string_view, ElementType> types{{"f16", SampleType::float16},
                                                             {"f32", SampleType::float32},
                                                             {"f64", SampleType::float64},
                                                             {"i32", SampleType::int32},
                                                             {"i64", std::nullopt}};
  const pugi::xml_node data = layer.child("data");
  Graph::Tensor tensor{shape_in(layer)};
  const auto type = types.find(data.attribute("element_type").value());
  const uint64_t size = data.attribute("size").as_ullong();
  if (type == types.end() || size > limits::bands * sizeof(double)) return tensor;
  const std::string bytes = about_file(
      weights, [&] { return read_part(open_model_file(weights), data.attribute("offset").as_ullong(), size); });
  tensor.values = numbers_of(bytes, type->second, size / element_bytes(type->second));
  return tensor;
}

/// A value is named by the layer that makes it: an input by its name, and any other by its ID.
Builtin front_of_ir(pugi::xml_node net, const std::string& weights, const std::string& where) {
  static const std::map<std::string_view, std::string_view> onnx_names{{"Subtract", "Sub"},
                                                                       {"Divide", "Div"},
                                                                       {"Multiply", "Mul"},
                                                                       {"Convert", "Cast"},
                                                                       {"Interpolate", "Resize"},
                                                                       {"Convolution", "Conv"},
                                                                       {"GroupConvolution", "Conv"},
                                                                       {"ShapeOf", "Shape"},
                                                                       {"StridedSlice", "Slice"},
                                                                       {"VariadicSplit", "Split"},
                                                                       {"BatchNormInference", "BatchNormalization"}};
  std::map<std::string, std::string> input_names;
  for (const pugi::xml_node layer : net.child("layers").children("layer")) {
    if (std::string_view(layer.attribute("type").value()) == "Parameter")
      input_names[layer.attribute("id").value()] = layer.attribute("name").value();
  }
  const auto value_of = [&](const std::string& id) { return input_names.contains(id) ? input_names.at(id) : '#' + id; };
  std::map<std::string, std::map<unsigned, std::string>> sources;
  for (const pugi::xml_node edge : net.child("edges").children("edge"))
    sources[value_of(edge.attribute("to-layer").value())][edge.attribute("to-port").as_uint()] =
        value_of(edge.attribute("from-layer").value());

  std::map<std::string, pugi::xml_node> constants;
  Graph graph{.read = [&](const std::string& name) { return read_ir_constant(constants.at(name), weights); }};
  for (const pugi::xml_node layer : net.child("layers").children("layer")) {
    const std::string id = value_of(layer.attribute("id").value());
    const std::string_view type = layer.attribute("type").value();
    const pugi::xml_node data = layer.child("data");
    if (type == "Parameter") {
      graph.inputs.push_back(
          {id, shape_in(layer), data.attribute("element_type").value()[0] == 'u' ? Takes::integers : Takes::floats});
    } else if (type == "Const") {
      constants[id] = layer;
      graph.constants.insert(id);
    } else {
      Graph::Node& node =
          graph.nodes.emplace_back(Graph::Node{std::string(onnx_names.contains(type) ? onnx_names.at(type) : type),
                                               {},
                                               {id},
                                               {},
                                               data.attribute("epsilon").as_double()});
      for (const auto& [port, source] : sources[id]) node.inputs.push_back(source);
    }
  }
  return front_of(graph, where);
}

}  // namespace

std::string openvino_weights_of(const std::string& path) {
  return std::string(without_extension(path)) + ".bin";
}

bool is_openvino_model(const std::string& path) {
  return has_extension(path, ".xml") && about_file(path, [&] {
           return std::filesystem::exists(openvino_weights_of(path)) ||
                  read_part(open_model_file(path), 0, 1024).find("<net ") != std::string::npos;
         });
}

OpenVinoModel read_openvino_model(const ReleaseFolder& folder, std::string_view name) {
  OpenVinoModel model{folder.config(name, folder.text_of(name).value_or(""))};
  Config& config = model.config;
  about_file(config.path, [&] {
    const pugi::xml_document tree = parse_ir(config.text);
    describe_model_api(ModelInfo(tree), config);
    model.graph = front_of_ir(tree.child("net"), openvino_weights_of(config.path), config.statement.where);
  });
  return model;
}

}  // namespace pixstat::inline release
