#pragma once

#include "core/export/safetensors.hpp"
#include "core/release/torch/checkpoint.hpp"

/// PyTorch's files. Each function takes the file's path in the release as `where`, and throws BadFile.
namespace pixstat::inline release {

/// Whether the file must be PyTorch's by its name, or is by its first bytes.
bool is_torch_file(std::string_view path, Bytes head);
/// A checkpoint, TorchScript or an exported program.
Builtin builtin_of_torch(const SharedBytes& file, const std::string& where);

/// Gives a tensor of a safetensors file to `tensors`.
void add_safetensor(const SafetensorsHeader::Tensor& tensor, const SharedBytes& file, NamedTensors& tensors);

/// The first steps of a TorchScript module's `forward`.
Builtin front_of_script(TorchArchive& archive, const Checkpoint& module, const std::string& where);

/// Whether torch.export.save wrote it.
bool is_exported_program(const TorchArchive& archive);
Builtin builtin_of_exported(TorchArchive& archive, const std::string& where);

/// The numbers were found by their names, in a model whose code could not be followed.
Finding unfollowed(const std::string& where);

/// A graph shows what the model does, and names only suggest it. But a graph may have steps that we cannot follow.
Builtin reconciled(Builtin graph, Builtin named);

}  // namespace pixstat::inline release
