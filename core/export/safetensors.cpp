#include "core/export/safetensors.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <set>

#include "core/base/limits.hpp"
#include "core/document/json_fields.hpp"
#include "core/export/bad_file.hpp"

namespace pixstat::inline exporting {
namespace {

constexpr size_t length_bytes = 8;
/// The format's own limit.
constexpr uint64_t max_header_bytes = 100'000'000;
constexpr const char* metadata_key = "__metadata__";

using Extent = std::pair<uint64_t, uint64_t>;

/// Types are named by their bits, as in F32, BF16 and F8_E4M3.
std::optional<uint64_t> bits_of(std::string_view dtype) {
  if (dtype == "BOOL") return 8;
  dtype = split(dtype, '_').front();
  return parse_number<uint64_t>(dtype.substr(std::min(dtype.find_first_of("123456789"), dtype.size())));
}

Extent extent_of(const std::string& name, const Json& tensor) {
  const Extent extent(read_count(cell(tensor, "data_offsets", 0, 2)), read_count(cell(tensor, "data_offsets", 1, 2)));
  Real bits = known(bits_of(tensor.at("dtype").get<std::string>()), "dtype");
  for (const Json& size : tensor.at("shape")) bits *= read_count(size);
  if (extent.second < extent.first || bits != static_cast<Real>(extent.second - extent.first) * 8) {
    throw std::invalid_argument(fmt::format("the size of {} does not match its shape", name.substr(0, 100)));
  }
  return extent;
}

void check_cover(std::vector<Extent> extents, uint64_t data_bytes) {
  std::sort(extents.begin(), extents.end());
  uint64_t end = 0;
  for (const Extent& extent : extents) {
    if (std::exchange(end, extent.second) != extent.first)
      throw BadFile("is damaged: its tensors overlap or leave a gap");
  }
  if (end > data_bytes)
    throw BadFile(fmt::format("is truncated: {} of its tensors are missing", count_of(end - data_bytes, "byte")));
  if (end < data_bytes)
    throw BadFile(fmt::format("is damaged: {} follow its last tensor", count_of(data_bytes - end, "byte")));
}

/// Passes on each top-level entry as it is parsed, and keeps none: a header may list a million tensors.
void for_each_entry(Bytes text, const std::function<void(const std::string&, const Json&)>& use) {
  std::set<std::string> names;
  std::string name;
  JsonGuard guard("its header", Failure::data, {.depth = 4, .keys = limits::config_keys});
  const Json rest =
      Json::parse(text.begin(), text.end(), [&](int depth, Json::parse_event_t event, const Json& parsed) {
        guard.check(depth, event == Json::parse_event_t::key && depth > 1, event == Json::parse_event_t::object_start);
        if (depth != 1 || event == Json::parse_event_t::object_start || event == Json::parse_event_t::array_start)
          return true;
        if (event != Json::parse_event_t::key) {
          use(name, parsed);
          return false;
        }
        name = parsed;
        if (!names.insert(name).second)
          throw std::invalid_argument(fmt::format("it lists {} twice", name.substr(0, 100)));
        return true;
      });
}

}  // namespace

bool SafetensorsHeader::matches(Bytes head) {
  return has_at(head, length_bytes, "{") && load_little_endian<uint64_t>(head.data()) <= max_header_bytes;
}

SafetensorsHeader::SafetensorsHeader(const File& file, const std::function<void(const Tensor&)>& on_tensor) {
  const std::string head = read_part(file, 0, length_bytes + 1);
  if (!matches(as_bytes(head))) {
    throw BadFile("is not a safetensors file: it does not begin with the length of a JSON header, of at most 100 MB");
  }
  data_at_ = length_bytes + load_little_endian<uint64_t>(as_bytes(head).data());
  const uint64_t size = file.status().size;
  if (data_at_ > size) throw BadFile("is truncated inside its header");
  const std::string text = read_part(file, length_bytes, data_at_ - length_bytes);

  std::vector<Extent> extents;
  try {
    for_each_entry(as_bytes(text), [&](const std::string& name, const Json& entry) {
      if (name != metadata_key) {
        const auto [begin, end] = extents.emplace_back(extent_of(name, entry));
        on_tensor({name, entry.at("dtype"), entry.at("shape"), data_at_ + begin, end - begin});
        tensors_ += fmt::format(",{}:{}", Json(name).dump(), entry.dump());
      } else if (!entry.is_null()) {
        metadata_ = entry;
      }
    });
  } catch (const std::exception& error) {
    throw BadFile("has a damaged header: " + reason_of(error));
  }
  check_cover(std::move(extents), size - data_at_);
}

std::string SafetensorsHeader::with(const std::string& key, const std::string& value) const {
  auto metadata = metadata_;
  // transformers 4 loads a file without metadata, but not one whose metadata lacks this.
  if (metadata.empty()) metadata["format"] = "pt";
  metadata[key] = value;
  std::string start =
      safetensors_start(fmt::format(R"({{"{}":{}{}}})", metadata_key, nlohmann::json(metadata).dump(), tensors_));
  if (start.size() - length_bytes > max_header_bytes) throw BadFile("has no room left in its header");
  return start;
}

std::string safetensors_start(std::string json) {
  json.append(-json.size() % 8, ' ');
  const uint64_t length = json.size();
  return json.insert(0, reinterpret_cast<const char*>(&length), length_bytes);
}

}  // namespace pixstat::inline exporting
