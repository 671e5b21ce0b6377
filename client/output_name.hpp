#pragma once

#include <string>
#include <string_view>

/// A file's name must not promise another format than the file has. Any name without a well-known extension will do.
namespace pixstat::inline client {

/// Throws Error unless the name suits `content`, such as "a web page". `extensions` are written ".a .b", the usual one
/// first.
void check_output_name(const std::string& path, std::string_view content, std::string_view extensions);
/// The same for a scan's result. The Error also has the command that makes the other format of it.
void check_document_name(const std::string& path);

/// STEM.json or STEM-2.json, for a correction that must replace no file.
std::string unused_document_name(std::string_view stem);

}  // namespace pixstat::inline client
