#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <filesystem>
#include <numeric>

#include "core/base/limits.hpp"
#include "core/base/python_json.hpp"
#include "core/base/text.hpp"
#include "core/export/bad_file.hpp"
#include "core/export/decoders.hpp"
#include "core/export/geometry.hpp"
#include "core/export/normalization.hpp"
#include "core/export/values.hpp"
#include "core/export/writers.hpp"

namespace pixstat::inline exporting {
namespace {

using enum Target::Units;

constexpr std::string_view json_type = "application/json";
constexpr std::string_view json_names = ".json .txt";
constexpr std::string_view yaml_names = ".yaml .yml .txt";

// clang-format off
constexpr std::array table{
  Target{.name = "torchvision", .description = "a Normalize transform, for v1 and v2", .text =
R"(from torchvision.transforms import Normalize

# Takes floats: {input}.
normalize = Normalize(mean=[{mean}], std=[{std}])
)", .geometry_code = torchvision_geometry},
  Target{.name = "pytorch", .description = "a file with a Normalization layer for the start of a model", .write = write_pytorch,
         .clips = true},
  Target{.name = "keras", .description = "a Keras 3 Normalization layer", .units = stored, .text =
R"(import keras

# Takes {input}, channels last.
normalize = keras.layers.Normalization(axis=-1, mean=[{mean}], variance=[{variance}])
)", .least_std = 1e-7},
  Target{.name = "huggingface", .description = "keys for preprocessor_config.json", .text =
R"({{
  "do_rescale": true,
  "rescale_factor": {factor},
  "do_normalize": true,
  "image_mean": [{mean}],
  "image_std": [{std}]
}}
)", .content_type = json_type, .decoder = Decoder::pillow, .set_geometry = set_huggingface_geometry,
         .extensions = json_names},
  Target{.name = "timm", .description = "keys for config.json", .text =
R"({{
  "pretrained_cfg": {{
    "mean": [{mean}],
    "std": [{std}]
  }}
}}
)", .content_type = json_type, .decoder = Decoder::pillow_converted, .set_geometry = set_timm_geometry,
         .extensions = json_names},
  Target{.name = "open_clip", .description = "keys for open_clip_config.json", .text =
R"({{
  "preprocess_cfg": {{
    "mean": [{mean}],
    "std": [{std}]
  }}
}}
)", .content_type = json_type, .decoder = Decoder::pillow_converted, .set_geometry = set_open_clip_geometry,
         .extensions = json_names},
  Target{.name = "albumentations", .description = "a Normalize transform", .text =
R"(import albumentations as A

normalize = A.Normalize(mean=[{mean}], std=[{std}], max_pixel_value={divisor})
)", .decoder = Decoder::image_files, .geometry_code = albumentations_geometry},
  Target{.name = "mmengine", .description = "a config's data_preprocessor; for MMPreTrain, use mmpretrain", .units = stored, .text =
R"(data_preprocessor = dict(mean=[{mean}], std=[{std}], bgr_to_rgb={color})
)", .gray_word = "False", .color_word = "True", .decoder = Decoder::image_files},
  Target{.name = "mmpretrain", .description = "a config's data_preprocessor", .units = stored, .text =
R"(data_preprocessor = dict(mean=[{mean}], std=[{std}], to_rgb={color})
)", .gray_word = "False", .color_word = "True", .decoder = Decoder::image_files},
  Target{.name = "detectron2", .description = "a YAML config's keys, in BGR", .units = stored, .text =
R"(# With the MSRA weights, PIXEL_STD must stay at 1.
INPUT:
  FORMAT: "{color}"
MODEL:
  PIXEL_MEAN: [{mean}]
  PIXEL_STD: [{std}]
)", .bgr = true, .gray_word = "L", .color_word = "BGR", .decoder = Decoder::pillow_converted,
         .extensions = yaml_names},
  Target{.name = "dali", .description = "a crop_mirror_normalize call", .units = stored, .text =
R"(from nvidia.dali import fn


def normalize(images):
    return fn.crop_mirror_normalize(images, mean=[{mean}], std=[{std}])
)", .decoder = Decoder::image_files},
  Target{.name = "opencv", .description = "a blobFromImage call; one scale for all channels", .units = stored, .text =
R"(import cv2


# Takes {input}, from cv2.imread(path, cv2.IMREAD_{imread} | cv2.IMREAD_ANYDEPTH).{scale_error}
def normalize(image):
    return cv2.dnn.blobFromImage(image.astype("float32"), scalefactor={one_scale}, mean=({mean},), swapRB={color})
)", .one_scale = true, .gray_word = "False", .color_word = "True", .decoder = Decoder::image_files},
  Target{.name = "openvino", .description = "Model API's entries in the rt_info of model.xml", .units = stored, .text =
R"(<model_info>
  <mean_values value="{mean}" />
  <scale_values value="{std}" />
  <reverse_input_channels value="{color}" />
</model_info>
)", .separator = " ", .gray_word = "False", .color_word = "True", .decoder = Decoder::bytes,
         .comment = "<!-- {} -->", .extensions = ".xml .txt"},
  Target{.name = "deepstream", .description = "nvinfer's properties; one scale for all channels", .units = stored,
         .text =
R"([property]
# For {input}.{scale_error}
net-scale-factor={one_scale}
offsets={mean}
model-color-format={color}
)", .separator = ";", .one_scale = true, .gray_word = "2", .color_word = "0", .decoder = Decoder::image_files,
         .extensions = ".txt .ini"},
  Target{.name = "coreml", .description = "a coremltools ImageType; one scale for all channels", .units = stored,
         .text =
R"(import coremltools as ct

# Add the model's shape, and pass it in inputs= to ct.convert.{scale_error}
image_type = ct.ImageType(scale={one_scale}, bias={bias}, color_layout=ct.colorlayout.{color})
)", .one_scale = true, .gray_word = "GRAYSCALE", .color_word = "RGB", .decoder = Decoder::image_files},
  Target{.name = "tflite", .description = "the metadata's NormalizationOptions", .units = stored, .text =
R"(from tflite_support import metadata_schema_py_generated as schema

normalization = schema.NormalizationOptionsT()
normalization.mean = [{mean}]
normalization.std = [{std}]
)", .decoder = Decoder::image_files},
  Target{.name = "monai", .description = "a NormalizeIntensity transform, for arrays and dictionaries", .units = stored,
         .text =
R"(from monai import transforms

# Takes values as LoadImage gives them, not divided by anything, with channels first: {names}.{remark}
normalize = transforms.Compose([
    transforms.CastToType("float32"),{clip}
    transforms.NormalizeIntensity(subtrahend=[{mean}], divisor=[{std}], channel_wise=True),
])
normalize_dict = transforms.Lambdad(keys="image", func=normalize)
)", .clips = true, .clip_text = R"(
    transforms.ThresholdIntensity(threshold={low}, above=True, cval={low}),
    transforms.ThresholdIntensity(threshold={high}, above=False, cval={high}),)", .reads_physical = true,
         .monochrome1_warning = "the dataset has MONOCHROME1 DICOM images, and the numbers are of their values without "
                                "inversion. LoadImage inverts them if it reads with ITK; give it reader=\"PydicomReader\""},
  Target{.name = "nnunet", .description = "the foreground intensities in dataset_fingerprint.json", .units = stored,
         .content_type = json_type, .write = write_nnunet, .clips = true, .reads_physical = true,
         .updated_file = "dataset_fingerprint.json", .update = update_nnunet, .extensions = json_names},
  Target{.name = "lerobot", .description = "each camera's statistics in meta/stats.json", .content_type = json_type,
         .write = write_lerobot, .updated_file = "meta/stats.json", .update = update_lerobot, .takes_every_input = true,
         .extensions = json_names},
  Target{.name = "terratorch", .description = "a YAML config's keys for a generic data module", .units = stored, .text =
R"(# For {input}, in the order {names}.
# If output_bands selects or reorders bands, do the same with both lists.
data:
  init_args:
    constant_scale: 1.0
    means: [{mean}]
    stds: [{std}]
)", .extensions = yaml_names},
  Target{.name = "torchgeo", .description = "a data module with mean and std", .units = stored, .text =
R"(import torch
from torchgeo.datamodules import NonGeoDataModule


# For a GeoDataset, derive from GeoDataModule instead.
class DataModule(NonGeoDataModule):
    # For {input}, in the order {names}.
    mean = torch.tensor([{mean}])
    std = torch.tensor([{std}]){clip}
)", .clips = true, .clip_text = R"(

    def on_after_batch_transfer(self, batch, dataloader_idx):
        batch["image"] = batch["image"].clamp({low}, {high})
        return super().on_after_batch_transfer(batch, dataloader_idx))"},
  Target{.name = "stac-mlm", .description = "mlm:input for a STAC item's properties", .units = stored,
         .content_type = json_type, .write = write_stac_mlm, .extensions = json_names},
  Target{.name = "bioimageio", .description = "an input's preprocessing in rdf.yaml, format 0.5", .units = stored, .text =
R"(# For {input}, in the order {names}.
preprocessing:
  - id: ensure_dtype
    kwargs: {{dtype: float32}}{clip}
  - id: fixed_zero_mean_unit_variance
    kwargs:
      axis: channel
      mean: [{mean}]
      std: [{std}]
  # Without this step, the values would be cast back to the input's own type.
  - id: ensure_dtype
    kwargs: {{dtype: float32}}
)", .least_std = 1e-6, .clips = true, .clip_text = R"(
  - id: clip
    kwargs: {{min: {low}, max: {high}}})", .extensions = yaml_names},
  Target{.name = "c-header", .description = "constants for C and C++", .text =
R"(#ifndef PIXSTAT_NORMALIZATION_H
#define PIXSTAT_NORMALIZATION_H

/* normalized = (stored / PIXSTAT_SCALE - PIXSTAT_MEAN[c]) / PIXSTAT_STD[c], for the channels {names} */
#define PIXSTAT_CHANNELS {channels}
#define PIXSTAT_SCALE {divisor}f
static const float PIXSTAT_MEAN[PIXSTAT_CHANNELS] = {{{mean}f}};
static const float PIXSTAT_STD[PIXSTAT_CHANNELS] = {{{std}f}};

#endif
)", .separator = "f, ", .comment = "/* {} */", .extensions = ".h .hpp .txt"},
  Target{.name = "class-weights", .description = "weights for a loss, from a scan with the option classes", .content_type = json_type,
         .write = write_class_weights, .takes_every_input = true, .is_of_classes = true, .extensions = json_names},
  Target{.name = "csv", .description = "a row for each channel", .units = document,
         .content_type = "text/csv; charset=utf-8", .write = write_csv, .extensions = ".csv .txt"},
  Target{.name = "metrics", .description = "flat JSON for DVC and MLflow", .units = document, .content_type = json_type,
         .write = write_metrics, .clips = true, .extensions = json_names},
  Target{.name = "markdown", .description = "a section for a model card", .units = document,
         .content_type = "text/markdown; charset=utf-8", .write = write_markdown, .clips = true,
         .extensions = ".md .txt"},
  Target{.name = "batchnorm", .description = "a safetensors state dict for BatchNorm2d(C, affine=False)",
         .content_type = "application/octet-stream", .write = write_batchnorm, .extensions = ".safetensors"},
};
// clang-format on

struct OneScale {
  double factor = 1;
  /// The largest distance of a channel's normalized std from 1.
  double error = 0;
};

/// The inverse of the mean std, over the channels that have one.
OneScale one_scale_for(const Normalization& normalization, double divisor) {
  Numbers stds = normalization.std(divisor);
  const Numbers safe = normalization.safe_std(divisor);
  std::erase_if(stds, [&](double std) { return std::count(safe.begin(), safe.end(), std) == 0; });
  if (stds.empty()) return {};
  OneScale one{static_cast<double>(stds.size()) / std::accumulate(stds.begin(), stds.end(), 0.0)};
  for (const double std : stds) one.error = std::max(one.error, std::abs(std * one.factor - 1));
  return one;
}

std::string clip_step(const Target& target, const std::optional<ClipRange>& clip) {
  if (!clip) return "";
  return fmt::format(fmt::runtime(target.clip_text), fmt::arg("low", joined({clip->low})),
                     fmt::arg("high", joined({clip->high})));
}

void add_geometry(const Target& target, const Preprocessing& steps, Export& result) {
  if (target.set_geometry != nullptr) {
    Json file = Json::parse(result.body);
    if (!target.set_geometry(file.size() == 1 ? file.front() : file, steps))
      return result.warnings.push_back(geometry_warning(target.name, steps));
    result.body = json_text(file);
    if (const auto warning = filter_warning(target.name, steps)) result.warnings.push_back(*warning);
    return;
  }
  const Export code = target.geometry_code != nullptr ? target.geometry_code(steps) : Export();
  if (code.body.empty())
    result.body.insert(0, fmt::format(fmt::runtime(target.comment), "First " + describe_geometry(steps) + '.') + '\n');
  result.body += code.body;
  std::ranges::copy(code.warnings, std::back_inserter(result.warnings));
}

Export fill_in(const Target& target, const Normalization& normalization, double divisor) {
  Export result;
  ExportedNumbers& numbers = result.numbers.emplace(exported_numbers(normalization, divisor, target.clips));
  Numbers& mean = numbers.mean;
  Numbers& std = numbers.std;
  if (target.bgr) {
    std::reverse(mean.begin(), mean.end());
    std::reverse(std.begin(), std.end());
  }
  const OneScale one = one_scale_for(normalization, divisor);
  Numbers variance;
  Numbers bias;
  std::vector<std::string> names;
  for (size_t i = 0; i < mean.size(); ++i) {
    variance.push_back(std[i] * std[i]);
    bias.push_back(-mean[i] * one.factor);
    names.push_back(normalization.channels[i].name);
  }

  std::string scale_error;
  if (target.one_scale && one.error > 1e-9) {
    const std::string error =
        fmt::format("one scale for all channels, so a channel's std is wrong by up to {:.3g}%", 100 * one.error);
    scale_error = fmt::format("\n# There is {}.", error);
    result.warnings.push_back(fmt::format("{} has {}; pixstat bake is exact", target.name, error));
  }
  if (*std::min_element(std.begin(), std.end()) < target.least_std) {
    result.warnings.push_back(
        fmt::format("{} never divides by less than {}, so it loses precision with this very small std", target.name,
                    target.least_std));
  }
  std::string remark;
  if (normalization.has_monochrome1 && !target.monochrome1_warning.empty())
    remark = fmt::format("\n# Warning: {}.", result.warnings.emplace_back(target.monochrome1_warning));
  const auto list = [&](const Numbers& values) { return joined(values, target.separator); };
  const bool gray = mean.size() == 1;
  using fmt::arg;
  result.body = fmt::format(
      fmt::runtime(target.text), arg("mean", list(mean)), arg("std", list(std)), arg("variance", list(variance)),
      arg("divisor", list({divisor})), arg("factor", list({1 / divisor})), arg("one_scale", list({one.factor})),
      arg("bias", gray ? list(bias) : '[' + list(bias) + ']'), arg("scale_error", scale_error), arg("remark", remark),
      arg("imread", gray ? "GRAYSCALE" : "COLOR"), arg("channels", mean.size()),
      arg("names", list_of(names, names.size())), arg("color", gray ? target.gray_word : target.color_word),
      arg("input", describe_input(normalization, divisor)), arg("clip", clip_step(target, numbers.clip)));
  if (const Preprocessing& steps = normalization.options.preprocessing; steps.changes_size())
    add_geometry(target, steps, result);
  return result;
}

double divisor_for(const Target& target, const Normalization& normalization) {
  if (target.units == stored) return 1;
  return target.units == document ? normalization.scale : normalization.unit();
}

/// Throws Error where the target cannot take such a dataset.
std::vector<std::string> general_warnings(const Target& target, const Normalization& normalization) {
  if (target.is_of_classes) return normalization.caveats();
  const size_t channels = normalization.channels.size();
  if (!target.gray_word.empty() && channels != 1 && channels != 3) {
    throw Error(Failure::data,
                fmt::format("{} takes one or three channels, and the dataset has {}", target.name, channels));
  }
  std::vector<std::string> warnings = normalization.warnings(divisor_for(target, normalization));
  std::ranges::move(value_warnings(normalization, target), std::back_inserter(warnings));
  return warnings;
}

}  // namespace

std::span<const Target> targets() {
  return table;
}

const Target& target_named(std::string_view name) {
  std::vector<std::string> names;
  for (const Target& target : table) {
    if (target.name == name) return target;
    names.emplace_back(target.name);
  }
  throw Error(Failure::usage, no_such("target", name, names));
}

Export export_to(const Target& target, const Normalization& dataset) {
  const Normalization normalization = seen_through(target.decoder, dataset, target.name);
  std::vector<std::string> general = general_warnings(target, normalization);
  if (alters(target.decoder, dataset)) general.push_back(eight_bits_warning(target.name));
  Export result = target.write != nullptr ? target.write(normalization)
                                          : fill_in(target, normalization, divisor_for(target, normalization));
  result.warnings.insert(result.warnings.begin(), general.begin(), general.end());
  if (target.update != nullptr) {
    result.warnings.push_back(
        fmt::format("this is only a part of {}, and cannot replace it; pixstat's command line can update that file",
                    target.updated_file));
  }
  return result;
}

Export export_for_file(const Target& target, const Normalization& normalization, const std::string& path) {
  if (target.update == nullptr) return export_to(target, normalization);
  if (std::error_code error; !std::filesystem::exists(path, error) && !error) {
    throw Error(Failure::data, fmt::format("{} does not exist; the target {} only updates a {} that its framework has "
                                           "already written",
                                           printable(path), target.name, target.updated_file));
  }
  std::vector<std::string> warnings = general_warnings(target, normalization);
  const std::string text = about_file(path, [&] { return read_whole(open_model_file(path), limits::json_file_bytes); });
  Json content = parse_config(text, path);
  std::ranges::move(about_file(path, [&] { return target.update(normalization, content); }),
                    std::back_inserter(warnings));
  return {config_text(content, text), std::move(warnings)};
}

}  // namespace pixstat::inline exporting
