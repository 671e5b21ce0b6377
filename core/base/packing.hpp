#pragma once

#include <cstring>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <variant>

/// Values as bytes, in this build's own layout: for the cache, which no other build reads. A class takes part by naming
/// its members in `static auto fields(auto& self) { return std::tie(...); }`, or by having `compressed` and
/// `from_compressed`.
namespace pixstat::inline base {

template <class T, template <class...> class Template>
inline constexpr bool is_a = false;
template <template <class...> class Template, class... Arguments>
inline constexpr bool is_a<Template<Arguments...>, Template> = true;

/// An empty optional would take the room of a full one.
template <class T>
inline constexpr bool is_packed_whole = std::is_trivially_copyable_v<T> && !is_a<T, std::optional>;

template <class T>
void pack(const T& value, std::string& bytes) {
  const auto pack_all = [&](const auto&... parts) { (pack(parts, bytes), ...); };
  if constexpr (is_packed_whole<T>) {
    bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
  } else if constexpr (is_a<T, std::pair>) {
    std::apply(pack_all, value);
  } else if constexpr (is_a<T, std::optional>) {
    pack(value.has_value(), bytes);
    if (value) pack(*value, bytes);
  } else if constexpr (requires { value.compressed(); }) {
    pack(value.compressed(), bytes);
  } else if constexpr (requires { T::fields(value); }) {
    std::apply(pack_all, T::fields(value));
  } else {
    pack(value.size(), bytes);
    for (const auto& element : value) pack(element, bytes);
  }
}

template <class T>
void unpack(T& value, std::string_view& bytes);

template <class T>
T unpacked(std::string_view& bytes) {
  T value{};
  unpack(value, bytes);
  return value;
}

template <class Container>
void unpack_element(Container& container, std::string_view& bytes) {
  if constexpr (requires { typename Container::mapped_type; }) {
    unpack(container[unpacked<typename Container::key_type>(bytes)], bytes);
  } else {
    container.insert(container.end(), unpacked<typename Container::value_type>(bytes));
  }
}

/// Moves `bytes` past the value, which must be as newly made.
template <class T>
void unpack(T& value, std::string_view& bytes) {
  const auto unpack_all = [&](auto&... parts) { (unpack(parts, bytes), ...); };
  if constexpr (is_packed_whole<T>) {
    if (bytes.size() < sizeof value) throw std::length_error("packed bytes end early");
    std::memcpy(static_cast<void*>(&value), bytes.data(), sizeof value);
    bytes.remove_prefix(sizeof value);
  } else if constexpr (is_a<T, std::pair>) {
    std::apply(unpack_all, value);
  } else if constexpr (is_a<T, std::optional>) {
    if (unpacked<bool>(bytes)) unpack(value.emplace(), bytes);
  } else if constexpr (requires { value.compressed(); }) {
    value = T::from_compressed(unpacked<std::string>(bytes));
  } else if constexpr (requires { T::fields(value); }) {
    std::apply(unpack_all, T::fields(value));
  } else {
    for (auto left = unpacked<size_t>(bytes); left > 0; --left) unpack_element(value, bytes);
  }
}

template <class... Values>
std::string packed(const Values&... values) {
  std::string bytes;
  (pack(values, bytes), ...);
  return bytes;
}

}  // namespace pixstat::inline base
