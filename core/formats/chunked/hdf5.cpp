// HDF5 and NetCDF-4. A helper process describes the file, and its chunks are decoded here.
#include "core/formats/chunked/hdf5.hpp"

#include <fmt/format.h>

#include "core/base/packing.hpp"
#include "core/base/text.hpp"
#include "core/formats/arrays/numpy_header.hpp"
#include "core/formats/chunked/chunked_array.hpp"
#include "core/formats/chunked/hdf5_description.hpp"
#include "core/formats/format.hpp"
#include "core/formats/helper/helper.hpp"
#include "core/storage/random_access.hpp"

namespace pixstat {
namespace {

constexpr HelperProgram hdf5_helper{"pixstat-hdf5", "HDF5"};

void require_valid_description(bool is_valid) {
  if (!is_valid) throw BadImage(ProblemKind::corrupt, "its HDF5 metadata is damaged");
}

Hdf5Description describe_hdf5(const ByteSource& file) try {
  const std::string answer = ask_helper(hdf5_helper, std::string(hdf5_request), file);
  std::string_view rest = answer;
  return unpacked<Hdf5Description>(rest);
} catch (const std::length_error&) {
  throw BadImage(ProblemKind::unreadable, "the helper process pixstat-hdf5 sent an invalid description");
}

void add_hdf5_filter(const Hdf5Filter& filter, ChunkedArray& array) {
  using enum Codec::Kind;
  static const std::map<uint32_t, Codec::Kind> known{{1, zlib},      {2, shuffle},      {3, fletcher32}, {32000, lzf},
                                                     {32001, blosc}, {32004, hdf5_lz4}, {32015, zstd}};
  static const std::map<uint32_t, std::string_view> names{{4, "szip"},      {5, "nbit"},           {6, "scaleoffset"},
                                                          {307, "bzip2"},   {32008, "bitshuffle"}, {32013, "zfp"},
                                                          {32026, "blosc2"}};
  if (known.contains(filter.id)) return array.codecs.push_back({known.at(filter.id), filter.first_parameter});
  array.unsupported =
      fmt::format("the HDF5 filter {}{} is not supported; store it with gzip, as h5repack -f GZIP=1 does", filter.id,
                  names.contains(filter.id) ? fmt::format(" ({})", names.at(filter.id)) : "");
}

ChunkedArray array_of_dataset(Hdf5Dataset dataset, const SharedBytes& file) {
  ChunkedArray array{std::move(dataset.header)};
  array.is_measurement = array.texts.contains("DIMENSION_LIST");
  const auto stored = NumpyHeader{array.type}.stored_type();
  if (!stored || !array.unsupported.empty()) return array;

  if (dataset.chunk_shape.empty()) {
    if (dataset.chunks.empty() && dataset.samples.empty()) array.unsupported = "its samples were never written";
    const bool is_compact = dataset.chunks.empty();
    array.set_contiguous(is_compact ? std::make_shared<MemorySource>(Buffer(as_bytes(dataset.samples))) : file,
                         is_compact ? 0 : dataset.chunks[0].offset, stored->bytes());
    return array;
  }
  require_valid_description(dataset.chunk_shape.size() == array.shape.size() && product_of(dataset.chunk_shape) > 0 &&
                            dataset.filters.size() <= 32 &&
                            std::ranges::is_sorted(dataset.chunks, {}, &Hdf5Chunk::index));
  array.chunk_shape = std::move(dataset.chunk_shape);
  for (const Hdf5Filter& filter : dataset.filters) add_hdf5_filter(filter, array);
  array.locate = [file, grid = array.grid(), chunks = std::move(dataset.chunks)](const Shape& cell) {
    const uint64_t index = index_of_cell(cell, grid);
    const auto found = std::ranges::lower_bound(chunks, index, {}, &Hdf5Chunk::index);
    if (found == chunks.end() || found->index != index) return StoredChunk();
    return StoredChunk{file, found->offset, found->size, found->skipped_filters};
  };
  return array;
}

/// Gives one entry before those of another reader.
class WithFirstEntry final : public Reader {
 public:
  WithFirstEntry(Entry first, std::unique_ptr<Reader> rest) : first_(std::move(first)), rest_(std::move(rest)) {}
  std::optional<Entry> next() override { return first_ ? std::exchange(first_, std::nullopt) : rest_->next(); }

 private:
  std::optional<Entry> first_;
  std::unique_ptr<Reader> rest_;
};

std::unique_ptr<Reader> open_hdf5(Stream& stream, std::string_view path, const ReadOptions& options) try {
  const SharedBytes file = random_access(stream);
  Hdf5Description description = describe_hdf5(*file);
  if (options.key.empty() && std::ranges::count(description.attributes, "keras_version") > 0)
    return only({"", Skipped{"Keras model"}});
  std::vector<ChunkedArray> arrays;
  for (Hdf5Dataset& dataset : description.datasets) arrays.push_back(array_of_dataset(std::move(dataset), file));
  auto reader = open_chunked_arrays(std::move(arrays), path, options, description.size > file->size());
  if (description.external_links.empty()) return reader;
  const Rejected links{ProblemKind::unsupported,
                       fmt::format("pixstat does not follow its external links to other files ({}); scan those instead",
                                   printable(list_of(description.external_links, 3)))};
  return std::make_unique<WithFirstEntry>(Entry{description.external_links[0], links}, std::move(reader));
} catch (const BadImage& error) {
  throw BrokenContainer(fmt::format("cannot be read: {}", printable(error.what())));
}

/// A user block, as in MATLAB 7.3 files, puts the signature at byte 512.
bool is_hdf5(Bytes head, std::string_view /*name*/) {
  constexpr std::string_view signature = "\x89HDF\r\n\x1A\n";
  return has_at(head, 0, signature) || has_at(head, 512, signature);
}

}  // namespace

std::string hdf5_id() {
  return helper_id(hdf5_helper, {});
}

std::vector<double> read_hdf5_numbers(const ByteSource& file, const std::string& path) try {
  const std::string answer = ask_helper(hdf5_helper, std::string(hdf5_numbers_request) + path, file);
  std::string_view rest = answer;
  return unpacked<std::vector<double>>(rest);
} catch (const std::length_error&) {
  throw BadImage(ProblemKind::unreadable, "the helper process pixstat-hdf5 sent invalid numbers");
}

extern const Format hdf5_format{
    .name = "HDF5 file", .extensions = ".h5 .hdf5 .he5", .matches = is_hdf5, .open = open_hdf5};

}  // namespace pixstat
