#include "core/formats/arrays/pickle_values.hpp"

#include <fmt/format.h>

#include <map>
#include <set>

#include "core/base/text.hpp"

namespace pixstat::inline formats {
namespace {

constexpr size_t max_pickled_arrays = 1000;
/// NumPy's own limit.
constexpr size_t max_pickled_axes = 64;

enum class Global { reconstruct, frombuffer, scalar, ndarray, dtype, encode, empty_bytes, other };

std::optional<Global> known_global(std::string name) {
  static const std::map<std::string_view, Global> known{{"numpy.core.multiarray._reconstruct", Global::reconstruct},
                                                        {"numpy.core.multiarray.scalar", Global::scalar},
                                                        {"numpy.core.numeric._frombuffer", Global::frombuffer},
                                                        {"numpy.ndarray", Global::ndarray},
                                                        {"numpy.dtype", Global::dtype},
                                                        {"_codecs.encode", Global::encode},
                                                        {"__builtin__.bytes", Global::empty_bytes}};
  if (name.starts_with("numpy._core.")) name.erase(name.find('_'), 1);  // NumPy 2's.
  const auto found = known.find(name);
  return found != known.end() ? std::optional(found->second) : std::nullopt;
}

}  // namespace

BadImage refused_pickle(std::string_view construct) {
  return {ProblemKind::unsupported,
          fmt::format("the pickle uses {}, and pixstat reads only plain data and NumPy arrays; save the images with "
                      "numpy.save",
                      printable(construct))};
}

BadImage oversized_pickle(size_t limit, std::string_view things) {
  return {ProblemKind::too_large, fmt::format("the pickle has more than {} {}", with_commas(limit), things)};
}

BrokenContainer damaged_pickle() {
  return BrokenContainer{"is a damaged pickle"};
}

PickleValues::Id PickleValues::add(Value value) {
  if (values_.size() == max_values) throw oversized_pickle(max_values, "values");
  values_.push_back(std::move(value));
  return static_cast<Id>(values_.size() - 1);
}

const PickleValues::Value& PickleValues::as(Id id, Type type) const {
  if (values_[id].type != type) throw damaged_pickle();
  return values_[id];
}

PickleValues::Id PickleValues::tuple(std::span<const Id> items) {
  const Id id = add({Type::tuple});
  extend(id, Type::tuple, items);
  return id;
}

void PickleValues::extend(Id id, Type type, std::span<const Id> items) {
  Value& value = values_[id];
  const bool is_object = value.type == Type::object;
  if ((value.type != type && !is_object) || (type == Type::dict && items.size() % 2 != 0)) throw damaged_pickle();
  for (const Id item : items) value.depth = std::max(value.depth, values_[item].depth + 1);
  if (value.depth > max_depth()) throw oversized_pickle(max_depth(), "levels");
  if (type != Type::list || (describes_objects_ && !is_object))
    value.items.insert(value.items.end(), items.begin(), items.end());
}

PickleValues::Id PickleValues::global(std::string_view module, std::string_view name) {
  std::string full_name = fmt::format("{}.{}", module, name);
  const std::optional<Global> known = known_global(full_name);
  if (!known && !describes_objects_) throw refused_pickle(full_name);
  return add({.type = Type::global,
              .number = static_cast<int64_t>(known.value_or(Global::other)),
              .text = std::move(full_name)});
}

PickleValues::Id PickleValues::object(Id maker, Id arguments) {
  const Id no_state = add({});
  // The old format of torch.save gives a module's class as a persistent ID.
  const std::string name = values_[maker].type == Type::global ? values_[maker].text : "?";
  return add({.type = Type::object, .text = name, .items = {arguments, no_state}});
}

PickleValues::Id PickleValues::reduce(Id function, Id arguments) {
  // TorchScript gives an enum its bare value.
  const bool is_plain_call = values_[function].type == Type::global && values_[arguments].type == Type::tuple;
  if (describes_objects_ && !is_plain_call) return object(function, arguments);
  const Value& called = as(function, Type::global);
  const std::vector<Id>& given = as(arguments, Type::tuple).items;
  const auto is_call = [&](Global global, size_t count) {
    return static_cast<Global>(called.number) == global && given.size() == count;
  };
  if (is_call(Global::reconstruct, 3) && values_[given[0]].text == "numpy.ndarray") return add({Type::array});
  if (is_call(Global::dtype, 3)) return add({.type = Type::dtype, .text = '|' + values_[given[0]].text});
  if (is_call(Global::scalar, 2))
    return add(describes_objects_ ? Value{.type = Type::scalar, .items = {tuple({}), given[0], given[1]}} : Value());
  if (is_call(Global::empty_bytes, 0)) return add({Type::bytes});
  if (is_call(Global::encode, 2) && values_[given[1]].text == "latin1") {
    Value encoded = as(given[0], Type::text);
    encoded.type = Type::bytes;
    encoded.bytes.is_latin1 = true;
    return add(std::move(encoded));
  }
  if (!is_call(Global::frombuffer, 4) && !is_call(Global::frombuffer, 5)) {
    if (describes_objects_) return object(function, arguments);
    throw refused_pickle(called.text + " in an unknown way");
  }
  const Id id = add({Type::array});
  set_array(values_[id], given[2], given[1], given[0], values_[given[3]].text == "F");
  if (given.size() == 5 && values_[given[3]].text == "K") values_[id].items.push_back(given[4]);
  arrays_.push_back(id);
  return id;
}

void PickleValues::build(Id id, Id state) {
  Value& value = values_[id];
  if (value.type == Type::object) value.items[1] = state;
  if (value.type != Type::dtype && value.type != Type::array) {
    if (describes_objects_) return;
    throw refused_pickle("the state of an object");
  }
  const std::vector<Id>& parts = as(state, Type::tuple).items;  // The first is a version.
  if (parts.size() < 5 || !value.items.empty()) throw damaged_pickle();
  if (value.type == Type::dtype) {
    if (values_[parts[1]].text == ">") value.text[0] = '>';
    return;
  }
  set_array(value, parts[1], parts[2], parts[4], as(parts[3], Type::integer).number != 0);
  arrays_.push_back(id);
}

void PickleValues::set_array(Value& array, Id shape, Id dtype, Id samples, bool fortran_order) {
  if (as(shape, Type::tuple).items.size() > max_pickled_axes) throw damaged_pickle();
  array.items = {shape, dtype, samples};
  array.number = fortran_order ? 1 : 0;
}

/// The samples are those of the shape in C order, and the array is their `transpose(order)`.
void PickleValues::transpose(PickledArray& array, Id order) const {
  const Shape stored = std::exchange(array.header.shape, {});
  std::vector<size_t> places;
  for (const Id axis : as(order, Type::tuple).items) {
    const auto place = static_cast<size_t>(as(axis, Type::integer).number);
    if (place >= stored.size() || std::ranges::count(places, place) > 0) throw damaged_pickle();
    places.push_back(place);
    array.header.shape.push_back(stored[place]);
  }
  if (places.size() != stored.size()) throw damaged_pickle();
  if (places.size() > 2) {
    array.axis_places = std::move(places);
  } else {
    array.header.fortran_order = !std::ranges::is_sorted(places);  // Such rows may yet be unfolded by --shape.
  }
}

PickledArray PickleValues::array_at(Id id, std::string key) const {
  const Value& value = values_[id];
  if (value.items.empty()) throw damaged_pickle();
  PickledArray array{std::move(key), {as(value.items[1], Type::dtype).text, value.number != 0}};
  for (const Id size : values_[value.items[0]].items) {
    if (as(size, Type::integer).number < 0) throw damaged_pickle();
    array.header.shape.push_back(static_cast<uint64_t>(values_[size].number));
  }
  if (value.items.size() > 3) transpose(array, value.items[3]);
  // An array of objects has a list here.
  if (values_[value.items[2]].type != Type::list) array.samples = as(value.items[2], Type::bytes).bytes;
  return array;
}

Pickle PickleValues::contents(Id top) const {
  Pickle pickle;
  std::map<std::string_view, Id> arrays;
  if (values_[top].type == Type::array) arrays[""] = top;
  const std::vector<Id>& items = values_[top].items;
  for (size_t at = 0; values_[top].type == Type::dict && at < items.size(); at += 2) {
    const std::string& key = values_[items[at]].text;
    pickle.has_labels = pickle.has_labels || key == "labels" || key == "fine_labels";
    if (!key.empty() && values_[items[at + 1]].type == Type::array) arrays[key] = items[at + 1];
    if (arrays.size() > max_pickled_arrays) throw oversized_pickle(max_pickled_arrays, "arrays");
  }
  std::set<Id> listed;
  for (const auto& [key, id] : arrays) {
    pickle.arrays.push_back(array_at(id, std::string(key)));
    listed.insert(id);
  }
  pickle.has_inner_arrays = std::ranges::any_of(
      arrays_, [&](Id id) { return !listed.contains(id) && values_[values_[id].items[0]].items.size() > 1; });
  return pickle;
}

}  // namespace pixstat::inline formats
