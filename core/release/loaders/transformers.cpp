// transformers: a processor class rescales and normalizes by its settings. Its callers open images with Pillow.
#include <fmt/format.h>

#include <cmath>
#include <filesystem>

#include "core/base/path.hpp"
#include "core/base/text.hpp"
#include "core/export/geometry.hpp"
#include "core/release/loaders/json_config.hpp"
#include "core/release/loaders/processor_classes.hpp"

namespace pixstat::inline release {
namespace {

struct ProcessorFile {
  std::string_view name;
  /// The object that holds the settings; null for the top level.
  const char* section;
  Medium medium;
};

/// transformers 5 prefers processor_config.json, and 4 the other files, so all of them count.
constexpr std::array<ProcessorFile, 4> processor_files{{{"processor_config.json", "image_processor", Medium::image},
                                                        {"preprocessor_config.json", nullptr, Medium::image},
                                                        {"processor_config.json", "video_processor", Medium::video},
                                                        {"video_preprocessor_config.json", nullptr, Medium::video}}};

// The classes whose size and crop_size mean one resize and one crop, as a scan does them, by their defaults.
constexpr std::string_view only_resizing =
    "Beit Blip ConvNext DINOv3ViT DPT DepthPro Gemma3 Idefics InstructBlipVideo LayoutLMv3 OwlViT Pvt RTDetr Sam2 "
    "Sam2Video Sam3 SegGpt Segformer Siglip ViT";
constexpr std::string_view also_cropping =
    "Bit CLIP ChineseCLIP DeiT Flava Llava LlavaNextVideo MobileNetV1 MobileNetV2 Timesformer VJEPA2 VideoLlava "
    "VideoMAE";
/// Of those, the ones that cannot crop, or resize by the shorter side.
constexpr std::string_view only_exact_sizes = "DPT Gemma3 LayoutLMv3 RTDetr SegGpt Segformer";
/// And the ones that do not follow other sizes as a scan does.
constexpr std::string_view own_resizing = "DepthPro VJEPA2";
constexpr std::string_view bicubic_by_default =
    "Beit Bit Blip CLIP ChineseCLIP ConvNext DPT DeiT Flava Idefics InstructBlipVideo Llava LlavaNextVideo OwlViT Pvt "
    "SegGpt Siglip VideoLlava";

class Processor {
 public:
  Processor(Json settings, const Json& model, Medium medium) : settings_(std::move(settings)), medium_(medium) {
    const char* const key = medium == Medium::image ? "image_processor_type" : "video_processor_type";
    const std::string none;
    name_ = setting(settings_, key, setting(settings_, "feature_extractor_type", setting(model, key, none)));
    stem_ = processor_stem(name_);
    if (const auto type = setting(model, "model_type", none); name_.empty() && !type.empty()) {
      stem_ = processor_of_model(type, medium);
      name_ = stem_.empty() ? "the processor of the model type " + type
                            : stem_ + (medium == Medium::image ? "ImageProcessor" : "VideoProcessor");
    }
    const std::string_view automatic = medium == Medium::image ? "AutoImageProcessor" : "AutoVideoProcessor";
    has_own_code_ =
        section_of(settings_, "auto_map").contains(automatic) || section_of(model, "auto_map").contains(automatic);
  }

  /// Such a processor takes two sizes of each image, with numbers for each.
  bool has_second_numbers() const { return is("DeepseekVLHybrid"); }

  void describe(Config& config, const Json& file, JsonPlace place) const {
    const std::optional<double> scale = stated_scale();
    Statement& statement = config.statement;
    statement.scale = scale.value_or(255);
    config.has_default_scale = !scale;
    statement.formula = formula();
    const bool ignores = statement.formula && statement.formula->ignores_numbers;
    statement.applied = setting(settings_, "do_normalize", ignores || normalizes_by_default());
    place.is_bgr = is("PPOCRV6SmallRec");
    bind_numbers(config, file, place, [ignores, scale](Json& section, double divisor) {
      if (!ignores) section["do_normalize"] = true;
      if (!scale) section.update({{"do_rescale", true}, {"rescale_factor", 1 / divisor}});
    });
    // Without its file, the processor does not load at all.
    if (const auto defaults = default_numbers(); defaults && statement.applied && config.exists())
      config.fall_back_on(*defaults);
    const bool converts = setting(settings_, "do_convert_rgb", false);
    if (converts) config.channels = 3;
    // A factor that is made for deep values shows that the processor is given arrays.
    if (statement.scale < 1000) statement.decoder = converts ? Decoder::pillow_converted : Decoder::pillow;
    if (name_.empty() || is(only_resizing) || is(also_cropping)) {
      config.geometry = geometry();
      bind_geometry(config, place.section,
                    [*this](Json& section, const Preprocessing& steps) { return set_geometry(section, steps); });
    }

    const auto doubt = [&](std::string_view fault) {
      config.doubts.push_back({Mistake::unknown, printable(fmt::format("{}: {}", statement.where, fault))});
    };
    if (has_own_code_) {
      doubt("the release brings its own processor code, whose formula pixstat does not know");
    } else if (!name_.empty() && !is_known_processor(stem_, medium_)) {
      doubt("pixstat does not know the formula of " + name_.substr(0, 100));
    }
  }

 private:
  bool is(std::string_view stems) const { return is_among(stem_, stems); }

  std::optional<DefaultNumbers> default_numbers() const {
    if (has_own_code_) return std::nullopt;
    return processor_defaults(stem_, medium_);
  }

  bool normalizes_by_default() const {
    return medium_ == Medium::image ? !is("Gemma4 Gemma4Unified RTDetr Tipsv2 Tipsv2Dpt UVDoc") : !is("PeVideo");
  }

  std::optional<double> stated_scale() const {
    if (!setting(settings_, "do_rescale", true)) return 1;
    if (is("PeVideo") && !settings_.contains("do_rescale")) return std::nullopt;
    const double factor = setting(settings_, "rescale_factor", is("Vivit") ? 1 / 127.5 : is("Chameleon") ? 0.0078 : 0);
    if (factor == 0) return std::nullopt;
    // 1 / 255 is stored rounded.
    const double scale = 1 / factor;
    return std::abs(scale - std::round(scale)) < 1e-6 * scale ? std::round(scale) : scale;
  }

  std::optional<Formula> formula() const {
    const auto ignoring = [&](std::string_view how) {
      return Formula{.reason = fmt::format("{} ignores mean and std{}", name_, how), .ignores_numbers = true};
    };
    if (is("MobileViT LayoutLMv2")) return ignoring(", and gives BGR");
    if (is("Swin2SR SuperPoint SuperGlue LightGlue EfficientLoFTR Pix2Struct Kosmos2_5")) return ignoring("");
    if (is("GLPN")) return ignoring(", except in transformers 5 with do_normalize on");
    if (is("ImageGPT") && setting(settings_, "do_color_quantize", true))
      return Formula{.reason = name_ + " gives the model colour clusters, not normalized values",
                     .ignores_numbers = true};

    Formula formula{.divides_twice = is("EfficientNet") && setting(settings_, "include_top", true)};
    if (is("Vivit") ? setting(settings_, "offset", true) : setting(settings_, "rescale_offset", false)) {
      formula.offset = 1;
      formula.reason = name_ + " subtracts 1 after rescaling";
    }
    if (formula.divides_twice) formula.reason = name_ + " divides by std twice, since include_top is on";
    return formula.reason.empty() ? std::nullopt : std::optional(formula);
  }

  /// A plain number is a square, or with `may_be_shorter` the shorter side.
  static std::optional<Sides> sides_in(const Json& size, bool may_be_shorter) {
    if (size.is_number()) return sides_of(size, may_be_shorter ? 0 : size.get<double>());
    const auto side = [&](const char* key) { return size.is_object() ? setting(size, key, 0.0) : 0; };
    if (side("longest_edge") > 0) return std::nullopt;
    return side("shortest_edge") > 0 ? sides_of(side("shortest_edge"), 0) : sides_of(side("width"), side("height"));
  }

  std::optional<Preprocessing> geometry() const {
    Preprocessing steps;
    for (const char* const other_step : {"do_pad", "keep_aspect_ratio", "do_pan_and_scan"}) {
      if (setting(settings_, other_step, false)) return std::nullopt;
    }
    const bool crops =
        setting(settings_, "do_center_crop", name_.empty() ? settings_.contains("crop_size") : is(also_cropping));
    if (crops && !(steps.crop = sides_in(settings_.value("crop_size", Json()), false))) return std::nullopt;
    if (!setting(settings_, "do_resize", true)) return steps;
    steps.resize = sides_in(settings_.value("size", Json()), (crops && !is("Beit DeiT Flava")) || is("ConvNext"));
    const auto interpolation = interpolation_of(setting(settings_, "resample", Json(is(bicubic_by_default) ? 3 : 2)));
    if (!steps.resize || !interpolation) return std::nullopt;
    steps.interpolation = interpolation;
    if (!is("ConvNext")) return steps;
    const size_t side = steps.resize->width;
    steps.crop = {side, side};
    steps.resize =
        side < 384 ? sides_of(static_cast<double>(side) / setting(settings_, "crop_pct", 0.875), 0) : steps.crop;
    return steps;
  }

  bool set_geometry(Json& section, const Preprocessing& steps) const {
    Processor changed = *this;
    changed.settings_ = section;
    if (!set_huggingface_geometry(changed.settings_, steps)) return false;
    if (const auto size = final_size(steps); size && steps.resize && is("ConvNext")) {
      changed.settings_.update(
          {{"size", {{"shortest_edge", size->width}}}, {"crop_pct", crop_share(size->width, steps.resize->width)}});
    }
    const bool takes_steps = !is(only_exact_sizes) || (steps.resize && steps.resize->height > 0 && !steps.crop);
    const std::optional<Preprocessing> result = changed.geometry();
    if (is(own_resizing) || !takes_steps || !result || geometry_flags(*result) != geometry_flags(steps)) return false;
    section = std::move(changed.settings_);
    return true;
  }

  Json settings_;
  Medium medium_;
  /// Both are empty where nothing names a class. The caller then picks one, which is taken to have the usual formula.
  std::string name_;
  std::string stem_;
  bool has_own_code_ = false;
};

void add_processor(const ReleaseFolder& folder, const ProcessorFile& file, const std::string& text, const Json& model,
                   std::vector<Config>& configs) {
  Config config = folder.config(file.name, text);
  read_config_json(config, [&](const Json& json) {
    const Json settings = section_of(json, file.section);
    const bool is_for_sound = settings.contains("sampling_rate") && !settings.contains("image_mean");
    if ((file.section != nullptr && !json.contains(file.section)) || is_for_sound) return;
    if (file.medium == Medium::video && file.section != nullptr) config.statement.where += " (video_processor)";
    const Json channels = section_of(model, "vision_config").value("num_channels", model.value("num_channels", Json()));
    if (channels.is_number_unsigned()) config.model_channels = channels;

    const Processor processor(settings, model, file.medium);
    processor.describe(configs.emplace_back(config), json, {file.section, "image_mean", "image_std"});
    if (!processor.has_second_numbers()) return;
    config.statement.where += " (high_res_image_mean)";
    processor.describe(configs.emplace_back(config), json, {file.section, "high_res_image_mean", "high_res_image_std"});
  });
}

}  // namespace

std::vector<Config> transformers_configs(const ReleaseFolder& folder) {
  const Json model = parse_config(folder.text_of("config.json").value_or("{}"), join_path(folder.path, "config.json"));
  std::vector<Config> configs;
  bool has_file = false;
  for (const ProcessorFile& file : processor_files) {
    const auto text = folder.text_of(file.name);
    has_file = has_file || (text && file.section == nullptr);
    if (text) add_processor(folder, file, *text, model, configs);
  }
  // A model without a processor needs one. In a subfolder, it is a part of a pipeline, which has its own.
  const bool has_other_loader = model.contains("pretrained_cfg") || model.contains("architecture") ||
                                std::filesystem::exists(join_path(folder.path, "open_clip_config.json"));
  if (configs.empty() && !has_file && !has_other_loader && folder.within.empty() && model.contains("model_type"))
    add_processor(folder, processor_files[1], "{}", model, configs);
  return configs;
}

}  // namespace pixstat::inline release
