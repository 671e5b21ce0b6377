#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "client/front_end.hpp"
#include "client/numbers_choice.hpp"
#include "core/base/text.hpp"
#include "core/options/preprocessing.hpp"
#include "core/release/attach.hpp"
#include "core/release/presets.hpp"

namespace pixstat::inline client {
namespace {

constexpr std::string_view attach_help =
    R"(Writes the mean and std that a model was trained with into its file or folder.

Usage:
  pixstat attach DOC RELEASE
  pixstat attach --mean X,... --std X,... RELEASE
  pixstat attach --preset NAME RELEASE

Arguments:
{DOC}
{RELEASE}

Examples:
  pixstat attach stats.json my-model/ --card
  pixstat attach --preset imagenet --resize 256 --crop 224 my-model/
  pixstat attach stats.json model.onnx --input sar=radar

It writes into safetensors, ONNX and OpenVINO files, and into Hugging Face, timm and open_clip
folders. For any other file, it writes a second file, RELEASE.pixstat.json, which only pixstat
reads. To make a PyTorch model normalize its own input, see pixstat export --to pytorch.
With --mean or --preset, give the --resize, --crop or --letterbox that training used.
)";

/// The numbers that stand in for a document.
class GivenNumbers {
 public:
  std::vector<Flag> flags() {
    std::vector<Flag> all =
        typed_.flags("the mean of each channel, instead of DOC; for pixel values from 0 to 1, or from 0 to 255");
    all.push_back({"preset", "NAME",
                   "use the numbers of pretrained weights instead of DOC: imagenet, clip or inception",
                   [this](const std::string& name) { preset_ = normalization_of_preset(name); }});
    for (const Preset& preset : presets()) all.back().choices.push_back(preset.name);
    add_scan_flags("attach", options_, all);
    for (Flag& flag : all) flag.group = OptionGroup::given_numbers;
    return all;
  }

  /// None if a document is to give them. Throws Error.
  std::optional<Normalization> numbers() const {
    if (!preset_ && typed_.is_empty()) {
      if (options_to_json(options_, OptionScope::document).empty()) return std::nullopt;
      throw Error(
          Failure::usage,
          "a document has its own resize, crop, letterbox, fill and interpolation; give those options to the scan");
    }
    if (preset_ ? !typed_.is_empty() : !typed_.is_complete())
      throw Error(Failure::usage, "give either --preset, or both --mean and --std");
    check_steps(options_.preprocessing);
    Normalization given = preset_ ? *preset_ : typed_numbers();
    given.options = options_;
    return given;
  }

 private:
  Normalization typed_numbers() const try {
    const auto is_byte = [](double number) { return number >= 0 && number <= 255; };
    const bool are_bytes = std::ranges::all_of(typed_.mean, is_byte) && std::ranges::all_of(typed_.std, is_byte);
    return normalization_of(typed_.mean, typed_.std, are_bytes && !are_stored_units(typed_.mean, typed_.std) ? 255 : 1,
                            are_bytes ? SampleType::uint8 : SampleType::float32);
  } catch (const Error& error) {
    throw Error(Failure::usage, error.what());
  }

  TypedNumbers typed_;
  std::optional<Normalization> preset_;
  Options options_;
};

}  // namespace

int attach_command() {
  AttachOptions options;
  NumbersChoice choice;
  GivenNumbers given;
  std::vector<Flag> flags = given.flags();
  std::ranges::move(choice.flags("the model's input, if it has several; A=B gives it the dataset's input B"),
                    std::back_inserter(flags));
  flags.insert(
      flags.end(),
      {{"card", "", "also write the numbers into a section of the model card, README.md", store(options.card)},
       {"force", "", "write the numbers even if the model's config, or its library's defaults, have other ones",
        store(options.force)},
       {"dry-run", "", "show the change, and write nothing", store(options.dry_run)}});
  const auto operands = front_end().parse(attach_help, flags);
  if (!operands) return 0;
  const std::optional<Normalization> numbers = given.numbers();
  if (operands->size() != (numbers ? 1 : 2))
    throw Error(Failure::usage,
                "usage: pixstat attach DOC RELEASE, or --preset or both --mean and --std instead of DOC");
  if (!numbers) front_end().expected.push_back({operands->front(), Operand::Takes::document});
  front_end().expected.push_back({operands->back(), Operand::Takes::release});
  const Attached result =
      attach(numbers ? choice.of(*numbers, "a given mean and std") : choice.load_document(operands->front()),
             operands->back(), options);
  front_end().warn("release", result.warnings);
  std::string text;
  for (const Change& change : result.changes) {
    text += fmt::format("{} {}\n{}  + {}\n", options.dry_run ? "would write" : "wrote", printable(change.path),
                        change.before.empty() ? "" : fmt::format("  - {}\n", change.before), change.after);
  }
  front_end().print(text.empty() ? "nothing to change\n" : text + result.feed + '\n');
  return 0;
}

}  // namespace pixstat::inline client
