#pragma once

#include "core/formats/format.hpp"

namespace pixstat::inline fs {
class StoredFile;
}

namespace pixstat::inline formats {

/// The registry's rows, in the order in which they are tried.
std::span<const Format* const> all_formats();

/// The image format, with or without a decoder, of a file that begins so. Null if there is none.
const Format* sniff(Bytes head);
bool is_decodable(Bytes head);
/// Why a file that is, or claims to be, an image has no decoder.
BadImage why_undecodable(Bytes head, std::string_view path);

bool is_image_name(std::string_view path);
/// For a file that cannot be looked into.
bool might_be_image(std::string_view path);
bool is_container_name(std::string_view path);
/// Whether it holds files with paths of their own, for globs to match.
bool is_archive_name(std::string_view path);
bool is_numpy_name(std::string_view path);
/// HDF5 or NetCDF.
bool is_hdf5_name(std::string_view path);
bool is_csv_name(std::string_view path);
bool is_raw_name(std::string_view path);

/// Whether it is named like an image that has a decoder. Arrays in the same folder as such a file are skipped.
bool is_decodable_name(std::string_view path);
inline bool is_array_name(std::string_view path) {
  return is_numpy_name(path) || is_hdf5_name(path) || is_csv_name(path) || has_extension(path, ".mat");
}
/// The verdict on a file with an array's name in such a folder. It reads the start of a CSV or a MAT-file.
Skipped skipped_beside_images(StoredFile& file, std::string_view path);

/// Whether it is named like a CSV, or under --shape like raw bytes. Most such files are not containers.
bool may_hold_rows(std::string_view path, const ReadOptions& options);
/// Whether it has a name that a container shares with other things, such as CIFAR-100's "train", or a.mat.
bool has_shared_name(std::string_view path);
/// Whether it has such a name, and that container's signature.
bool begins_as_container(Stream& stream, std::string_view path);
/// Whether a file whose name leaves it open is a container, by either of these two ways.
bool holds_rows(StoredFile& file, std::string_view path, const ReadOptions& options);

/// Decompresses if need be, and opens what the content shows. An image or an unknown file comes as one nameless member.
/// The stream and the options must outlive the reader. Throws BrokenContainer.
std::unique_ptr<Reader> open_reader(Stream& stream, std::string_view path, const ReadOptions& options);

}  // namespace pixstat::inline formats
