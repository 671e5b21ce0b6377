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
/// Whether it is named like an image that has a decoder. Arrays in the same folder as such a file are skipped.
bool is_decodable_name(std::string_view path);
bool is_array_name(std::string_view path);
/// What is recorded of a file with an array's name in such a folder. It reads the start of a CSV or a MAT-file.
Skipped skipped_beside_images(StoredFile& file, std::string_view path);

/// Whether a container shares this name with other things, as with a.csv, a.mat and CIFAR-100's "train".
bool has_shared_name(std::string_view path, const ReadOptions& options);
/// Whether it has such a name, and its first bytes do not rule that container out.
bool may_be_container(Stream& stream, std::string_view path, const ReadOptions& options);
/// Whether it has such a name, and is that container.
bool holds_units(StoredFile& file, std::string_view path, const ReadOptions& options);
/// For bytes that have no name.
bool begins_as_container(Bytes head);

/// The containers that are folders.
std::span<const Format* const> folder_formats();

/// For a container that is a folder. The options must outlive the reader.
std::unique_ptr<Reader> open_folder_reader(const Format& format, const std::shared_ptr<const StoredFolder>& folder,
                                           std::string_view path, const ReadOptions& options);
/// Decompresses if need be, and opens what the content shows. An image or an unknown file comes as one nameless member.
/// The stream and the options must outlive the reader. Throws BrokenContainer.
std::unique_ptr<Reader> open_reader(Stream& stream, std::string_view path, const ReadOptions& options);

}  // namespace pixstat::inline formats
