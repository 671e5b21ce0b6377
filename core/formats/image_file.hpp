#pragma once

#include "core/formats/format.hpp"

namespace pixstat::inline formats {

/// The unit of a file that is one image. It reads the file, tells its format and decodes it. `around` must outlive it.
std::unique_ptr<Unit> image_unit(SharedBytes file, std::string_view path, const Surroundings* around = nullptr);

/// Whether the file begins like an image, of a format with or without a decoder. A video needs its name.
bool holds_image(const ByteSource& file);
/// How much of a file is of use to a scan: all of an image that has a decoder, and otherwise its start.
uint64_t useful_bytes(const ByteSource& file);
/// That much of an archive's member. Throws BadImage or BrokenContainer.
SharedBytes read_member(const MemberFile& member, bool wants_all = false);

}  // namespace pixstat::inline formats
