// torch.export.save: the graph is JSON, whose schema is torch/_export/serde/schema.py.
#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <list>

#include "core/base/json.hpp"
#include "core/export/bad_file.hpp"
#include "core/release/torch/aten_graph.hpp"
#include "core/release/torch/torch.hpp"

namespace pixstat::inline release {
namespace {

/// Since PyTorch 2.8, and before.
constexpr std::array<const char*, 2> program_names{"models/model.json", "serialized_exported_program.json"};
/// Since 2.9, these list tensors that are stored as plain bytes.
constexpr std::array<std::pair<std::string_view, std::string_view>, 2> tensor_lists{
    {{"data/weights/", "model_weights_config.json"}, {"data/constants/", "model_constants_config.json"}}};
/// Before that, they were in checkpoints.
constexpr std::array<const char*, 4> nested_checkpoints{"data/weights/model.pt", "data/constants/model.pt",
                                                        "serialized_state_dict.pt", "serialized_constants.pt"};

std::string element_type(const Json& meta) {
  static const std::map<int, std::string> types{{1, "uint8"},     {2, "int8"},    {3, "int16"},   {4, "int32"},
                                                {5, "int64"},     {6, "float16"}, {7, "float32"}, {8, "float64"},
                                                {13, "bfloat16"}, {28, "uint16"}};
  const auto found = types.find(meta.at("dtype").get<int>());
  return found == types.end() ? "" : found->second;
}

/// 0 for a symbol.
std::vector<uint64_t> sizes_in(const Json& list) {
  std::vector<uint64_t> sizes;
  for (const Json& size : list) sizes.push_back(size.value("as_int", uint64_t{0}));
  return sizes;
}

class ExportedProgram {
 public:
  explicit ExportedProgram(TorchArchive& archive) : archive_(archive) {}

  Builtin read(const std::string& where) {
    for (const auto& [folder, list] : tensor_lists) read_listed_tensors(std::string(folder), std::string(list));
    for (const char* const name : nested_checkpoints) read_nested_checkpoint(name);
    const Json program =
        parse(*std::ranges::find_if(program_names, [&](const char* name) { return archive_.has(name); }));
    const Json& module = program.at("graph_module");
    for (const Json& spec : module.at("signature").at("input_specs")) add_input(spec, module.at("graph"));
    for (const Json& node : module.at("graph").at("nodes")) {
      if (!graph_.is_past_front()) add_node(node);
    }
    // Parameters are listed before buffers, so their order says nothing.
    NamedTensors named(false);
    for (const auto& [name, tensor] : tensors_) named.add(name, tensor, true);
    return reconciled(graph_.front(where, 0), named.finish(where));
  }

 private:
  Json parse(const std::string& name) {
    return parse_json(archive_.text(name), "its " + name, Failure::data, {.depth = 200, .keys = limits::config_keys});
  }

  void read_listed_tensors(const std::string& folder, const std::string& list) {
    if (!archive_.has(folder + list)) return;
    const Json listed = parse(folder + list);
    for (const auto& [name, entry] : listed.at("config").items()) {
      const std::string member = folder + entry.at("path_name").get<std::string>();
      archive_.require(member, 0);
      if (entry.value("use_pickle", false)) continue;
      const Json& meta = entry.at("tensor_meta");
      tensors_[name] = lazy_tensor({element_type(meta), sizes_in(meta.at("sizes")), sizes_in(meta.at("strides")),
                                    meta.at("storage_offset").value("as_int", uint64_t{0})},
                                   [this, member] { return archive_.open(member); });
    }
  }

  void read_nested_checkpoint(const std::string& name) {
    if (!archive_.has(name)) return;
    const SharedBytes file = archive_.open(name);
    if (file->size() == 0) return;
    const Checkpoint& checkpoint = checkpoints_.emplace_back(archives_.emplace_back(file), "data");
    for (const auto& [key, id] : checkpoint.entries_of(checkpoint.top())) {
      if (auto tensor = checkpoint.tensor_of(id)) tensors_[key] = std::move(*tensor);
    }
  }

  void add_input(const Json& spec, const Json& graph) {
    if (spec.contains("/user_input/arg/as_tensor"_json_pointer)) {
      const std::string name = spec.at("/user_input/arg/as_tensor/name"_json_pointer);
      const Json& meta = graph.at("tensor_values").at(name);
      values_[name] = name;
      graph_.add_input(name, sizes_in(meta.at("sizes")), element_type(meta));
    }
    for (const std::string kind : {"parameter", "buffer", "tensor_constant"}) {
      if (!spec.contains(kind)) continue;
      const auto tensor = tensors_.find(spec.at(kind).at(kind + "_name"));
      if (tensor != tensors_.end()) values_[spec.at(kind).at("arg").at("name")] = graph_.add_constant(tensor->second);
    }
  }

  std::string value_of(const Json& tensor) { return values_.try_emplace(tensor.at("name"), "?").first->second; }

  void add_argument(const Json& argument, std::vector<std::string>& arguments) {
    const auto is_numbers = [](const Json& json) {
      return json.is_number() || (json.is_array() && std::all_of(json.begin(), json.end(),
                                                                 [](const Json& each) { return each.is_number(); }));
    };
    if (argument.contains("as_tensor")) return arguments.push_back(value_of(argument.at("as_tensor")));
    if (argument.contains("as_tensors")) {
      for (const Json& tensor : argument.at("as_tensors")) arguments.push_back(value_of(tensor));
    } else if (!argument.empty() && is_numbers(argument.front())) {
      arguments.push_back(graph_.add_numbers(numbers_in(argument.front())));
    } else {
      arguments.emplace_back(argument.contains("as_none") ? "" : "?");
    }
  }

  void add_node(const Json& node) {
    std::vector<std::string> arguments;
    for (const Json& input : node.at("inputs")) add_argument(input.at("arg"), arguments);
    const std::string target = node.at("target");  // torch.ops.aten.sub.Tensor
    const std::vector<std::string_view> parts = split(target, '.');
    const std::string value =
        graph_.call(parts.size() > 3 && parts[2] == "aten" ? parts[3] : "?", std::move(arguments));
    for (const Json& output : node.at("outputs")) {
      if (output.contains("as_tensor")) values_[output.at("as_tensor").at("name")] = value;
      for (const Json& tensor : output.value("as_tensors", Json::array())) values_[tensor.at("name")] = value;
    }
  }

  TorchArchive& archive_;
  std::list<TorchArchive> archives_;
  std::list<Checkpoint> checkpoints_;
  std::map<std::string, LazyTensor> tensors_;
  /// The graph's name for each of the program's values.
  std::map<std::string, std::string> values_;
  AtenGraph graph_;
};

}  // namespace

bool is_exported_program(const TorchArchive& archive) {
  return std::ranges::any_of(program_names, [&](const char* name) { return archive.has(name); });
}

Builtin builtin_of_exported(TorchArchive& archive, const std::string& where) try {
  return ExportedProgram(archive).read(where);
} catch (const Json::exception& error) {
  throw BadFile("has a program that pixstat cannot read: " + reason_of(error));
} catch (const Error& error) {
  throw BadFile(fmt::format("cannot be read: {}", error.what()));
}

}  // namespace pixstat::inline release
