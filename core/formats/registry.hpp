#pragma once

#include "core/formats/format.hpp"

namespace pixstat {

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

/// Decompresses if need be, and opens what the content shows. An image or an unknown file comes as one nameless member.
/// The stream and the options must outlive the reader. Throws BrokenContainer.
std::unique_ptr<Reader> open_reader(Stream& stream, std::string_view path, const ReadOptions& options);

}  // namespace pixstat
