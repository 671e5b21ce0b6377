// torch/serialization.py and torch/_utils.py describe what is pickled.
#include "core/release/torch/checkpoint.hpp"

#include <bit>
#include <map>

#include "core/base/limits.hpp"
#include "core/export/bad_file.hpp"
#include "core/fs/stored_file.hpp"
#include "core/image/kind.hpp"

namespace pixstat::inline release {
namespace {

/// The first pickle of the old format holds only this integer.
constexpr std::string_view legacy_magic = "\x8a\x0a\x6c\xfc\x9c\x46\xf9\x20\x6a\xa8\x50\x19";

constexpr size_t max_name_bytes = 1024;

struct StorageType {
  std::string_view element;
  uint64_t bytes;
};

/// For "torch.FloatStorage" or "torch.cuda.FloatStorage". Other types' elements cannot be read.
StorageType storage_type(std::string_view name) {
  static const std::map<std::string_view, StorageType> types{
      {"DoubleStorage", {"float64", 8}}, {"FloatStorage", {"float32", 4}},     {"HalfStorage", {"float16", 2}},
      {"LongStorage", {"int64", 8}},     {"BFloat16Storage", {"bfloat16", 2}}, {"IntStorage", {"int32", 4}},
      {"ShortStorage", {"int16", 2}},    {"ByteStorage", {"uint8", 1}},        {"CharStorage", {"int8", 1}},
      {"QInt32Storage", {"", 4}},        {"ComplexFloatStorage", {"", 8}},     {"ComplexDoubleStorage", {"", 16}}};
  const auto found = types.find(name.substr(name.rfind('.') + 1));
  return found == types.end() ? StorageType{"", 1} : found->second;
}

Buffer latin1_bytes(Bytes utf8) {
  Buffer bytes;
  for (size_t at = 0; at < utf8.size(); ++at) {
    uint8_t byte = utf8[at];
    if (byte >= 0x80 && ++at < utf8.size()) byte = static_cast<uint8_t>(byte << 6 | (utf8[at] & 0x3F));
    bytes.append({&byte, 1});
  }
  return bytes;
}

}  // namespace

bool is_legacy_checkpoint(Bytes head) {
  return has_at(head, 0, "\x80") && as_text(head).substr(0, 32).find(legacy_magic) != std::string_view::npos;
}

struct Checkpoint::Visit {
  Id id;
  /// Empty, or with a last dot.
  std::string prefix;
  /// The value's entries are a module's own.
  bool is_in_module = false;
  /// The value lies in an object that is no module, such as a transform or a namespace of arguments.
  bool is_aside = false;
  size_t depth = 0;
};

struct Checkpoint::Walk {
  NamedTensors& tensors;
  /// A dict may lie under several names, of which only one tells what it is.
  static constexpr uint8_t max_visits = 3;
  std::vector<uint8_t> visits;
  size_t steps = 0;

  /// Values may be shared, so a small pickle can describe a great many.
  void spend(size_t count) {
    constexpr size_t max_steps = 5 * PickleValues::max_values;
    if ((steps += count) > max_steps) throw oversized_pickle(max_steps, "entries");
  }
};

Checkpoint::Checkpoint(TorchArchive& archive, const std::string& name)
    : pickle_(archive.open(name + ".pkl")),
      top_(read_pickle(*range_stream(pickle_), values_)),
      open_storage_([&archive, name](const std::string& key) { return archive.open(name + '/' + key); }) {
  if (name == traced_inputs_name) return;  // PyTorch leaves out their values.
  for (const Storage& storage : storages()) archive.require(name + '/' + storage.key, storage.bytes);
}

Checkpoint::Checkpoint(const SharedBytes& file) : pickle_(file) {
  const std::unique_ptr<Stream> stream = range_stream(file);
  const bool is_legacy = is_legacy_checkpoint(stream->peek(32));
  // The magic number, a version and the system's sizes come first.
  for (int pickles = is_legacy ? 4 : 1; pickles > 0; --pickles) top_ = read_pickle(*stream, values_);
  open_storage_ = [](const std::string& /*key*/) -> SharedBytes { throw BadFile("is damaged: a tensor has no data"); };
  if (is_legacy) find_legacy_storages(*stream);
}

/// A list of their keys follows, and then each one's number of elements and its bytes.
void Checkpoint::find_legacy_storages(Stream& stream) {
  std::map<std::string, uint64_t> sizes;
  for (const Storage& storage : storages()) sizes[storage.key] = storage.bytes;
  std::map<std::string, SharedBytes> ranges;
  const Id keys = read_pickle(stream, values_);
  uint64_t at = stream.position();
  for (const Id id : values_[keys].items) {
    const std::string& key = values_[id].text;
    at += sizeof(uint64_t);
    if (at > pickle_->size() || sizes[key] > pickle_->size() - at) throw BadFile("is truncated inside its tensors");
    ranges[key] = std::make_shared<RangeSource>(pickle_, at, sizes[key]);
    at += sizes[key];
  }
  open_storage_ = [ranges = std::move(ranges), missing = open_storage_](const std::string& key) {
    return ranges.contains(key) ? ranges.at(key) : missing(key);
  };
}

std::optional<Checkpoint::Storage> Checkpoint::storage_of(Id id) const {
  if (values_[id].type != Type::reference) return std::nullopt;
  const std::vector<Id>& parts = arguments_of(id);  // "storage", its type, its key, its device and its elements.
  if (parts.size() < 5 || values_[parts[0]].text != "storage") return std::nullopt;
  const StorageType type = storage_type(values_[parts[1]].text);
  const uint64_t elements = std::min(static_cast<uint64_t>(values_[parts[4]].number), UINT64_MAX / type.bytes);
  return Storage{values_[parts[2]].text, std::string(type.element), elements * type.bytes};
}

std::vector<Checkpoint::Storage> Checkpoint::storages() const {
  std::vector<Storage> all;
  for (Id id = 0; id < values_.size(); ++id) {
    if (auto storage = storage_of(id)) all.push_back(std::move(*storage));
  }
  return all;
}

std::string_view Checkpoint::class_of(Id id) const {
  return values_[id].type == Type::object ? std::string_view(values_[id].text) : std::string_view();
}

/// Parameters, TorchScript's lists and OmegaConf's nodes wrap their values.
Checkpoint::Id Checkpoint::unwrapped(Id id) const {
  for (int wrappers = 0; wrappers < 4; ++wrappers) {
    const std::string_view maker = class_of(id);
    if (maker.starts_with("torch._utils._rebuild_parameter") || maker.starts_with("torch.jit._pickle.")) {
      if (!arguments_of(id).empty()) id = arguments_of(id).front();
    } else if (maker.starts_with("omegaconf.")) {
      const std::vector<Id>& state = values_[values_[id].items[1]].items;
      for (size_t at = 0; at + 1 < std::min<size_t>(state.size(), 32); at += 2) {
        if (values_[state[at]].text == "_val" || values_[state[at]].text == "_content") id = state[at + 1];
      }
    }
  }
  return id;
}

Checkpoint::Entries Checkpoint::entries_of(Id id) const {
  Entries entries;
  const auto add_pairs = [&](std::span<const Id> items) {
    for (size_t at = 0; at + 1 < items.size(); at += 2) {
      const PickleValues::Value& key = values_[items[at]];
      entries.emplace_back(key.type == Type::integer ? std::to_string(key.number) : key.text, items[at + 1]);
    }
  };
  const PickleValues::Value& value = values_[unwrapped(id)];
  if (value.type == Type::dict) add_pairs(value.items);
  if (value.type == Type::list || value.type == Type::tuple) {
    for (const Id item : value.items) entries.emplace_back(std::to_string(entries.size()), item);
  }
  if (value.type != Type::object) return entries;
  // Python 2 gave an OrderedDict its entries as a list of pairs.
  if (const auto& arguments = values_[value.items[0]].items;
      value.text == "collections.OrderedDict" && !arguments.empty()) {
    for (const Id pair : values_[arguments.front()].items) {
      if (values_[pair].items.size() == 2) add_pairs(values_[pair].items);
    }
  }
  add_pairs(std::span(value.items).subspan(2));
  if (const PickleValues::Value& state = values_[value.items[1]]; state.type == Type::dict) add_pairs(state.items);
  return entries;
}

std::vector<uint64_t> Checkpoint::sizes_of(Id id) const {
  constexpr size_t max_axes = 64;
  if (values_[id].items.size() > max_axes) throw BadFile("is damaged: a tensor has more than 64 axes");
  std::vector<uint64_t> sizes;
  for (const Id size : values_[id].items) sizes.push_back(static_cast<uint64_t>(values_[size].number));
  return sizes;
}

LazyTensor Checkpoint::rebuilt_tensor(const std::vector<Id>& arguments) const {
  const std::optional<Storage> storage = arguments.size() < 4 ? std::nullopt : storage_of(arguments[0]);
  if (!storage) return {arguments.size() < 4 ? std::vector<uint64_t>{0} : sizes_of(arguments[2])};
  return lazy_tensor({storage->type, sizes_of(arguments[2]), sizes_of(arguments[3]),
                      static_cast<uint64_t>(values_[arguments[1]].number)},
                     [this, key = storage->key] { return open_storage_(key); });
}

LazyTensor Checkpoint::numpy_tensor(Id id) const {
  const std::vector<Id>& parts = values_[id].items;
  if (parts.size() < 3 || values_[parts[2]].type != Type::bytes) return {{0}};  // An array of objects.
  const PickledArray array = values_.array_at(id, "");
  const std::optional<StoredType> stored = array.header.stored_type();
  const std::string_view type = !stored || stored->big_endian ? "" : stored->is_wide ? "int64" : name_of(stored->type);
  return lazy_tensor({std::string(type), array.header.shape}, [this, place = array.samples] {
    const std::string bytes =
        read_part(*pickle_, place.offset, std::min(place.size, 2 * limits::bands * sizeof(double)));
    return std::make_shared<MemorySource>(place.is_latin1 ? latin1_bytes(as_bytes(bytes)) : Buffer(as_bytes(bytes)));
  });
}

std::optional<LazyTensor> Checkpoint::tensor_of(Id id, int depth) const {
  id = unwrapped(id);
  const PickleValues::Value& value = values_[id];
  if (value.type == Type::integer) return lazy_tensor({static_cast<double>(value.number)}, {});
  if (value.type == Type::real) return lazy_tensor({std::bit_cast<double>(value.number)}, {});
  if (value.type == Type::array || value.type == Type::scalar) return numpy_tensor(id);
  if (class_of(id).starts_with("torch._utils._rebuild_tensor") || class_of(id) == "torch._utils._rebuild_qtensor")
    return rebuilt_tensor(arguments_of(id));
  // A subclass of Tensor: the function, the class, and that function's arguments.
  if (class_of(id).starts_with("torch._tensor._rebuild_from_type") && arguments_of(id).size() > 2)
    return rebuilt_tensor(values_[arguments_of(id)[2]].items);

  return value.type == Type::list || value.type == Type::tuple ? listed_tensor(value, depth) : std::nullopt;
}

std::optional<LazyTensor> Checkpoint::listed_tensor(const PickleValues::Value& value, int depth) const {
  // Only the outermost list may be long, as in [[[0.5]], [[0.4]]].
  const size_t most = depth == 0 ? limits::bands : 1;
  if (value.items.empty() || value.items.size() > most || depth > 3) return std::nullopt;
  Numbers plain;
  for (const Id item : value.items) {
    const PickleValues::Value& number = values_[item];
    if (number.type == Type::integer) plain.push_back(static_cast<double>(number.number));
    if (number.type == Type::real) plain.push_back(std::bit_cast<double>(number.number));
  }
  if (plain.size() == value.items.size()) return lazy_tensor(std::move(plain), {value.items.size()});
  // Any other item is read by itself.
  constexpr size_t max_separate_items = 32;
  if (value.items.size() > max_separate_items) return std::nullopt;
  std::vector<LazyTensor> items;
  for (const Id item : value.items) {
    auto inner = tensor_of(item, depth + 1);
    if (!inner || inner->count() != 1) return std::nullopt;
    items.push_back(std::move(*inner));
  }
  return LazyTensor{{items.size()}, [items] {
                      Numbers numbers;
                      for (const LazyTensor& item : items) std::ranges::copy(item.read(), std::back_inserter(numbers));
                      return numbers.size() == items.size() ? numbers : Numbers();
                    }};
}

void Checkpoint::visit(const Visit& place, Walk& walk) const {
  if (walk.visits[place.id] == Walk::max_visits || place.depth > values_.max_depth() ||
      place.prefix.size() > max_name_bytes)
    return;
  ++walk.visits[place.id];
  const Entries entries = entries_of(place.id);
  walk.spend(entries.size());
  const auto has_key = [&](auto matches) {
    return std::ranges::any_of(entries, [&](const auto& entry) { return matches(entry.first); });
  };
  const bool is_object = !class_of(place.id).empty() && !class_of(place.id).starts_with("collections.");
  const bool is_module = is_object && has_key([](const std::string& key) { return key == "training"; });
  const bool is_state_dict = has_key([](const std::string& key) {
    return key == "weight" || key.ends_with(".weight") || key.ends_with("pixel_scale") || key.ends_with("running_mean");
  });
  const bool is_aside = place.is_aside || (is_object && !is_module && !is_state_dict);
  const bool is_in_model = !is_aside && (place.is_in_module || is_module || is_state_dict);
  for (const auto& [key, id] : entries) {
    walk.spend(std::min(values_[unwrapped(id)].items.size(), limits::bands));
    if (const std::optional<LazyTensor> tensor = tensor_of(id)) {
      walk.tensors.add(place.prefix + key, *tensor, is_in_model);
    } else if (key != "_metadata") {
      const bool is_own = is_module && (key == "_modules" || key == "_buffers" || key == "_parameters");
      visit({id, is_own ? place.prefix : place.prefix + key + '.', is_own, is_aside, place.depth + 1}, walk);
    }
  }
}

void Checkpoint::list_into(NamedTensors& tensors) const {
  Walk walk{tensors, std::vector<uint8_t>(values_.size())};
  visit({top_}, walk);
}

}  // namespace pixstat::inline release
