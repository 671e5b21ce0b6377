#pragma once

#include <functional>
#include <optional>
#include <vector>

namespace pixstat::inline base {

/// Some values that come in a row, and whose making is left to a worker. Listing is serial, so it must do little for
/// each of many small images.
template <class T>
struct Run {
  /// How many there are, or about how many.
  size_t size = 0;
  /// Any thread may call it, once, for as long as the feed that gave it lives.
  std::function<std::vector<T>()> make;
};

/// The same run, with `change` applied to each value as it is made.
template <class T, class Change>
std::optional<Run<T>> changed_by(std::optional<Run<T>> run, Change change) {
  if (!run) return run;
  return Run<T>{run->size, [make = std::move(run->make), change]() mutable {
                  std::vector<T> values = make();
                  for (T& value : values) change(value);
                  return values;
                }};
}

/// A run of `make(0)`, `make(1)` and so on.
template <class Make>
auto run_of(size_t size, Make make) {
  using T = decltype(make(size));
  return Run<T>{size, [size, make = std::move(make)] {
                  std::vector<T> values;
                  values.reserve(size);
                  for (size_t i = 0; i < size; ++i) values.push_back(make(i));
                  return values;
                }};
}

}  // namespace pixstat::inline base
