#include "core/formats/tables/tf_example.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <map>

#include "core/base/advice.hpp"
#include "core/base/path.hpp"
#include "core/base/text.hpp"
#include "core/base/unit_facts.hpp"
#include "core/base/wire.hpp"
#include "core/conventions/columns.hpp"
#include "core/formats/arrays/array_unit.hpp"
#include "core/formats/image_file.hpp"
#include "core/formats/registry.hpp"

namespace pixstat::inline formats {
namespace {

struct Feature {
  std::vector<Bytes> byte_strings;
  /// The first of a list of integers.
  std::optional<uint64_t> number;
  /// The first of a list of floats.
  std::optional<float> real;
};

using Features = std::map<std::string_view, Feature>;

/// Calls `use` with the contents of each string or message that has this field number.
template <class Use>
void for_each_field(Bytes message, uint32_t number, Use use) {
  for (std::string_view rest = as_text(message); !rest.empty();) {
    if (const WireField field = take_field(rest); field.number == number && field.contents)
      use(as_bytes(*field.contents));
  }
}

std::optional<uint64_t> first_number(Bytes list) {
  for (std::string_view rest = as_text(list); !rest.empty();) {
    const WireField field = take_field(rest);
    std::string_view packed = field.contents.value_or("");
    if (field.number == 1) return packed.empty() ? field.integer : take_varint(packed);
  }
  return std::nullopt;
}

// Example {1: Features {1: repeated {1: key, 2: Feature {1: Bytes | 2: Floats | 3: Integers {1: repeated value}}}}}
Features parse_features(Bytes example) {
  Features features;
  const auto read_entry = [&](Bytes entry) {
    std::string_view key;
    for_each_field(entry, 1, [&](Bytes text) { key = as_text(text); });
    Feature& feature = features[key];
    const auto add_string = [&](Bytes bytes) { feature.byte_strings.push_back(bytes); };
    const auto add_floats = [&](Bytes floats) {
      if (floats.size() >= sizeof(float))
        feature.real = std::bit_cast<float>(load_little_endian<uint32_t>(floats.data()));
    };
    for_each_field(entry, 2, [&](Bytes value) {
      for_each_field(value, 1, [&](Bytes list) { for_each_field(list, 1, add_string); });
      for_each_field(value, 2, [&](Bytes list) { for_each_field(list, 1, add_floats); });
      for_each_field(value, 3, [&](Bytes list) { feature.number = first_number(list); });
    });
  };
  for_each_field(example, 1, [&](Bytes entries) { for_each_field(entries, 1, read_entry); });
  return features;
}

std::optional<uint64_t> number_in(const Features& features, std::initializer_list<std::string_view> keys) {
  for (const std::string_view key : keys) {
    if (const auto found = features.find(key); found != features.end()) return found->second.number;
  }
  return std::nullopt;
}

/// Bare bytes are an image only where the record states a height, a width and a depth that fit them exactly.
std::optional<ImageInfo> as_bare_pixels(Bytes bytes, const Features& features) {
  const auto height = number_in(features, {"height", "image/height"});
  const auto width = number_in(features, {"width", "image/width"});
  const auto depth = number_in(features, {"depth", "channels", "image/channels"});
  if (!height || !width || !depth || bytes.empty() || std::max({*height, *width, *depth}) > bytes.size() ||
      Uint128{*height} * *width * *depth != bytes.size()) {
    return std::nullopt;
  }
  return ImageInfo{.width = *width, .height = *height, .model = array_color_model(*depth), .samples = *depth};
}

/// The keys that may hold the image: the one that was asked for or is customary, or else all whose content is one.
std::vector<std::string> image_keys(const Features& features, const ReadOptions& options) {
  const auto has_bytes = [&](std::string_view key) {
    return features.contains(key) && !features.at(key).byte_strings.empty();
  };
  if (!options.keys.empty())
    return std::ranges::all_of(options.keys, has_bytes) ? options.keys : std::vector<std::string>();
  // These count whatever they hold, but for a file's name: where an image is damaged, its mask must not take its place.
  for (const std::string_view key : example_image_keys) {
    if (!has_bytes(key)) continue;
    const Bytes first = features.at(key).byte_strings.front();
    if (first.size() > sniff_bytes || !is_image_name(as_text(first))) return {std::string(key)};
  }
  std::vector<std::string> keys;
  for (const auto& [key, feature] : features) {
    if (!has_bytes(key)) continue;
    const Bytes first = feature.byte_strings.front();
    if (is_decodable(first) || as_bare_pixels(first, features)) keys.emplace_back(key);
  }
  return keys;
}

Entry no_single_image(const Features& features, const std::vector<std::string>& keys, const std::string& name,
                      const ReadOptions& options) {
  if (!keys.empty()) {
    AmbiguousInput question{"has several features with images"};
    for (const std::string& key : keys) add_advice(question.answers, {Advice{{{"key", key}}}});
    return {"", std::move(question)};
  }
  std::vector<std::string> all;
  for (const auto& [key, feature] : features) all.emplace_back(key.substr(0, 80));
  const std::string wanted = options.keys.empty() ? "an image" : fmt::format("bytes under '{}'", list_of(options.keys));
  return {name, Failed{ProblemKind::not_an_image,
                       fmt::format("the record has no feature with {}; it has {}", wanted, list_of(all, 20))}};
}

}  // namespace

std::map<std::string, std::string> cells_in_example(Bytes example) try {
  std::map<std::string, std::string> cells;
  for (const auto& [key, feature] : parse_features(example)) {
    const Bytes text = feature.byte_strings.empty() ? Bytes() : feature.byte_strings.front();
    if (text.size() > sniff_bytes || is_decodable(text)) continue;
    std::string& cell = cells[std::string(key)] = as_text(text);
    if (feature.number) cell = std::to_string(static_cast<int64_t>(*feature.number));
    if (feature.real) cell = fmt::format("{}", *feature.real);
  }
  return cells;
} catch (const BadWire&) {
  return {};
}

std::vector<Entry> images_in_example(Bytes example, uint64_t index, const ReadOptions& options) {
  const std::string name = std::to_string(index);
  std::vector<Entry> members;
  Features features;
  try {
    features = parse_features(example);
  } catch (const BadWire&) {
    members.push_back({name, Failed{ProblemKind::not_an_image, "the record is not a tf.Example"}});
    return members;
  }
  const std::vector<std::string> keys = image_keys(features, options);
  if (keys.empty() || (keys.size() > 1 && options.keys.empty())) {
    members.push_back(no_single_image(features, keys, name, options));
    return members;
  }
  for (const std::string& key : keys) {
    const std::vector<Bytes>& images = features.at(key).byte_strings;
    for (size_t i = 0; i < images.size(); ++i) {
      Entry& member = members.emplace_back(Entry{join_path(name, images.size() == 1 ? "" : std::to_string(i))});
      if (keys.size() > 1)
        std::tie(member.name, member.facts) = std::pair(join_path(key, member.name), in_column(nullptr, key));
      if (const auto info = is_decodable(images[i]) ? std::nullopt : as_bare_pixels(images[i], features)) {
        member.content = array_unit(*info, Buffer(images[i]));
      } else {
        member.content = image_unit(std::make_shared<MemorySource>(Buffer(images[i])), "");
      }
    }
  }
  return members;
}

}  // namespace pixstat::inline formats
