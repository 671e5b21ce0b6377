#include "core/export/normalization.hpp"

#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <cctype>
#include <cfloat>
#include <cmath>

#include "core/base/limits.hpp"
#include "core/base/path.hpp"
#include "core/document/json_fields.hpp"
#include "core/document/kind_group.hpp"
#include "core/document/results.hpp"
#include "core/document/state.hpp"
#include "core/export/bad_file.hpp"
#include "core/export/safetensors.hpp"
#include "core/export/values.hpp"
#include "core/stats/real.hpp"

namespace pixstat {
namespace {

constexpr std::string_view record_schema = "pixstat-release";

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

Options without_file_names(const Options& given) {
  Options options = select_options(given, [](const OptionSpec& spec) { return !spec.names_files; });
  if (!options.mask.empty()) options.mask = "yes";  // That there was one shapes the numbers.
  return options;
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

std::vector<Channel> with_safe_names(std::vector<Channel> channels) {
  for (size_t i = 0; i < channels.size(); ++i) channels[i].name = safe_name(channels[i].name, i);
  return channels;
}

std::string read_name(const Json& json, size_t index, size_t channels) {
  if (json.contains("channels")) {
    const Json& name = cell(json, "channels", index, channels);
    return safe_name(name.is_string() ? name.get<std::string>() : "", index);
  }
  const Family family = channels == 3 ? Family::rgb : Family::bands;
  return Kind{channels == 1 ? Family::gray : family}.channel_name(index);
}

/// Looks only at the kinds, so that the rest of the state need not be readable.
void read_physical_kinds(const Json& state, Normalization& normalization) {
  for (const auto& [name, totals] : state.at("kinds").items()) {
    if (!totals.value("physical", false)) continue;
    normalization.is_physical = true;
    if (is_rescaled(read_kind(name).type, normalization.options)) normalization.is_rescaled = true;
  }
}

bool has_note(const Document& document, Note note) {
  return document.state && document.state->counted.notes.files.contains(note);
}

bool has_note(const Json& document, Note note) {
  return document.contains("/state/evidence/notes"_json_pointer / std::string(name_of(note)));
}

Normalization read(const Json& json) {
  const bool is_record = json.at("schema").get<std::string>().starts_with(record_schema);
  check_schema(json, is_record ? record_schema : document_schema, 1);
  Normalization normalization{.scale = json.at("scale")};
  if (normalization.scale < 1e-100 || normalization.scale > 1e100)
    throw std::invalid_argument("it has an invalid scale");
  normalization.dtype =
      known(parse_sample_type(json.value("dtype", normalization.scale == 255 ? "uint8" : "float32")), "dtype");

  const size_t channels = json.at("mean").size();
  if (channels == 0 || channels > limits::bands) throw std::invalid_argument("it has an invalid number of channels");
  for (size_t i = 0; i < channels; ++i) {
    const auto value = [&](const char* key) { return read_value(cell(json, key, i, channels)); };
    Channel channel{.name = read_name(json, i, channels), .mean = value("mean"), .std = value("std")};
    if (json.contains("mean_of_image_stds")) channel.mean_of_image_stds = value("mean_of_image_stds");
    if (channel.std < 0 && channel.std) throw std::invalid_argument("it has a negative std");
    normalization.channels.push_back(std::move(channel));
  }
  if (json.contains("images")) normalization.images = read_count(json.at("images").at("used"));
  if (json.contains("dataset")) normalization.fingerprint = read_fingerprint(json.at("dataset"));
  if (json.contains("options"))
    normalization.options = without_file_names(options_from_json(json.at("options"), OptionScope::document));
  const auto warns_of = [warnings = json.value("warnings", Json::array())](std::string_view kind) {
    return std::any_of(warnings.begin(), warnings.end(),
                       [&](const Json& one) { return one.value("kind", "") == kind; });
  };
  normalization.is_partial = normalization.options.shard || warns_of(partial_kind);
  normalization.mixes_splits = warns_of(splits_kind);
  if (json.contains("state")) read_physical_kinds(json.at("state"), normalization);
  normalization.has_monochrome1 = json.value("monochrome1", has_note(json, Note::monochrome1));
  normalization.omits_ignore_label = has_note(json, Note::ignore_label);
  if (is_record) {
    normalization.is_rescaled = json.value("rescaled", false);
    normalization.is_physical = json.value("physical", normalization.is_rescaled);
    normalization.weights_sha256 = json.at("weights").at("sha256");
    normalization.baked = json.value("baked", false);
  }
  return normalization;
}

}  // namespace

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
    caveats.emplace_back("the dataset's numbers are an estimate from a sample; scan without --sample for exact ones");
  if (mixes_splits) {
    caveats.push_back(
        fmt::format("the dataset's numbers count validation or test images too; {}",
                    options.group_by > 0 ? "choose the training split with --group" : "scan the training split alone"));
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
                                             "nodata value, scan again with --nodata",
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
  return {.channels = with_safe_names(document.channels),
          .scale = document.scale,
          .dtype = document.dtype,
          .images = document.used,
          .fingerprint = document.fingerprint,
          .options = without_file_names(document.options),
          .is_partial = document.is_partial(),
          .is_rescaled = is_rescaled(document),
          .document = document.state ? [document] { return document; } : std::function<Document()>(),
          .is_physical = document.state && std::ranges::any_of(KindGroup(document).members(), &Kind::physical),
          .mixes_splits = std::ranges::count(document.warnings, splits_kind, &Warning::kind) > 0,
          .has_monochrome1 = has_note(document, Note::monochrome1),
          .omits_ignore_label = has_note(document, Note::ignore_label)};
}

Normalization normalization_of_group(const Normalization& whole, std::string_view name) {
  if (!whole.document)
    throw Error(Failure::data, "a record has no groups; give the document of a scan with --group-by 1");
  Normalization group = normalization_of(group_document(whole.document(), name, "the document"));
  group.is_rescaled = whole.is_rescaled;
  group.is_physical = whole.is_physical;
  group.has_monochrome1 = whole.has_monochrome1;
  return group;
}

Normalization read_normalization(std::string_view text, std::string_view what) {
  const auto json = std::make_shared<const Json>(parse_document(text, what));
  Normalization normalization = read_as_document(*json, what, read);
  if (json->contains("state"))
    normalization.document = [json, what = std::string(what)] { return document_from_json(*json, what); };
  return normalization;
}

Normalization load_normalization(const std::string& path) {
  return read_normalization(load_document_text(path), document_label(path));
}

Document document_or_record(std::string_view text, std::string_view what) {
  const Json json = parse_document(text, what);
  const bool is_record = json.contains("schema") && json["schema"].is_string() &&
                         json["schema"].get<std::string>().starts_with(record_schema);
  if (!is_record) return document_from_json(json, what);
  const Normalization record = read_as_document(json, what, read);
  return {.channels = record.channels,
          .scale = record.scale,
          .dtype = record.dtype,
          .used = record.images.value_or(0),
          .options = record.options,
          .fingerprint = record.fingerprint.value_or(Fingerprint())};
}

Json record_of(const Normalization& normalization) {
  Json record{{"schema", fmt::format("{}/1", record_schema)},
              {"channels", column(normalization.channels, &Channel::name)},
              {"mean", column_of(normalization.channels, &Channel::mean)},
              {"std", column_of(normalization.channels, &Channel::std)},
              {"scale", json_number(normalization.scale)},
              {"dtype", name_of(normalization.dtype)},
              {"options", options_to_json(normalization.options, OptionScope::document)}};
  if (normalization.images) record["images"]["used"] = *normalization.images;
  if (normalization.fingerprint) record["dataset"]["fingerprint"] = normalization.fingerprint->text();
  record["weights"]["sha256"] = normalization.weights_sha256;
  if (normalization.is_rescaled) record["rescaled"] = true;
  if (normalization.is_physical && !normalization.is_rescaled) record["physical"] = true;
  if (normalization.has_monochrome1) record["monochrome1"] = true;
  if (normalization.baked) record["baked"] = true;
  return record;
}

}  // namespace pixstat
