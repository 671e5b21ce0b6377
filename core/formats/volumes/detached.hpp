#pragma once

#include "core/conventions/companions.hpp"
#include "core/formats/format.hpp"

// A detached header is a unit whose samples lie in a data file: a.mhd and a.raw, a.hdr and a.img.
namespace pixstat::inline formats {

inline constexpr size_t max_volume_header_bytes = size_t{4} << 20;

/// For ENVI and NIfTI, whose headers do not name their data file.
std::vector<std::string> usual_data_names(std::string_view header_name, std::string_view endings);

/// Where this file's data file may lie, from its own folder; the first that exists counts. Empty if it is no detached
/// header, or not a valid one.
std::vector<std::string> data_names_of(std::string_view path, const ByteSource& header);
/// Where none of those exists, the data file may be a namesake of the header with exactly this size. None if it may
/// not.
std::optional<uint64_t> data_bytes_of(const ByteSource& header);
/// Whether it differs from the header's path in its ending alone, and that is not one of another format.
bool may_be_data_of(std::string_view header_path, std::string_view path);

/// A name that a header gives, as `data_names_of` should list it. Throws BadImage if it leaves the header's folder.
std::string checked_data_name(std::string_view name);
/// Has `decode` read the header's companion. `names` are as from `data_names_of`. Throws BadImage.
void with_data_file(const ImageFile& header, const std::vector<std::string>& names, PixelSink& sink,
                    const std::function<void(const ByteSource& data, std::string_view name)>& decode);

}  // namespace pixstat::inline formats
