#include "core/conventions/companions.hpp"

#include <array>

#include "core/base/path.hpp"
#include "core/base/text.hpp"
#include "core/conventions/words.hpp"

namespace pixstat::inline conventions {
namespace {

constexpr std::array<std::string_view, 3> sidecar_endings{".aux.xml", ".msk", ".MSK"};

}  // namespace

bool takes_sidecars(std::string_view image) {
  return has_extension(image, tiff_extensions);
}

std::vector<std::string> sidecars_of(std::string_view image) {
  std::vector<std::string> paths;
  if (!takes_sidecars(image)) return paths;
  for (const std::string_view ending : sidecar_endings) paths.push_back(std::string(image).append(ending));
  return paths;
}

std::string_view owner_of_sidecar(std::string_view path) {
  for (const std::string_view ending : sidecar_endings) {
    if (path.ends_with(ending)) return path.substr(0, path.size() - ending.size());
  }
  return {};
}

bool is_header_name(std::string_view path) {
  return has_extension(path, ".hdr .nhdr .mhd") ||
         (has_extension(path, ".gz") && has_extension(without_extension(path), ".hdr"));
}

bool has_data_ending(std::string_view path) {
  return has_extension(without_compression(path), ".img .raw .zraw .dat .bsq .bil .bip .bin");
}

std::vector<std::string> usual_headers_of(std::string_view path) {
  if (extension_of(path).empty()) return {std::string(path) + ".hdr"};
  if (!has_data_ending(path)) return {};
  std::vector<std::string> headers{std::string(path) + ".hdr"};
  for (const std::string_view ending : {".hdr", ".nhdr", ".mhd"})
    headers.push_back(std::string(without_extension(without_compression(path))) + in_case_of(path, ending));
  if (has_extension(without_compression(path), ".img"))
    headers.push_back(std::string(without_extension(without_compression(path))) + in_case_of(path, ".hdr.gz"));
  return headers;
}

std::string in_case_of(std::string_view path, std::string_view ending) {
  const std::string_view own = extension_of(without_compression(path));
  return own != lower_case(own) ? upper_case(ending) : std::string(ending);
}

bool is_description_name(std::string_view path) {
  return name_in(path) == description_name;
}

std::vector<std::string> descriptions_of(std::string_view volume) {
  if (!has_extension(without_compression(volume), ".nii .hdr")) return {};
  return {std::string(description_name), join_path("..", description_name)};
}

bool may_have_companions(std::string_view path) {
  return takes_sidecars(path) || is_header_name(path) || !descriptions_of(path).empty();
}

bool is_nnunet_folder(std::string_view name) {
  return is_one_of(name.substr(0, name.find('.')), "imagestr imagests");  // It may be an archive.
}

bool is_nnunet_label_folder(std::string_view name) {
  return is_one_of(name, "labelstr labelsts");
}

}  // namespace pixstat::inline conventions
