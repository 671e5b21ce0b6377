#include "core/export/record.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>

#include "core/base/limits.hpp"
#include "core/base/text.hpp"
#include "core/document/json_fields.hpp"
#include "core/document/state.hpp"
#include "core/export/values.hpp"

namespace pixstat::inline exporting {
namespace {

constexpr std::string_view record_schema = "pixstat-release";
constexpr std::array<std::string_view, 3> memory_floats_names{"", "0 to 1", "other"};

bool has_mean(const Json& json) {
  return json.contains("mean") && !json["mean"].is_null();
}

bool has_record_schema(const Json& json) {
  return json.contains("schema") && json["schema"].is_string() &&
         json["schema"].get<std::string>().starts_with(record_schema);
}

std::string read_name(const Json& json, size_t index, size_t channels) {
  if (json.contains("channels")) {
    const Json& name = cell(json, "channels", index, channels);
    return safe_name(name.is_string() ? name.get<std::string>() : "", index);
  }
  return plain_channel_name(index, channels);
}

/// Looks only at the kinds, so that the rest of the state need not be readable.
void read_physical_kinds(const Json& state, Normalization& normalization) {
  for (const auto& [name, totals] : state.at("kinds").items()) {
    if (!totals.value("physical", false)) continue;
    normalization.is_physical = true;
    if (is_rescaled(read_kind(name).type, normalization.options)) normalization.is_rescaled = true;
  }
}

bool has_note(const Json& document, Note note) {
  return document.contains("/state/evidence/notes"_json_pointer / std::string(name_of(note)));
}

std::vector<Channel> read_channel_numbers(const Json& json) {
  const size_t count = json.at("mean").size();
  if (count == 0 || count > limits::bands) throw std::invalid_argument("it has an invalid number of channels");
  std::vector<Channel> channels;
  for (size_t i = 0; i < count; ++i) {
    const auto value = [&](const char* key) { return read_value(cell(json, key, i, count)); };
    const auto extra = [&](const char* key) { return json.contains(key) ? value(key) : std::nullopt; };
    channels.push_back({read_name(json, i, count), 0, value("mean"), value("std"), extra("min"), extra("max"),
                        extra("mean_of_image_stds")});
    if (channels.back().std.value_or(0) < 0) throw std::invalid_argument("it has a negative std");
  }
  return channels;
}

void read_record_keys(const Json& json, Normalization& record) {
  record.is_rescaled = json.value("rescaled", false);
  record.is_physical = json.value("physical", record.is_rescaled);
  record.weights_sha256 = json.at("weights").at("sha256");
  record.baked = json.value("baked", false);
  record.origin = json.value("origin", "");
  record.feed = json.value("feed", "");
  record.normalizes_itself = json.value("normalizes_itself", false);
  const auto* const floats = std::ranges::find(memory_floats_names, json.value("memory_floats", ""));
  record.memory_floats = floats == memory_floats_names.end()
                             ? MemoryFloats::other
                             : static_cast<MemoryFloats>(floats - memory_floats_names.begin());
}

Normalization read_numbers(const Json& json) {
  Normalization normalization{.scale = json.at("scale"), .input = json.value("name", "")};
  if (normalization.scale < 1e-100 || normalization.scale > 1e100)
    throw std::invalid_argument("it has an invalid scale");
  normalization.dtype =
      known(parse_sample_type(json.value("dtype", normalization.scale == 255 ? "uint8" : "float32")), "dtype");
  normalization.channels = read_channel_numbers(json);
  if (json.contains("images")) {
    const Json& images = json.at("images");
    normalization.images = read_count(images.is_object() ? images.at("used") : images);
  }
  if (json.contains("dataset")) normalization.fingerprint = read_fingerprint(json.at("dataset"));
  if (json.contains("options"))
    normalization.options = without_file_names(options_from_json(json.at("options"), OptionScope::document));
  const auto warns_of = [warnings = json.value("warnings", Json::array())](std::string_view kind) {
    return std::any_of(warnings.begin(), warnings.end(),
                       [&](const Json& one) { return one.value("kind", "") == kind; });
  };
  normalization.is_partial = normalization.options.shard || warns_of(partial_kind);
  const Json split = json.value("split", Json(normalization.options.split));  // A record has only the option.
  note_split(normalization, split.is_null() ? "" : split.get<std::string>(), warns_of(splits_kind));
  if (json.contains("state")) read_physical_kinds(json.at("state"), normalization);
  normalization.has_monochrome1 = json.value("monochrome1", has_note(json, Note::monochrome1));
  normalization.omits_ignore_label = has_note(json, Note::ignore_label);
  normalization.origin = dataset_origin;
  normalization.memory_floats =
      memory_floats_of(normalization, json.value("/dataset/sources"_json_pointer, std::vector<std::string>()));
  if (has_record_schema(json)) read_record_keys(json, normalization);
  return normalization;
}

/// An input has the keys in which it differs from the top level.
std::vector<Normalization> read_each_input(const Json& json) {
  const bool is_record = has_record_schema(json);
  check_schema(json, is_record ? record_schema : document_schema, 1);
  if (!json.contains("inputs") || (!is_record && has_mean(json))) return {read_numbers(json)};
  if (json.at("inputs").empty() || json.at("inputs").size() > limits::model_inputs)
    throw std::invalid_argument("it has an invalid number of inputs");
  Json shared = json;
  for (const char* const key : {"inputs", "state", "mean_of_image_stds"}) shared.erase(key);
  std::vector<Normalization> inputs;
  for (const Json& input : json.at("inputs")) {
    Json whole = shared;
    whole.update(input);
    inputs.push_back(read_numbers(whole));
  }
  return inputs;
}

Json keys_of_input(const Normalization& normalization) {
  Json keys{{"channels", column(normalization.channels, &Channel::name)},
            {"mean", column_of(normalization.channels, &Channel::mean)},
            {"std", column_of(normalization.channels, &Channel::std)},
            {"scale", json_number(normalization.scale)},
            {"dtype", name_of(normalization.dtype)},
            {"options", options_to_json(normalization.options, OptionScope::document)}};
  if (normalization.images) keys["images"]["used"] = *normalization.images;
  if (normalization.fingerprint) keys["dataset"]["fingerprint"] = normalization.fingerprint->text();
  if (!normalization.origin.empty()) keys["origin"] = normalization.origin;
  if (normalization.memory_floats != MemoryFloats::none)
    keys["memory_floats"] = memory_floats_names.at(static_cast<size_t>(normalization.memory_floats));
  if (normalization.is_rescaled) keys["rescaled"] = true;
  if (normalization.is_physical && !normalization.is_rescaled) keys["physical"] = true;
  if (normalization.has_monochrome1) keys["monochrome1"] = true;
  if (normalization.baked) keys["baked"] = true;
  if (!normalization.feed.empty())
    keys.update({{"normalizes_itself", normalization.normalizes_itself}, {"feed", normalization.feed}});
  return keys;
}

}  // namespace

StoredNumbers::StoredNumbers(std::string_view text, std::string_view what)
    : json_(std::make_shared<const Json>(parse_document(text, what))), what_(what) {}

bool StoredNumbers::is_record() const {
  return has_record_schema(*json_);
}

bool StoredNumbers::has_state() const {
  return !is_record() && json_->contains("state");
}

bool StoredNumbers::has_own_numbers() const {
  return has_mean(*json_);
}

std::vector<Normalization> StoredNumbers::inputs() const {
  return read_as_document(*json_, what_, read_each_input);
}

Normalization StoredNumbers::input(std::string_view name) const {
  std::vector<Normalization> all = inputs();
  if (all.size() == 1 && (name.empty() || all.front().input.empty())) {
    if (has_state()) all.front().document = [stored = *this] { return stored.document(); };
    return all.front();
  }
  std::vector<std::string> names;
  for (const Normalization& each : all) {
    if (!name.empty() && each.input == name) return each;
    if (!each.input.empty()) names.push_back(each.input);
  }
  if (!name.empty())
    throw Error(Failure::usage, printable(fmt::format("{}: {}", what_, no_such("input", name, names))));
  throw Error(Failure::usage, printable(fmt::format("{} has several inputs; choose one with the option input: {}",
                                                    what_, list_of(names))));
}

Document StoredNumbers::document() const {
  return document_from_json(*json_, what_);
}

std::vector<Normalization> read_inputs(std::string_view text, std::string_view what) {
  return StoredNumbers(text, what).inputs();
}

Normalization read_normalization(std::string_view text, std::string_view what) {
  return StoredNumbers(text, what).input("");
}

Normalization load_normalization(const std::string& path) {
  return read_normalization(load_document_text(path), document_label(path));
}

Document document_of(const Normalization& numbers) {
  return {.channels = numbers.channels,
          .scale = numbers.scale,
          .dtype = numbers.dtype,
          .used = numbers.images.value_or(0),
          .options = numbers.options,
          .fingerprint = numbers.fingerprint.value_or(Fingerprint())};
}

Json record_of(std::span<const Normalization> inputs) {
  Json record{{"schema", fmt::format("{}/1", record_schema)}};
  // A program that knows only one input must not take one of several for all.
  record.update(inputs.size() == 1 ? keys_of_input(inputs.front()) : Json{{"mean", nullptr}, {"std", nullptr}});
  for (const Normalization& input : inputs) {
    if (inputs.size() == 1 && input.input.empty()) break;
    record["inputs"].push_back(Json{{"name", input.input}});
    record["inputs"].back().update(keys_of_input(input));
  }
  record["weights"]["sha256"] = inputs.front().weights_sha256;
  return record;
}

Json record_of(const Normalization& normalization) {
  return record_of({&normalization, 1});
}

}  // namespace pixstat::inline exporting
