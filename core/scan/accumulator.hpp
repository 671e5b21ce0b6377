#pragma once

#include <functional>
#include <map>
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

/// An array that another program reads on demand, as h5py, Zarr and Dask do.
struct BlockArray {
  /// May be empty.
  std::string name;
  std::vector<uint64_t> shape;
  /// NumPy's code.
  std::string type;
  uint64_t sample_bytes = 0;
  /// A name for each axis, or none.
  std::vector<std::string> dimensions;
  /// CF's attributes, such as "units".
  std::map<std::string, std::string> texts;
  std::vector<uint64_t> block_shape;
  /// Writes the block at this position of their grid in C order, with any padding past the array's end. Several threads
  /// may call it. It may throw.
  std::function<void(const std::vector<uint64_t>& cell, MutableBytes into)> read;
};

/// An array of images, a set of variables, or one encoded image.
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
  /// In place of `array`: that array, and then its coordinates.
  std::vector<BlockArray> blocks;
  /// `blocks` are variables and their coordinates, which count as those of a NetCDF file would.
  bool is_dataset = false;
  /// In place of `mask`, but not for H and W alone.
  std::optional<BlockArray> mask_blocks;
  /// For --where and --group-by: the other values of the item's row, as text.
  std::map<std::string, std::string> columns;

  bool is_encoded() const { return !array && blocks.empty() && !is_dataset; }
  bool has_mask() const { return mask || mask_blocks; }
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
