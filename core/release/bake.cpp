#include "core/release/bake.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <filesystem>
#include <list>

#include "core/base/atomic_file.hpp"
#include "core/base/path.hpp"
#include "core/export/bad_file.hpp"
#include "core/export/values.hpp"
#include "core/release/model_file.hpp"
#include "core/release/onnx/onnx_graph.hpp"
#include "core/release/release.hpp"

namespace pixstat {
namespace {

namespace fs = std::filesystem;

std::string sha256_of(const std::string& path) {
  Sha256 hash;
  about_file(path, [&] { hash.add(open_model_file(path)); });
  return hash.finish();
}

/// Loaders refuse data outside a model's own folder, and links to it too, so a model elsewhere needs copies.
void copy_external_data(const std::set<std::string>& names, const std::string& model, const std::string& output,
                        std::list<AtomicFileWriter>& files) {
  for (const std::string& name : names) {
    const std::string from = fs::path(model).parent_path() / name;
    const std::string to = fs::path(output).parent_path() / name;
    if (name == name_in(output))
      throw Error(Failure::data, fmt::format("{} is the model's external data file", printable(output)));
    if (!fs::exists(to)) {
      if (!folder_of(name).empty()) fs::create_directories(fs::path(to).parent_path());
      about_file(from, [&] { files.emplace_back(to).copy(open_model_file(from), 0); });
    } else if (!fs::equivalent(from, to) && sha256_of(from) != sha256_of(to)) {
      throw Error(
          Failure::data,
          fmt::format(
              "the model's data must be copied to {}, but a different file is already there; choose another folder",
              printable(to)));
    }
  }
}

void refuse_if_normalized_inside(std::string_view bytes, const std::string& path) {
  const onnx::Model model(bytes);
  const Builtin front = onnx::builtin_of(model, fs::absolute(path).parent_path(), "it");
  if (model.is_baked() || !front.changes_values) return;
  throw BadFile(fmt::format("already rescales or normalizes its input{}, and would then do it twice",
                            front.statements.empty() ? "" : " (" + front.statements.front().text() + ")"));
}

/// Throws Error if a loader would apply one of them to the baked model.
std::vector<std::string> check_configs(const Normalization& normalization, const std::string& model,
                                       const std::string& output) {
  for (const Config& config : configs_beside(output)) {
    if (!changes_values(config)) continue;
    throw Error(Failure::data,
                fmt::format("{} rescales or normalizes, so a baked model next to it would do it twice; write the model "
                            "to another folder, or set do_rescale and do_normalize to false there",
                            printable(config.path)));
  }
  for (const Config& config : configs_beside(model)) {
    if (!changes_values(config)) continue;
    const bool differs = !agree(config.statement, statement_of("", normalization), normalization.unit());
    return {printable(fmt::format(
        "{} rescales or normalizes; do not use it with the baked model, or that happens twice{}", config.path,
        differs ? ". The model may have been trained with its numbers: " + config.statement.text() : ""))};
  }
  return {};
}

}  // namespace

Baked bake(const Normalization& normalization, const std::string& model, const std::string& output,
           const BakeOptions& options) {
  if (options.uint8 && normalization.dtype != SampleType::uint8) {
    throw Error(Failure::data,
                fmt::format("--uint8 cannot be used with a dataset of {}", name_of(normalization.dtype)));
  }
  Baked baked;
  std::list<AtomicFileWriter> files;
  about_file(model, [&] {
    std::string bytes = read_whole(open_model_file(model), onnx::max_bytes);
    refuse_if_normalized_inside(bytes, model);
    bytes = bake_model(bytes, normalization, options, baked);
    std::ranges::move(check_configs(normalization, model, output), std::back_inserter(baked.warnings));
    const onnx::Model result(bytes);
    Sha256 hash;
    result.add_weights(fs::path(model).parent_path(), hash);
    Normalization record = normalization;
    record.weights_sha256 = hash.finish();
    record.baked = true;
    copy_external_data(result.external_files(), model, output, files);
    files.emplace_back(output).write(as_bytes(result.with_metadata(record_key, record_of(record).dump())));
  });
  commit_all(files);
  std::ranges::move(value_warnings(normalization), std::back_inserter(baked.warnings));
  return baked;
}

}  // namespace pixstat
