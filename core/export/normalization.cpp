#include "core/export/normalization.hpp"

#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <cctype>
#include <cfloat>
#include <cmath>

#include "core/base/limits.hpp"
#include "core/base/text.hpp"
#include "core/document/kind_group.hpp"
#include "core/document/pair_choice.hpp"
#include "core/document/results.hpp"
#include "core/document/state.hpp"
#include "core/export/values.hpp"
#include "core/stats/real.hpp"

namespace pixstat::inline exporting {
namespace {

Numbers rescaled(const Normalization& from, std::optional<double> Channel::*statistic, double divisor) {
  Numbers numbers;
  for (const Channel& channel : from.channels) {
    numbers.push_back(static_cast<double>(static_cast<Real>((channel.*statistic).value_or(0)) * from.scale / divisor));
  }
  return numbers;
}

/// Some targets store its square.
bool can_divide_by(double std) {
  return std * std >= FLT_MIN;
}

std::vector<Channel> with_safe_names(std::vector<Channel> channels) {
  for (size_t i = 0; i < channels.size(); ++i) channels[i].name = safe_name(channels[i].name, i);
  return channels;
}

bool has_note(const Document& document, Note note) {
  return document.state && document.state->counted.notes.files.contains(note);
}

}  // namespace

Options without_file_names(const Options& given) {
  Options options = select_options(given, [](const OptionSpec& spec) { return !spec.traits.names_files; });
  if (!options.mask.empty()) options.mask = "yes";  // That there was one shapes the numbers.
  options.input.clear();                            // An input is named after its files.
  return options;
}

void note_split(Normalization& numbers, std::string_view counted, bool is_warned_of) {
  if (counted.empty() || counted == "train") numbers.options.split.clear();
  numbers.mixes_splits = is_warned_of || !numbers.options.split.empty();
}

/// Names come from the dataset, and are written into code, spreadsheets and Markdown. One that could be more than text
/// in any of those is replaced by the channel's number.
std::string safe_name(const std::string& name, size_t index) {
  constexpr size_t max_length = 64;
  const auto is_alphanumeric = [](unsigned char c) { return c < 0x80 && std::isalnum(c) != 0; };
  const auto is_plain = [&](char c) {
    return is_alphanumeric(c) || std::string_view(" _-+./()").find(c) != std::string_view::npos;
  };
  const bool is_safe =
      !name.empty() && name.size() <= max_length && is_alphanumeric(name[0]) && std::ranges::all_of(name, is_plain);
  return is_safe ? name : std::to_string(index + 1);
}

std::string plain_channel_name(size_t index, size_t channels) {
  const Family family = channels == 3 ? Family::rgb : Family::bands;
  return Kind{channels == 1 ? Family::gray : family}.channel_name(index);
}

MemoryFloats memory_floats_of(const Normalization& numbers, const std::vector<std::string>& sources) {
  // As far as rounding in a resize goes past 0 and 1.
  constexpr double slack = 1e-3;
  const bool is_float = numbers.dtype == SampleType::float16 || numbers.dtype == SampleType::float32 ||
                        numbers.dtype == SampleType::float64;
  const size_t channels = numbers.channels.size();
  const bool may_be_images = is_float && (channels == 1 || channels == 3) && numbers.options.color != ColorMode::bands;
  const auto is_memory = [](const std::string& source) { return source == memory_label; };
  if (!may_be_images || sources.empty() || !std::ranges::all_of(sources, is_memory)) return MemoryFloats::none;
  const auto is_in_range = [](const Channel& channel) {
    return channel.min && channel.max && *channel.min >= -slack && *channel.max <= 1 + slack;
  };
  const bool is_eight_bit =
      (numbers.scale == 1 || numbers.scale == 255) && std::ranges::all_of(numbers.channels, is_in_range);
  return is_eight_bit ? MemoryFloats::zero_to_one : MemoryFloats::other;
}

std::string joined(const Numbers& numbers, std::string_view separator) {
  std::vector<std::string> words;
  for (const double number : numbers) {
    // Always with a decimal point: C needs one before the f suffix, and YAML before an exponent.
    std::string word = fmt::format("{}", number);
    if (word.find('.') == std::string::npos) word.insert(std::min(word.find('e'), word.size()), ".0");
    words.push_back(std::move(word));
  }
  return fmt::format("{}", fmt::join(words, separator));
}

ExportedNumbers exported_numbers(const Normalization& normalization, double divisor, bool clips) {
  ExportedNumbers numbers{normalization.mean(divisor), normalization.safe_std(divisor), divisor};
  // The steps work on 32-bit floats, and PyTorch refuses a bound that is too large for them.
  const auto bound = [&](double value) { return std::clamp<double>(value / divisor, -FLT_MAX, FLT_MAX); };
  if (const auto& clip = normalization.options.clip; clip && clips)
    numbers.clip = {bound(clip->low), bound(clip->high)};
  return numbers;
}

Json numbers_to_json(const std::optional<ExportedNumbers>& numbers) {
  if (!numbers) return {};
  const Json clip = numbers->clip ? Json{numbers->clip->low, numbers->clip->high} : Json();
  return {{"mean", numbers->mean}, {"std", numbers->std}, {"scale", numbers->scale}, {"clip", clip}};
}

std::string brief(const Numbers& numbers) {
  std::vector<std::string> words;
  for (const double number : numbers) words.push_back(fmt::format("{:.6g}", number));
  return '[' + list_of(words, 13) + ']';
}

std::string empty_channels(const Normalization& normalization) {
  std::vector<std::string> names;
  for (const Channel& channel : normalization.channels) {
    if (!channel.mean) names.push_back(channel.name);
  }
  return list_of(names);
}

Numbers Normalization::mean(double divisor) const {
  return rescaled(*this, &Channel::mean, divisor);
}

Numbers Normalization::std(double divisor) const {
  return rescaled(*this, &Channel::std, divisor);
}

Numbers Normalization::safe_std(double divisor) const {
  Numbers numbers = std(divisor);
  for (double& number : numbers) number = can_divide_by(number) ? number : 1;
  return numbers;
}

std::vector<std::string> Normalization::caveats() const {
  std::vector<std::string> caveats;
  if (is_partial) caveats.emplace_back("the dataset's numbers cover only some of its shards; merge them all first");
  if (options.sample > 0)
    caveats.emplace_back(
        "the dataset's numbers are an estimate from a sample; scan without the option sample for exact ones");
  if (mixes_splits && !options.split.empty()) {
    caveats.push_back(
        fmt::format("the dataset's numbers are for the split {}, so they include validation or test images; for "
                    "training, use those of the split train",
                    options.split));
  } else if (mixes_splits) {
    caveats.push_back(fmt::format(
        "the dataset's numbers count validation or test images too; {}",
        options.makes_groups() ? "choose the group of the training split" : "scan the training split alone"));
  }
  return caveats;
}

std::vector<std::string> Normalization::warnings(double divisor) const {
  const Numbers means = mean(divisor);
  const Numbers stds = std(divisor);
  std::vector<std::string> flat;
  std::vector<std::string> narrow;
  for (size_t i = 0; i < channels.size(); ++i) {
    if (!(std::abs(means[i]) <= FLT_MAX && stds[i] * stds[i] <= FLT_MAX)) {
      throw Error(Failure::data, fmt::format("channel {} is outside the range of a 32-bit float; if it contains a "
                                             "nodata value, scan again with the option nodata",
                                             channels[i].name));
    }
    if (!can_divide_by(stds[i])) {
      flat.push_back(channels[i].name);
    } else if (std::abs(means[i]) * FLT_EPSILON > 1e-3 * stds[i]) {
      narrow.push_back(channels[i].name);
    }
  }
  std::vector<std::string> warnings = caveats();
  if (const std::string empty = empty_channels(*this); !empty.empty()) {
    warnings.push_back(
        fmt::format("channel {} has no values, so it has no mean; the 0 that is written is not a measurement", empty));
  }
  if (!flat.empty())
    warnings.push_back(fmt::format("the std is 0 or unknown in channel {}, so 1 is written instead", list_of(flat)));
  if (!narrow.empty()) {
    warnings.push_back(fmt::format(
        "the std is so small compared with the mean in channel {} that 32-bit floats lose precision", list_of(narrow)));
  }
  return warnings;
}

Normalization normalization_of(const Document& document) {
  require_one_input(document);
  Normalization numbers{
      .channels = with_safe_names(document.channels),
      .scale = document.scale,
      .dtype = document.dtype,
      .images = document.used,
      .fingerprint = document.fingerprint,
      .options = without_file_names(document.options),
      .is_partial = document.is_partial(),
      .is_rescaled = is_rescaled(document),
      .document = document.state ? [document] { return document; } : std::function<Document()>(),
      .is_physical = document.state && std::ranges::any_of(KindGroup(document).members(), &Kind::physical),
      .has_monochrome1 = has_note(document, Note::monochrome1),
      .omits_ignore_label = has_note(document, Note::ignore_label),
      .origin = std::string(dataset_origin)};
  numbers.memory_floats = memory_floats_of(numbers, document.sources);
  note_split(numbers, document.split, std::ranges::count(document.warnings, splits_kind, &Warning::kind) > 0);
  return numbers;
}

Normalization normalization_for(const Target& target, const Document& document) {
  if (!target.takes_every_input || !document.channels.empty()) return normalization_of(document);
  return {.options = without_file_names(document.options), .is_partial = document.is_partial(), .document = [document] {
            return document;
          }};
}

bool are_stored_units(const Numbers& mean, const Numbers& std) {
  const auto is_large = [](double number) { return std::abs(number) > 1.5; };
  return std::ranges::any_of(mean, is_large) || std::ranges::any_of(std, is_large);
}

Normalization normalization_of(const Numbers& mean, const Numbers& std, double scale, SampleType dtype) {
  const size_t channels = std::max(mean.size(), std.size());
  const auto fits = [&](const Numbers& numbers) { return numbers.size() == 1 || numbers.size() == channels; };
  if (channels == 0 || channels > limits::bands || !fits(mean) || !fits(std))
    throw Error(Failure::data,
                fmt::format("there are {} and {}", count_of(mean.size(), "mean"), count_of(std.size(), "std")));
  if (!std::ranges::all_of(std, [](double number) { return number > 0; }))
    throw Error(Failure::data, "a std must be above 0, and these are " + brief(std));
  Normalization numbers{.scale = scale, .dtype = dtype, .origin = std::string(given_origin)};
  for (size_t i = 0; i < channels; ++i)
    numbers.channels.push_back(
        {.name = plain_channel_name(i, channels), .mean = mean[i % mean.size()], .std = std[i % std.size()]});
  return numbers;
}

Normalization normalization_of_group(const Normalization& whole, std::string_view name) {
  if (!whole.document)
    throw Error(Failure::data, "a record has no groups; give the document of a scan with the option group_by");
  return normalization_of_group(whole.document(), name);
}

Normalization normalization_of_group(const Document& given, std::string_view name) {
  const Document document = input_with_group(given, name);
  const Normalization whole = normalization_of(document);
  Normalization group = normalization_of(group_document(document, name, "the document"));
  group.is_rescaled = whole.is_rescaled;
  group.is_physical = whole.is_physical;
  group.has_monochrome1 = whole.has_monochrome1;
  // A group covers every split, unless its name says which it is in.
  group.options.split.clear();
  group.mixes_splits = (whole.mixes_splits || !document.split.empty()) && !is_in_one_split(name);
  return group;
}

}  // namespace pixstat::inline exporting
