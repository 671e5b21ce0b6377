#pragma once

#include <cstddef>
#include <set>
#include <tuple>

namespace pixstat::inline base {

/// The `Limit` smallest of all values that were offered. The result does not depend on their order.
template <class T, size_t Limit, template <class...> class Set = std::multiset>
class SmallestValues {
 public:
  bool is_full() const { return values_.size() == Limit; }
  const Set<T>& values() const { return values_; }

  void offer(const T& value) {
    if (is_full() && !(value < *values_.rbegin())) return;
    values_.insert(values_.end(), value);
    if (values_.size() > Limit) values_.erase(std::prev(values_.end()));
  }

  void merge(const SmallestValues& other) {
    for (const T& value : other.values_) offer(value);
  }

  static auto fields(auto& self) { return std::tie(self.values_); }

 private:
  Set<T> values_;
};

}  // namespace pixstat::inline base
