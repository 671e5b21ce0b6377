#pragma once

#include "core/base/atomic_file.hpp"
#include "core/manifest/manifest.hpp"

namespace pixstat::inline manifest {

enum class ManifestFormat : uint8_t { csv, jsonl };
inline constexpr std::array<std::string_view, 2> manifest_format_names{"csv", "jsonl"};

/// By the file's ending. Throws Error.
ManifestFormat manifest_format_of(const std::string& path);

/// Hands over pieces of about 1 MiB. Throws Error.
void write_manifest(const Manifest& manifest, ManifestFormat format, const TakeText& take);
/// In the format of the file's ending.
void save_manifest(const Manifest& manifest, const std::string& path);

/// A field of a CSV file that a spreadsheet takes for text, and that still leads to the file.
std::string path_field(const std::string& path);
/// The same for other text.
std::string text_field(const std::string& text);

}  // namespace pixstat::inline manifest
