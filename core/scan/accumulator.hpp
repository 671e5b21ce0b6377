#pragma once

#include <functional>
#include <memory>
#include <span>

#include "core/base/bytes.hpp"
#include "pixstat/document.hpp"

namespace pixstat::inline manifest {
class Manifest;
}

namespace pixstat::inline scanning {

/// Samples in another program's memory.
struct ArrayView {
  const uint8_t* data = nullptr;
  std::vector<uint64_t> shape;
  /// In bytes.
  std::vector<uint64_t> strides;
  /// NumPy's code, such as "<u2".
  std::string type;
};

/// An array of images, or one encoded image.
struct MemoryItem {
  /// For messages and the document.
  std::string name;
  std::optional<ArrayView> array;
  Bytes encoded;
  /// Has the array's axes, those without C, or H and W. Pixels where it is 0 do not count.
  std::optional<ArrayView> mask;
  /// The array is a decoded picture of H x W x C, so gray may join RGB as it does for files.
  bool is_picture = false;
  /// `name` is a path, and `encoded` a file of any format. The files of one call count as those of a folder would.
  bool is_file = false;
};

/// Counts images that exist only in memory, as a scan counts those in files. Thread-safe. Calls throw Error.
class Accumulator {
 public:
  /// Refuses the options that would need the items twice.
  explicit Accumulator(const Options& options);
  ~Accumulator();

  /// Adds all of them, or on an exception none. A damaged encoded image is left out, as in a scan. `poll` may throw.
  void add(std::span<const MemoryItem> items, const std::function<void()>& poll);
  void merge(const Accumulator& other);
  uint64_t images() const;
  Document result() const;
  /// Under `options.manifest`: a row for each image that this very object was given, or was merged with.
  Manifest manifest() const;

  /// As a document of a part, which later releases read too.
  std::string save() const;
  /// Adds what `save` wrote.
  void restore(std::string_view saved);

 private:
  struct Sums;
  std::unique_ptr<Sums> sums_;
};

}  // namespace pixstat::inline scanning
