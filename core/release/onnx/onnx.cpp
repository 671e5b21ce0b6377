#include "core/release/onnx/onnx.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/base/path.hpp"
#include "core/export/bad_file.hpp"

namespace pixstat::onnx {
namespace {

class ExternalFiles {
 public:
  std::set<std::string> found;

  void add_graph(const Proto& proto, int depth) {
    if (depth > max_depth) throw BadFile(fmt::format("has graphs nested more than {} deep", max_depth));
    add_tensors(proto, graph::initializer);
    for (const std::string_view sparse : proto.all(graph::sparse_initializer)) {
      for (const uint32_t part : {sparse_tensor::values, sparse_tensor::indices}) add_tensors(Proto(sparse), part);
    }
    for (const std::string_view bytes : proto.all(graph::node)) add_node(Proto(bytes), depth);
  }

  void add_node(const Proto& proto, int depth) {
    for (const std::string_view bytes : proto.all(node::attribute)) {
      const Proto value(bytes);
      for (const uint32_t number : {attribute::t, attribute::tensors}) add_tensors(value, number);
      for (const uint32_t number : {attribute::g, attribute::graphs}) {
        for (const std::string_view inner : value.all(number)) add_graph(Proto(inner), depth + 1);
      }
    }
  }

 private:
  void add_tensors(const Proto& owner, uint32_t number) {
    for (const std::string_view bytes : owner.all(number)) {
      const auto location = value_under(Proto(bytes).all(tensor::external_data), "location");
      if (!location) continue;
      const std::string path = normal_path(*location);
      if (path.empty() || path.starts_with('/') || is_within(path, "..") || path.find('\0') != std::string::npos) {
        throw BadFile(fmt::format("keeps data outside its own folder, in '{}'", path.substr(0, 200)));
      }
      found.insert(path);
    }
  }
};

}  // namespace

std::optional<std::string_view> value_under(const std::vector<std::string_view>& entries, std::string_view key) {
  for (const std::string_view bytes : entries) {
    if (const Proto pair(bytes); pair.text(entry::key) == key) return pair.text(entry::value);
  }
  return std::nullopt;
}

Model::Model(std::string_view bytes) : proto_(bytes), graph_(proto_.child(model::graph)) {
  // Before IR 3 there were no opsets. They follow the graph, so a model without them may be truncated there.
  const uint64_t ir_version = proto_.integer(model::ir_version).value_or(0);
  if (ir_version == 0 || proto_.all(model::graph).size() != 1 ||
      (ir_version >= 3 && proto_.all(model::opset_import).empty())) {
    throw BadFile("is truncated or not an ONNX model: it lacks an IR version, a graph or an opset");
  }
}

uint64_t Model::opset() const {
  for (const std::string_view bytes : proto_.all(model::opset_import)) {
    const Proto import(bytes);
    const std::string_view domain = import.text(opset::domain);
    if (domain.empty() || domain == "ai.onnx") return import.integer(opset::version).value_or(0);
  }
  return 0;
}

bool Model::is_baked(std::string_view input) const {
  for (const std::string_view bytes : graph_.all(graph::node)) {
    const Proto step(bytes);
    if (!step.text(node::output).starts_with(baked_prefix)) break;  // Ours come first.
    if (std::ranges::count(step.all(node::input), input) > 0) return true;
  }
  return false;
}

std::optional<std::string_view> Model::metadata(std::string_view key) const {
  return value_under(proto_.all(model::metadata_props), key);
}

std::string Model::with_metadata(std::string_view key, std::string_view value) const {
  std::string bytes = proto_.edited(model::metadata_props, [&](std::string_view pair) {
    return Proto(pair).text(entry::key) == key ? std::nullopt : std::optional<std::string>(pair);
  });
  bytes += proto_field(model::metadata_props, proto_field(entry::key, key) + proto_field(entry::value, value));
  if (bytes.size() > max_bytes) throw BadFile("would be larger than 2 GiB; save it with external data");
  return bytes;
}

std::set<std::string> Model::external_files() const {
  ExternalFiles files;
  files.add_graph(graph_, 0);
  for (const std::string_view bytes : proto_.all(model::functions)) {
    for (const std::string_view inner : Proto(bytes).all(function::node)) files.add_node(Proto(inner), 0);
  }
  return std::move(files.found);
}

void Model::add_weights(const std::string& folder, Sha256& hash) const {
  hash.add(as_bytes(proto_.text(model::graph)));
  for (const std::string& name : external_files()) {
    const std::string path = join_path(folder, name);
    about_file(path, [&] { hash.add(open_model_file(path)); });
  }
}

std::set<std::string_view> initializer_names(const Proto& graph) {
  std::set<std::string_view> names;
  for (const std::string_view bytes : graph.all(graph::initializer)) names.insert(Proto(bytes).text(tensor::name));
  for (const std::string_view bytes : graph.all(graph::sparse_initializer)) {
    names.insert(Proto(bytes).child(sparse_tensor::values).text(tensor::name));
  }
  return names;
}

}  // namespace pixstat::onnx
