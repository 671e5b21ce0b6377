#include "core/layout/description.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>
#include <re2/re2.h>

#include "core/base/path.hpp"
#include "core/base/python_json.hpp"
#include "core/base/text.hpp"
#include "core/fs/byte_source.hpp"

namespace pixstat::inline layout {
namespace {

/// Many other tools write a file of this name, and not always as JSON. Their faults must not end a scan. But of a file
/// that is empty or cut short, nobody can tell whose it is.
bool may_be_description(std::string text) {
  std::erase(text, '\0');  // So that UTF-16 is recognised, and refused by name.
  static const RE2 keys(R"((channel_names|modality)\W{0,3}\s*:\s*\{|\b(numTraining|file_ending)\b)", RE2::Latin1);
  return RE2::PartialMatch(text, keys) || !(trimmed(text).ends_with('}') || trimmed(text).ends_with(']'));
}

/// Like nnU-Net, it orders the channels by the numbers in their keys.
std::vector<std::string> channel_names_in(const Json& names) {
  std::map<int64_t, std::string> numbered;
  for (const auto& [key, name] : names.items()) {
    const std::optional<int64_t> number = parse_number<int64_t>(trimmed(key));
    if (!number || !name.is_string() || !numbered.emplace(*number, name).second)
      throw std::invalid_argument(fmt::format(R"(its channel "{}" is not of the form "0": "CT")", key));
  }
  std::vector<std::string> ordered;
  ordered.reserve(numbered.size());
  for (auto& [number, name] : numbered) ordered.push_back(std::move(name));
  return ordered;
}

std::optional<int64_t> ignore_label_in(const Json& json) {
  const auto labels = json.find("labels");
  if (labels == json.end() || !labels->contains("ignore") || labels->at("ignore").is_null()) return std::nullopt;
  const Json& label = labels->at("ignore");
  if (label.is_number()) return label;
  const auto number = label.is_string() ? parse_number<int64_t>(trimmed(label.get<std::string>())) : std::nullopt;
  if (!number) throw std::invalid_argument(R"(its label "ignore" is not a whole number)");
  return number;
}

std::optional<int64_t> class_number_in(const Json& label) {
  if (label.is_string()) return parse_number<int32_t>(trimmed(label.get_ref<const std::string&>()));
  if (label.is_array() && label.size() == 1) return class_number_in(label[0]);
  return label.is_number_integer() ? parse_number<int32_t>(label.dump()) : std::nullopt;
}

/// nnU-Net writes "liver": 1, and the Decathlon "1": "liver". A region of several values is no class.
Legend legend_in(const Json& json) {
  Legend legend;
  if (const auto ignored = ignore_label_in(json)) legend.ignored = {*ignored};
  const auto labels = json.find("labels");
  if (labels == json.end() || !labels->is_object()) return legend;
  for (const auto& [key, label] : labels->items()) {
    if (const auto number = class_number_in(key); number && label.is_string()) {
      legend.names.emplace(ClassValue{*number}, label.get<std::string>());
    } else if (const auto value = class_number_in(label)) {
      legend.names.emplace(ClassValue{*value}, key);
    }
  }
  return legend;
}

}  // namespace

std::optional<Description> Description::read(const ByteSource& file, std::string_view label) try {
  if (file.size() > limits::description_bytes) return std::nullopt;
  Buffer bytes(file.size());
  const std::string_view text = as_text(bytes.bytes().first(file.read_at(0, bytes.writable())));
  if (!may_be_description(std::string(text))) return std::nullopt;

  const Json json = parse_config(text, std::string(label));
  const auto names = json.find(json.contains("channel_names") ? "channel_names" : "modality");
  if (names == json.end() || !names->is_structured()) return std::nullopt;
  return Description{channel_names_in(*names), legend_in(json)};
} catch (const std::invalid_argument& fault) {
  throw Error(Failure::data, printable(fmt::format("cannot use {}: {}", label, fault.what())));
}

}  // namespace pixstat::inline layout
