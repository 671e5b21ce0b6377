#include "core/release/torch/torch.hpp"

#include <fmt/format.h>

#include <map>

#include "core/base/path.hpp"
#include "core/export/bad_file.hpp"

namespace pixstat::inline release {
namespace {

bool begins_as_zip(Bytes head) {
  return has_at(head, 0, "PK\3\4");
}

bool begins_as_pickle(Bytes head) {
  return head.size() > 1 && head[0] == 0x80 && head[1] >= 2 && head[1] <= 5;
}

Builtin builtin_of_archive(const SharedBytes& file, const std::string& where) {
  TorchArchive archive(file);
  NamedTensors tensors(true);
  if (is_exported_program(archive)) return builtin_of_exported(archive, where);
  if (archive.has("archive_format"))
    return {.doubts = {{Mistake::unknown, where + " holds a compiled model, which pixstat does not read"}}};
  if (!archive.has("data.pkl")) throw BadFile("is a zip, but not one that PyTorch saved: it has no data.pkl");
  const Checkpoint checkpoint(archive, "data");
  checkpoint.list_into(tensors);
  if (!archive.has("constants.pkl")) return tensors.finish(where);
  return reconciled(front_of_script(archive, checkpoint, where), tensors.finish(where));
}

/// For a graph that does not show how these numbers are applied.
Builtin by_names(Builtin named, const Builtin& graph) {
  named.inputs = graph.inputs;
  named.doubts.push_back(unfollowed(named.statements.front().where));
  // A trace or an export has kept one branch of our layer.
  const bool is_known = graph.inputs.size() == 1 && graph.inputs.front().takes != Takes::unknown;
  for (Statement& statement : named.statements) {
    if (statement.takes == Takes::at_least_integers)
      statement.takes = is_known ? graph.inputs.front().takes : Takes::as_traced;
  }
  return named;
}

/// A graph that applies buffers as they are takes their units, which their layer or their name may tell.
void take_units(const Statement& buffers, Statement& found) {
  if (found.scale || !agree(found, buffers, buffers.scale.value_or(255), 1e-3)) return;
  found.scale = buffers.scale;
  if (found.takes == Takes::unknown && buffers.takes != Takes::at_least_integers) found.takes = buffers.takes;
}

}  // namespace

Finding unfollowed(const std::string& where) {
  return {Mistake::unfollowed, where + " has a mean and a std, but pixstat cannot follow how its code applies them"};
}

Builtin reconciled(Builtin graph, Builtin named) {
  if (!graph.first_channels.empty()) named.first_channels = graph.first_channels;
  graph.first_channels = named.first_channels;
  const auto is_in_graph = [&](const Statement& statement) {
    return std::ranges::any_of(graph.statements, [&](Statement found) {
      found.scale = found.likely_scale(statement.likely_scale(255));
      return agree(found, statement, statement.likely_scale(255), 1e-3);
    });
  };
  const auto is_hidden = [&](const Statement& statement) {
    return statement.is_inside_model() && !is_in_graph(statement);
  };
  if (!graph.is_followed && std::ranges::any_of(named.statements, is_hidden)) return by_names(std::move(named), graph);
  std::vector<Statement> others;
  for (Statement& statement : named.statements) {
    if (statement.is_inside_model() && !graph.statements.empty()) {
      for (Statement& found : graph.statements) take_units(statement, found);
    } else {
      if (statement.is_inside_model() && graph.doubts.empty())
        graph.doubts.push_back(
            {Mistake::missing, printable(statement.place()) + " is not applied to the model's input"});
      statement.by = AppliedBy::nothing;
      others.push_back(std::move(statement));
    }
  }
  std::ranges::move(others, std::back_inserter(graph.statements));
  return graph;
}

bool is_torch_file(std::string_view path, Bytes head) {
  if (path.ends_with(".pth.tar") || has_extension(path, ".pt .pth .ckpt .pt2 .ptl .torchscript")) return true;
  // Other frameworks have files with these endings too.
  if (has_extension(path, ".bin") && name_in(path).starts_with("pytorch_model")) return true;
  return (has_extension(path, ".bin .tar .jit .ts .model .pkl") && begins_as_zip(head) &&
          as_text(head).find(".pkl") != std::string_view::npos) ||
         is_legacy_checkpoint(head);
}

Builtin builtin_of_torch(const SharedBytes& file, const std::string& where) try {
  const std::string head = read_part(*file, 0, 512);
  if (begins_as_zip(as_bytes(head))) return builtin_of_archive(file, where);
  if (has_at(as_bytes(head), 257, "ustar"))
    return {.doubts = {{Mistake::unknown, where + " is a tar, as PyTorch 0.1 wrote it, which pixstat does not read"}}};
  if (!begins_as_pickle(as_bytes(head)))
    throw BadFile("is damaged or not a PyTorch file: it is neither a zip nor a pickle");
  NamedTensors tensors(true);
  const Checkpoint checkpoint(file);
  checkpoint.list_into(tensors);
  return tensors.finish(where);
} catch (const BrokenContainer& error) {
  throw BadFile(error.what());
} catch (const BadImage& error) {
  throw BadFile(error.kind() == ProblemKind::too_large ? fmt::format("is too large to read: {}", error.what())
                                                       : "is damaged, or uses a part of pickle that PyTorch does not");
}

void add_safetensor(const SafetensorsHeader::Tensor& tensor, const SharedBytes& file, NamedTensors& tensors) {
  static const std::map<std::string_view, std::string> types{
      {"F64", "float64"}, {"F32", "float32"}, {"F16", "float16"}, {"BF16", "bfloat16"},
      {"I64", "int64"},   {"I32", "int32"},   {"I16", "int16"},   {"U8", "uint8"}};
  const auto type = types.find(tensor.dtype);
  tensors.add(tensor.name,
              lazy_tensor({type == types.end() ? "" : type->second, tensor.shape},
                          [file, offset = tensor.offset, bytes = tensor.bytes] {
                            return std::make_shared<RangeSource>(file, offset, bytes);
                          }),
              true);
}

}  // namespace pixstat::inline release
