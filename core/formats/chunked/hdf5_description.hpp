#pragma once

#include "core/formats/chunked/array_header.hpp"

// What pixstat-hdf5 answers, packed. Offsets count from the start of the file.
namespace pixstat::inline formats {

/// The request's number changes with these structures.
inline constexpr std::string_view hdf5_request = "describe 3";

/// A dataset's path follows. The answer is its values as doubles, or none if they are many.
inline constexpr std::string_view hdf5_numbers_request = "numbers ";

struct Hdf5Chunk {
  /// In the grid, in C order.
  uint64_t index;
  uint64_t offset;
  uint32_t size;
  uint32_t skipped_filters;
};

struct Hdf5Filter {
  uint32_t id;
  uint32_t first_parameter;
};

struct Hdf5Dataset {
  ArrayHeader header;
  /// Empty unless it is chunked.
  std::vector<uint64_t> chunk_shape;
  std::vector<Hdf5Filter> filters;
  /// Sorted. A contiguous dataset has one, without a size, if it was written.
  std::vector<Hdf5Chunk> chunks;
  /// The samples of a compact dataset.
  std::string samples;

  static auto fields(auto& self) {
    return std::tie(self.header, self.chunk_shape, self.filters, self.chunks, self.samples);
  }
};

/// A file may have a dataset for each image. Their descriptions are much alike, so they are kept compressed.
struct Hdf5Page {
  /// The number of the dataset after its last.
  uint64_t end = 0;
  /// One packed Hdf5Dataset after the other, as a frame of Zstandard.
  std::string datasets;

  static auto fields(auto& self) { return std::tie(self.end, self.datasets); }
};

struct Hdf5Description {
  /// As the file states it.
  uint64_t size = 0;
  std::vector<Hdf5Page> pages;
  std::vector<std::string> external_links;
  /// The names of the root group's attributes.
  std::vector<std::string> attributes;

  static auto fields(auto& self) { return std::tie(self.size, self.pages, self.external_links, self.attributes); }
};

}  // namespace pixstat::inline formats
