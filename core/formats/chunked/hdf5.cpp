// HDF5 and NetCDF-4. A helper process describes the file, and its chunks are decoded here.
#include "core/formats/chunked/hdf5.hpp"

#include <fmt/format.h>
#include <zstd.h>

#include "core/base/limits.hpp"
#include "core/base/packing.hpp"
#include "core/base/text.hpp"
#include "core/formats/arrays/numpy_header.hpp"
#include "core/formats/chunked/chunked_array.hpp"
#include "core/formats/chunked/hdf5_description.hpp"
#include "core/formats/chunked/netcdf.hpp"
#include "core/formats/format.hpp"
#include "core/formats/helper/helper.hpp"
#include "core/fs/random_access.hpp"

namespace pixstat::inline formats {
namespace {

/// The helper only lists what is in a file, so a long silence means that libhdf5 is in an endless loop.
constexpr HelperProgram hdf5_helper{"pixstat-hdf5", "HDF5", std::chrono::seconds(120)};
constexpr std::string_view hdf5_signature = "\x89HDF\r\n\x1A\n";
constexpr uint64_t min_user_block_bytes = 512;

void require_valid_description(bool is_valid) {
  if (!is_valid) throw BadImage(ProblemKind::corrupt, "its HDF5 metadata is damaged");
}

Hdf5Description describe_hdf5(const ByteSource& file) {
  const std::string answer = ask_helper(hdf5_helper, std::string(hdf5_request), file);
  std::string_view rest = answer;
  return unpacked<Hdf5Description>(rest);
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

/// NetCDF makes its default HDF5's fill value too, unless filling is off. Then netCDF4-python still masks it.
std::optional<double> default_fill_of(const ChunkedArray& array, bool is_netcdf) {
  const std::optional<double> fill = netcdf_default_fill(array.type);
  const auto size = static_cast<size_t>(array.type[2] - '0');
  if (!fill || !array.is_measurement) return std::nullopt;
  const bool is_set = array.fill.size() == size && netcdf_number(array.type, array.fill) == *fill;
  return is_set || is_netcdf ? fill : std::nullopt;
}

ChunkedArray array_of_dataset(Hdf5Dataset dataset, const SharedBytes& file, bool is_netcdf) {
  ChunkedArray array{std::move(dataset.header)};
  array.is_measurement = array.texts.contains("DIMENSION_LIST");
  const auto stored = NumpyHeader{array.type}.stored_type();
  if (!stored || !array.unsupported.empty()) return array;
  array.default_fill = default_fill_of(array, is_netcdf);

  if (dataset.chunk_shape.empty()) {
    const bool is_compact = dataset.chunks.empty();
    array.set_contiguous(is_compact ? std::make_shared<MemorySource>(Buffer(as_bytes(dataset.samples))) : file,
                         is_compact ? 0 : dataset.chunks[0].offset, stored->bytes());
    if (is_compact && dataset.samples.empty()) array.locate = [](const Shape& /*cell*/) { return StoredChunk(); };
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

/// The `at` of an ArrayList. It holds the arrays of one page.
class PagedDatasets {
 public:
  PagedDatasets(std::vector<Hdf5Page> pages, SharedBytes file, bool is_netcdf)
      : pages_(std::move(pages)), file_(std::move(file)), is_netcdf_(is_netcdf) {
    require_valid_description(std::ranges::is_sorted(pages_, {}, &Hdf5Page::end));
  }

  size_t size() const { return pages_.empty() ? 0 : pages_.back().end; }

  SharedArray operator()(size_t index) {
    if (index < first_ || index >= first_ + arrays_.size()) {
      const auto page = std::ranges::upper_bound(pages_, index, {}, &Hdf5Page::end);
      arrays_ = arrays_in(*page);
      first_ = page == pages_.begin() ? 0 : std::prev(page)->end;
      require_valid_description(first_ + arrays_.size() == page->end);
    }
    return arrays_[index - first_];
  }

 private:
  std::vector<SharedArray> arrays_in(const Hdf5Page& page) const {
    const uint64_t size = ZSTD_getFrameContentSize(page.datasets.data(), page.datasets.size());
    require_valid_description(size <= limits::decoder_bytes);
    Buffer bytes(as_bytes(page.datasets));
    Buffer scratch;
    decode_chunk({{Codec::Kind::zstd}}, 0, size, bytes, scratch);
    std::vector<SharedArray> arrays;
    for (std::string_view rest = as_text(bytes.bytes()); !rest.empty();)
      arrays.push_back(
          std::make_shared<ChunkedArray>(array_of_dataset(unpacked<Hdf5Dataset>(rest), file_, is_netcdf_)));
    return arrays;
  }

  std::vector<Hdf5Page> pages_;
  SharedBytes file_;
  bool is_netcdf_;
  size_t first_ = 0;
  std::vector<SharedArray> arrays_;
};

/// Gives one entry before those of another reader.
class WithFirstEntry final : public Reader {
 public:
  WithFirstEntry(Entry first, std::unique_ptr<Reader> rest) : first_(std::move(first)), rest_(std::move(rest)) {}
  std::optional<Entry> next() override { return first_ ? std::exchange(first_, std::nullopt) : rest_->next(); }

 private:
  std::optional<Entry> first_;
  std::unique_ptr<Reader> rest_;
};

std::unique_ptr<Reader> open_hdf5_file(const SharedBytes& file, std::string_view path, const ReadOptions& options) try {
  Hdf5Description description = describe_hdf5(*file);
  if (options.keys.empty() && std::ranges::count(description.attributes, "keras_version") > 0)
    return only({"", Skipped{"Keras model"}});
  const bool is_netcdf = std::ranges::count(description.attributes, "_NCProperties") > 0;
  PagedDatasets datasets(std::move(description.pages), file, is_netcdf);
  auto reader =
      open_chunked_arrays({datasets.size(), std::move(datasets)}, path, options, description.size > file->size());
  if (description.external_links.empty()) return reader;
  const Failed links{ProblemKind::unsupported,
                     fmt::format("pixstat does not follow its external links to other files ({}); scan those instead",
                                 printable(list_of(description.external_links, 3)))};
  return std::make_unique<WithFirstEntry>(Entry{description.external_links[0], links}, std::move(reader));
} catch (const BadImage& error) {
  if (error.kind() == ProblemKind::unsupported) return only({"", Failed{error.kind(), printable(error.what())}});
  throw BrokenContainer(fmt::format("cannot be read: {}", printable(error.what())));
} catch (const std::length_error&) {
  throw BrokenContainer("cannot be read: the helper process pixstat-hdf5 sent an invalid description");
}

std::unique_ptr<Reader> open_hdf5(Stream& stream, std::string_view path, const ReadOptions& options) {
  return open_hdf5_file(random_access(stream), path, options);
}

/// A user block, as in MATLAB 7.3 files, puts the signature at byte 512.
bool is_hdf5(Bytes head, std::string_view /*name*/) {
  return has_at(head, 0, hdf5_signature) || has_at(head, min_user_block_bytes, hdf5_signature);
}

}  // namespace

std::unique_ptr<Reader> open_after_user_block(Stream& stream, std::string_view path, const ReadOptions& options) {
  const SharedBytes file = random_access(stream);
  Buffer found(hdf5_signature.size());
  for (uint64_t offset = min_user_block_bytes; offset < file->size(); offset *= 2) {
    if (file->read_at(offset, found.writable()) == found.size() && has_at(found.bytes(), 0, hdf5_signature))
      return open_hdf5_file(file, path, options);
  }
  return nullptr;
}

std::vector<double> read_hdf5_numbers(const ByteSource& file, const std::string& path) try {
  const std::string answer = ask_helper(hdf5_helper, std::string(hdf5_numbers_request) + path, file);
  std::string_view rest = answer;
  return unpacked<std::vector<double>>(rest);
} catch (const std::length_error&) {
  throw BadImage(ProblemKind::unreadable, "the helper process pixstat-hdf5 sent invalid numbers");
}

extern const Format hdf5_format{.name = "HDF5 file",
                                .extensions = ".h5 .hdf5 .he5",
                                .matches = is_hdf5,
                                .open = open_hdf5,
                                .is_array = true,
                                .takes_conditions = true,
                                .reader_id = [] { return helper_id(hdf5_helper, {}); }};

}  // namespace pixstat::inline formats
