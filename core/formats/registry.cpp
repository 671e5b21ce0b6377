#include "core/formats/registry.hpp"

#include <fmt/format.h>

#include <array>
#include <unordered_map>

#include "core/base/failed_download.hpp"
#include "core/base/path.hpp"
#include "core/base/text.hpp"
#include "core/formats/archives/compression.hpp"
#include "core/formats/arrays/array_stack.hpp"
#include "core/formats/chunked/hdf5.hpp"
#include "core/formats/tables/unused_list.hpp"
#include "core/formats/unsupported.hpp"
#include "core/fs/stored_file.hpp"

namespace pixstat::inline formats {

// A row names a Format that its own file defines. Rows are tried in order: a DICOM file may begin like any other, a CR2
// is a TIFF too, an AVIF a HEIF, and an .npz a zip.
// clang-format off
#define PIXSTAT_FORMATS(ROW) \
  ROW(dicom_format) \
  ROW(jpeg_format) \
  ROW(png_format) \
  ROW(camera_raw_format) \
  ROW(tiff_format) \
  ROW(webp_format) \
  ROW(gif_format) \
  ROW(avif_format) \
  ROW(heic_format) \
  ROW(fits_format) \
  ROW(mrc_format) \
  ROW(bmp_format) \
  ROW(pnm_format) \
  ROW(pfm_format) \
  ROW(jpeg2000_format) \
  ROW(exr_format) \
  ROW(hdr_format) \
  ROW(nifti_format) \
  ROW(nrrd_format) \
  ROW(metaimage_format) \
  ROW(envi_format) \
  ROW(jpeg_xl_format) \
  ROW(video_format) \
  ROW(other_video_format) \
  ROW(cifar_format) \
  ROW(stl10_format) \
  ROW(tar_format) \
  ROW(npz_format) \
  ROW(zip_format) \
  ROW(npy_format) \
  ROW(mat_format) \
  ROW(hdf5_format) \
  ROW(netcdf_format) \
  ROW(tfrecord_format) \
  ROW(recordio_format) \
  ROW(mrc_stack_format) \
  ROW(lmdb_format) \
  ROW(pickle_format) \
  ROW(parquet_format) \
  ROW(arrow_format) \
  ROW(idx_format) \
  ROW(csv_format) \
  ROW(raw_format) \
  ROW(zarr_format)
// clang-format on

#define PIXSTAT_DECLARE(format) extern const Format format;
PIXSTAT_FORMATS(PIXSTAT_DECLARE)

std::span<const Format* const> all_formats() {
#define PIXSTAT_ADDRESS(format) &(format),
  static constexpr std::array rows{PIXSTAT_FORMATS(PIXSTAT_ADDRESS)};
  return rows;
}

namespace {

template <class Test>
const Format* find_format(bool among_containers, Test test) {
  for (const Format* const format : all_formats()) {
    if ((format->open != nullptr || format->open_folder != nullptr) == among_containers && test(*format)) return format;
  }
  for (const Format& format : unsupported_formats()) {
    if (!among_containers && test(format)) return &format;
  }
  return nullptr;
}

const Format* format_matching(bool among_containers, Bytes head, std::string_view name) {
  head = head.first(std::min(head.size(), sniff_bytes));
  return find_format(among_containers,
                     [&](const Format& row) { return row.matches != nullptr && row.matches(head, name); });
}

/// The first row that has each extension.
std::unordered_map<std::string_view, const Format*> index_extensions(bool among_containers) {
  std::unordered_map<std::string_view, const Format*> index;
  find_format(among_containers, [&](const Format& row) {
    for (const std::string_view extension : split(row.extensions, ' ')) index.emplace(extension, &row);
    return false;
  });
  index.erase("");
  return index;
}

const Format* format_named(bool among_containers, std::string_view path) {
  const std::string name = lower_case(name_in(path));
  static const std::array indexes{index_extensions(false), index_extensions(true)};
  const auto& index = indexes.at(among_containers ? 1 : 0);
  const auto found = index.find(extension_of(name));
  const Format* const by_extension = found != index.end() ? found->second : nullptr;
  return find_format(among_containers, [&](const Format& row) {
    return &row == by_extension || (row.is_name != nullptr && row.is_name(name));
  });
}

/// Keeps a reader together with the stream that it reads.
class Decompressed final : public Reader {
 public:
  Decompressed(std::unique_ptr<Stream> stream, std::unique_ptr<Reader> reader)
      : stream_(std::move(stream)), reader_(std::move(reader)) {
    takes_conditions = reader_->takes_conditions;
  }

  std::optional<Entry> next() override { return reader_->next(); }

 private:
  std::unique_ptr<Stream> stream_;
  std::unique_ptr<Reader> reader_;
};

/// `reader` may be null.
std::unique_ptr<Reader> reader_of(const Format& format, std::unique_ptr<Reader> reader) {
  if (reader) reader->takes_conditions = format.takes_conditions;
  return reader;
}

/// Text that is not what a server gives in place of a file.
bool is_plain_text(Bytes head) {
  const auto is_control = [](uint8_t byte) { return byte < ' ' && (byte < '\t' || byte > '\r'); };
  return std::ranges::none_of(head, is_control) && !failed_download(head) && !trimmed(as_text(head)).starts_with('<');
}

bool is_raw_by_name(std::string_view path, const ReadOptions& options) {
  return raw_format.shares_name(path, options) && !is_container_name(path);
}

/// MRC and FITS share these endings with other things, so only its content makes such a file an image.
bool has_shared_image_ending(std::string_view path) {
  return has_extension(path, ".map .st .ali .fit");
}

/// Whether other things are named like this container too, and the file is one of those.
bool is_namesake(const Format& claimed, std::string_view name, Bytes head) {
  if (&claimed == &recordio_format) return has_extension(name, ".rec") && !failed_download(head);
  // Notes are numbered like shards.
  return &claimed == &tfrecord_format && !has_extension(name, claimed.extensions) && is_plain_text(head);
}

/// For a file that has neither a format's signature nor its name.
std::unique_ptr<Reader> open_unsigned(Stream& stream, std::string_view path, const ReadOptions& options) {
  const bool is_text = is_plain_text(stream.peek(sniff_bytes));
  if (auto table = is_text ? csv_format.open(stream, path, options) : nullptr)
    return reader_of(csv_format, std::move(table));
  if (csv_format.shares_name(path, options)) return only({"", skipped_text(stream.peek(unused_list_bytes), path)});
  if (!options.shape.empty()) return open_raw_bytes(stream, path, options);
  if (is_raw_name(path)) return only({"", skipped_raw_bytes()});
  if (auto arrays = stream.whole_file() ? open_after_user_block(stream, path, options) : nullptr)
    return reader_of(hdf5_format, std::move(arrays));
  return only({"", MemberFile{.stream = &stream, .size = stream.seekable_size(), .is_whole = true}});
}

std::unique_ptr<Reader> open_plain(Stream& stream, std::string_view path, const ReadOptions& options) {
  const std::string name = lower_case(name_in(path));
  const Bytes head = stream.peek(sniff_bytes);
  // Raw pixels may look like any short signature.
  if (is_raw_by_name(path, options) && !npy_format.matches(head, name)) return open_raw_bytes(stream, path, options);
  if (const Format* const format = format_matching(true, head, name))
    return reader_of(*format, format->open(stream, path, options));

  const Format* const claimed = format_named(true, name);
  if (claimed == nullptr && sniff(head) == nullptr && !is_image_name(name)) return open_unsigned(stream, path, options);
  if (claimed == nullptr || is_namesake(*claimed, name, head) || is_decodable(head))
    return only({"", MemberFile{.stream = &stream, .size = stream.seekable_size(), .is_whole = true}});
  const std::string why(failed_download(head).value_or("it does not begin as such a file must"));
  if (auto arrays =
          claimed == &hdf5_format || claimed == &netcdf_format ? open_after_user_block(stream, path, options) : nullptr)
    return reader_of(hdf5_format, std::move(arrays));
  throw BrokenContainer(fmt::format("is not a valid {}: {}", claimed->name, why));
}

const Format* format_sharing_name(std::string_view path, const ReadOptions& options) {
  return find_format(
      true, [&](const Format& row) { return row.shares_name != nullptr && row.shares_name(name_in(path), options); });
}

/// Whether it begins with something other than a skipped file.
bool has_first_entry(Stream& stream, std::string_view path, ReadOptions options) {
  options.where.clear();
  options.group_column.clear();
  const auto reader = open_reader(stream, path, options);
  const std::optional<Entry> first = reader->next();
  return first && !std::holds_alternative<MemberFile>(first->content) &&
         std::get_if<Skipped>(std::get_if<Unread>(&first->content)) == nullptr;
}

/// A file that cannot be read passes the test, since reading it again will report the fault.
bool stream_passes(StoredFile& file, const std::function<bool(Stream&)>& test) try {
  return test(*file.open_stream([](uint64_t /*bytes*/) {}));
} catch (const std::system_error& error) {
  return !is_about_the_file(error.code());
} catch (const BrokenContainer&) {
  return true;
}

/// Null if it is not compressed.
std::unique_ptr<Stream> open_any_compressed(Stream& stream) {
  // Of all containers, only TFRecords come as bare zlib data.
  const bool is_zlib = tfrecord_format.matches(zlib_start(stream.peek(sniff_bytes), 12).bytes(), "");
  return is_zlib ? open_zlib(stream) : open_compressed(stream);
}

}  // namespace

bool has_brand(Bytes head, std::initializer_list<std::string_view> brands) {
  if (!has_at(head, 4, "ftyp")) return false;
  const size_t end = std::min<size_t>(load_big_endian<uint32_t>(head.data()), head.size());
  for (size_t at = 8; at < end; at += 4) {
    if (has_signature(head, brands, at)) return true;
  }
  return false;
}

const Format* sniff(Bytes head) {
  return format_matching(false, head, "");
}

bool is_decodable(Bytes head) {
  const Format* const format = sniff(head);
  return format != nullptr && format->decode != nullptr;
}

BadImage why_undecodable(Bytes head, std::string_view path) {
  const Format* format = sniff(head);
  if (format == nullptr) {
    if (const auto what = failed_download(head)) return {ProblemKind::not_an_image, std::string(*what)};
    format = format_named(false, without_compression(path));
  }
  if (format == nullptr || format->decode != nullptr) {
    return {ProblemKind::not_an_image, "it does not begin like any known image format"};
  }
  return {ProblemKind::unsupported, fmt::format("{} is not supported; {}", format->name, format->hint)};
}

bool is_image_name(std::string_view path) {
  return format_named(false, path) != nullptr;
}

bool might_be_image(std::string_view path) {
  const std::string_view name = name_in(path);
  const bool is_dicom_uid = name.find_first_not_of("0123456789.") == std::string_view::npos;
  return extension_of(path).empty() || is_dicom_uid || is_image_name(path);
}

bool is_container_name(std::string_view path) {
  const std::string_view plain = without_compression(path);
  // Also "a.png.gz", which is read as a container of one, but not "a.nii.gz", whose decoder inflates it.
  if (has_shared_image_ending(plain)) return plain != path;
  return is_image_name(plain) ? !is_image_name(path) : format_named(true, plain) != nullptr;
}

bool is_archive_name(std::string_view path) {
  const Format* const format = format_named(true, without_compression(path));
  return format != nullptr && format->is_archive;
}

bool is_array_name(std::string_view path) {
  const Format* format = format_named(true, without_compression(path));
  if (format == nullptr) format = format_sharing_name(path, {});
  return format != nullptr && format->is_array;
}

bool is_decodable_name(std::string_view path) {
  const Format* const format = format_named(false, path);
  return format != nullptr && format->decode != nullptr && !format->is_video;
}

bool has_shared_name(std::string_view path, const ReadOptions& options) {
  return format_sharing_name(path, options) != nullptr;
}

bool may_be_container(Stream& stream, std::string_view path, const ReadOptions& options) {
  const Format* const format = format_sharing_name(path, options);
  return format != nullptr && (format->matches == nullptr || format->matches(stream.peek(sniff_bytes), ""));
}

bool holds_units(StoredFile& file, std::string_view path, const ReadOptions& options) {
  const Format* const format = format_sharing_name(path, options);
  return format != nullptr && stream_passes(file, [&](Stream& stream) {
           return format->matches != nullptr ? may_be_container(stream, path, options)
                                             : has_first_entry(stream, path, options);
         });
}

bool begins_as_container(Bytes head) {
  return sniff(head) == nullptr && (format_matching(true, head, "") != nullptr || is_compressed(head));
}

Skipped skipped_beside_images(StoredFile& file, std::string_view path) {
  const auto holds_images = [&](Stream& stream) {
    return may_be_container(stream, path, {}) && has_first_entry(stream, path, {});
  };
  if (is_container_name(path) || stream_passes(file, holds_images)) return array_beside_images(path);
  Skipped skipped = skipped_file(path);
  stream_passes(file, [&](Stream& stream) {
    skipped = skipped_text(stream.peek(unused_list_bytes), path);
    return true;
  });
  return skipped;
}

std::span<const Format* const> folder_formats() {
  static const auto formats = [] {
    std::vector<const Format*> found;
    std::ranges::copy_if(all_formats(), std::back_inserter(found),
                         [](const Format* row) { return row->open_folder != nullptr; });
    return found;
  }();
  return formats;
}

std::unique_ptr<Reader> open_folder_reader(const Format& format, const std::shared_ptr<const StoredFolder>& folder,
                                           std::string_view path, const ReadOptions& options) {
  return reader_of(format, format.open_folder(folder, path, options));
}

std::unique_ptr<Reader> open_reader(Stream& stream, std::string_view path, const ReadOptions& options) {
  const std::string_view plain_path = without_compression(path);
  // A TFRecord begins with a length, and raw bytes with pixels, which may look like any signature.
  const bool is_plain =
      tfrecord_format.matches(stream.peek(sniff_bytes), "") || (plain_path == path && is_raw_by_name(path, options));
  auto plain = is_plain ? nullptr : open_any_compressed(stream);
  if (!plain) return open_plain(stream, plain_path, options);
  auto reader = open_plain(*plain, plain_path, options);
  return std::make_unique<Decompressed>(std::move(plain), std::move(reader));
}

}  // namespace pixstat::inline formats
