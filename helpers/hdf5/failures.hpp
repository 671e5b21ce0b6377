#pragma once

#include <fmt/format.h>
#include <hdf5.h>

#include <cerrno>
#include <string_view>

#include "core/base/error.hpp"

// For pixstat-hdf5 only: why calls of libhdf5 failed.
namespace pixstat {

/// Hears of every failed call, also of those that the caller takes for an answer, such as "this chunk is not stored".
class Hdf5Failures {
 public:
  /// Only one may exist at a time.
  Hdf5Failures() {
    errno = 0;
    H5Eset_auto2(H5E_DEFAULT, note_failure, this);
  }
  Hdf5Failures(const Hdf5Failures&) = delete;
  Hdf5Failures& operator=(const Hdf5Failures&) = delete;
  ~Hdf5Failures() { H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr); }

  /// Nothing that was learned of the file holds if memory ran short.
  void throw_if_short_of_memory() const {
    if (is_short_of_memory_) throw std::bad_alloc();
  }

  /// An unknown version is damage unless a checksum vouches for it.
  void throw_if_too_new(bool has_checksums) const {
    if (!has_checksums || !has_unknown_version_) return;
    throw BadImage(ProblemKind::unsupported,
                   fmt::format("its format is newer than this build's libhdf5 {}.{}.{}; {}", H5_VERS_MAJOR,
                               H5_VERS_MINOR, H5_VERS_RELEASE,
                               H5_VERS_MAJOR < 2 ? "build pixstat with HDF5 2, as ./run does if micromamba is on PATH"
                                                 : "build pixstat with a later one"));
  }

 private:
  static herr_t note_failure(hid_t stack, void* self) {
    // Without memory, the library may not even be able to record why it failed.
    if (errno == ENOMEM) static_cast<Hdf5Failures*>(self)->is_short_of_memory_ = true;
    return H5Ewalk2(stack, H5E_WALK_UPWARD, note_cause, self);
  }

  /// Only the innermost error tells the cause: its callers use the same codes for any failure to make an object.
  static herr_t note_cause(unsigned /*depth*/, const H5E_error2_t* error, void* self) {
    auto& failures = *static_cast<Hdf5Failures*>(self);
    const std::string_view text = error->desc != nullptr ? error->desc : "";
    if (error->min_num == H5E_NOSPACE || error->min_num == H5E_CANTALLOC) failures.is_short_of_memory_ = true;
    if (text.find("version") != std::string_view::npos && text.find("message") != std::string_view::npos)
      failures.has_unknown_version_ = true;
    return 1;
  }

  bool is_short_of_memory_ = false;
  bool has_unknown_version_ = false;
};

}  // namespace pixstat
