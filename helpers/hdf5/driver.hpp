#pragma once

#include <hdf5.h>

#include <cerrno>
#include <map>
#include <optional>

#include "core/fs/byte_source.hpp"

// For pixstat-hdf5 only: a file driver through which libhdf5 reads one ByteSource, and nothing else.
namespace pixstat {

class Hdf5Driver {
 public:
  /// Only one may exist at a time.
  explicit Hdf5Driver(const ByteSource& source) : source_(source) { current = this; }
  Hdf5Driver(const Hdf5Driver&) = delete;
  Hdf5Driver& operator=(const Hdf5Driver&) = delete;
  ~Hdf5Driver() { current = nullptr; }

  /// Negative if it fails. A file that is cut short opens too, as long as its metadata is there.
  static hid_t open() {
    static const hid_t access = file_access();
    return H5Fopen("source", H5F_ACC_RDONLY, access);
  }

  /// As the superblock states it.
  uint64_t stated_size = 0;
  /// While it is set, raw data is not read: this takes its offset and size instead.
  std::optional<std::pair<uint64_t, uint64_t>> located;

 private:
  static constexpr uint64_t block_bytes = uint64_t{64} << 10;
  static constexpr size_t max_blocks = 256;
  /// The library counts metadata by its size in the file. In memory, a dataset's header takes some twenty times that.
  static constexpr size_t cache_bytes = size_t{512} << 10;
  static constexpr haddr_t max_address = haddr_t{1} << 62;

  static hid_t file_access() {
    H5FD_class_t driver{};
#ifdef H5FD_CLASS_VERSION
    driver.version = H5FD_CLASS_VERSION;
    driver.value = 511;  // From the range for private drivers.
#endif
    driver.name = "pixstat";
    driver.maxaddr = max_address;
    driver.fc_degree = H5F_CLOSE_STRONG;
    driver.open = [](const char* name, unsigned, hid_t, haddr_t) {
      return std::string_view(name) == "source" ? new (std::nothrow) H5FD_t() : nullptr;
    };
    driver.close = [](H5FD_t* file) {
      delete file;
      return 0;
    };
    driver.get_eoa = [](const H5FD_t*, H5FD_mem_t) { return haddr_t{current->stated_size}; };
    driver.set_eoa = [](H5FD_t*, H5FD_mem_t, haddr_t end) {
      current->stated_size = end;
      return 0;
    };
    driver.get_eof = [](const H5FD_t*, H5FD_mem_t) { return max_address; };
    driver.read = [](H5FD_t*, H5FD_mem_t type, hid_t, haddr_t offset, size_t size, void* into) {
      if (type != H5FD_MEM_DRAW || !current->located)
        return current->read(offset, {static_cast<uint8_t*>(into), size}) ? 0 : -1;
      current->located.emplace(offset, size);
      return 0;
    };
    driver.write = [](H5FD_t*, H5FD_mem_t, hid_t, haddr_t, size_t, const void*) { return -1; };
    const hid_t access = H5Pcreate(H5P_FILE_ACCESS);
    H5Pset_driver(access, H5FDregister(&driver), nullptr);
    H5AC_cache_config_t cache{.version = H5AC__CURR_CACHE_CONFIG_VERSION};
    H5Pget_mdc_config(access, &cache);
    cache.initial_size = cache.min_size = cache.max_size = cache_bytes;
    H5Pset_mdc_config(access, &cache);
    return access;
  }

  /// libhdf5 reads a few bytes at a time, and each read of the source is a message or even a request to S3.
  bool read(uint64_t offset, MutableBytes into) noexcept try {
    if (offset >= source_.size()) return into.empty();
    while (!into.empty() && offset < source_.size()) {
      const Bytes block = block_at(offset / block_bytes);
      if (block.size() <= offset % block_bytes) return false;
      const size_t count = MemorySource(block).read_at(offset % block_bytes, into);
      into = into.subspan(count);
      offset += count;
    }
    // The library reads past a header on the chance that it is long. Only in a cut file could that be data.
    std::ranges::fill(into, 0);
    return true;
  } catch (const std::bad_alloc&) {
    errno = ENOMEM;  // For Hdf5Failures.
    return false;
  } catch (const std::exception&) {
    return false;
  }

  Bytes block_at(uint64_t index) {
    if (const auto found = blocks_.find(index); found != blocks_.end()) return found->second.bytes();
    if (blocks_.size() == max_blocks) blocks_.clear();
    Buffer block(block_bytes);
    block.resize(source_.read_at(index * block_bytes, block.writable()));
    return (blocks_[index] = std::move(block)).bytes();
  }

  static inline Hdf5Driver* current = nullptr;
  const ByteSource& source_;
  std::map<uint64_t, Buffer> blocks_;
};

}  // namespace pixstat
