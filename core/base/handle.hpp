#pragma once

#include <memory>
#include <new>

namespace pixstat::inline base {

template <auto Release>
struct Releaser {
  template <class T>
  void operator()(T* object) const {
    Release(object);
  }
};

/// Owns an object of a C library.
template <class T, auto Release>
using Handle = std::unique_ptr<T, Releaser<Release>>;

/// For the C functions whose only failure is a lack of memory.
template <class T>
T* allocated(T* object) {
  if (object == nullptr) throw std::bad_alloc();
  return object;
}

}  // namespace pixstat::inline base
