#include "core/release/bake.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <filesystem>
#include <list>

#include "core/base/atomic_file.hpp"
#include "core/base/path.hpp"
#include "core/export/bad_file.hpp"
#include "core/export/decoders.hpp"
#include "core/export/record.hpp"
#include "core/export/values.hpp"
#include "core/release/feed.hpp"
#include "core/release/inputs.hpp"
#include "core/release/model_file.hpp"
#include "core/release/onnx/onnx_graph.hpp"
#include "core/release/release.hpp"

namespace pixstat::inline release {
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
      const AtomicFileWriter& copy = files.emplace_back(to);
      about_file(from, [&] { open_model_file(from).read_pieces(0, [&](Bytes piece) { copy.write(piece); }); });
    } else if (!fs::equivalent(from, to) && sha256_of(from) != sha256_of(to)) {
      throw Error(
          Failure::data,
          fmt::format(
              "the model's data must be copied to {}, but a different file is already there; choose another folder",
              printable(to)));
    }
  }
}

void refuse_if_normalized_inside(const Builtin& front, const std::string& name) {
  const auto input = std::ranges::find(front.inputs, name, &ModelInput::name);
  if (input == front.inputs.end() || !input->changes_values) return;
  const auto stated = std::ranges::find_if(front.statements, [&](const Statement& each) { return each.is_for(name); });
  throw BadFile(fmt::format("already rescales or normalizes its input{}, and would then do it twice",
                            stated == front.statements.end() ? "" : " (" + stated->text() + ")"));
}

/// The inputs of the baked model's record. It warns if the old one had other numbers.
std::vector<Normalization> baked_record(const onnx::Model& model, const std::string& folder, Normalization added,
                                        Baked& baked) {
  const Builtin front = onnx::builtin_of(model, folder, "it");
  const auto text = model.metadata(record_key);
  std::vector<Normalization> inputs = text ? read_inputs(*text, "the model's record") : std::vector<Normalization>();
  added.input = front.inputs.size() > 1 ? baked.input : "";
  for (Normalization& old : inputs) {
    // An earlier release did not name the one input that it could bake.
    const auto is_other_baked = [&](const ModelInput& input) { return input.is_baked && input.name != baked.input; };
    if (const auto other = std::ranges::find_if(front.inputs, is_other_baked);
        old.baked && old.input.empty() && other != front.inputs.end())
      old.input = other->name;
    const Statement attached = statement_of("", old);
    if (attached.is_for(added.input) && !agree(attached, statement_of("", added), added.unit()))
      baked.warnings.push_back(
          "the model's own record has different numbers, and it may have been trained with them: " + attached.text());
  }
  added.baked = added.normalizes_itself = true;
  added.feed = feed_of({.builtin = front.statements}, added.input, &added, Loader::none).sentence;
  put_input(inputs, added, front.inputs);
  return inputs;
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

Baked bake(const Normalization& dataset, const std::string& model, const std::string& output,
           const BakeOptions& options) {
  const Normalization normalization =
      options.uint8 ? seen_through(Decoder::image_files, dataset, "a uint8 input") : dataset;
  if (options.uint8 && normalization.dtype != SampleType::uint8) {
    throw Error(Failure::data, fmt::format("the option uint8 needs an 8-bit dataset, and this one is {}",
                                           name_of(normalization.dtype)));
  }
  Baked baked;
  std::list<AtomicFileWriter> files;
  about_file(model, [&] {
    const std::string folder = fs::absolute(model).parent_path();
    std::string bytes = read_whole(open_model_file(model), onnx::max_bytes);
    const Builtin front = onnx::builtin_of(onnx::Model(bytes), folder, "it");
    bytes = bake_model(bytes, normalization, options, baked);
    refuse_if_normalized_inside(front, baked.input);
    std::ranges::move(check_configs(normalization, model, output), std::back_inserter(baked.warnings));
    const onnx::Model result(bytes);
    Sha256 hash;
    result.add_weights(fs::path(model).parent_path(), hash);
    std::vector<Normalization> record = baked_record(result, folder, normalization, baked);
    record.front().weights_sha256 = hash.finish();
    copy_external_data(result.external_files(), model, output, files);
    files.emplace_back(output).write(as_bytes(result.with_metadata(record_key, record_of(record).dump())));
  });
  commit_all(files);
  std::ranges::move(value_warnings(normalization), std::back_inserter(baked.warnings));
  return baked;
}

}  // namespace pixstat::inline release
