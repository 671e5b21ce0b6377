#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace pixstat::inline conventions {

// A companion is a file that is read with an image beside it: a sidecar such as a.tif.msk, the data file of a detached
// header such as a.mhd, or the dataset.json that says what a volume's fourth axis is.

inline constexpr std::string_view tiff_extensions = ".tif .tiff .btf .tf8 .svs";

bool takes_sidecars(std::string_view image);
/// The paths at which this image's sidecars would lie. Empty for a format that has none.
std::vector<std::string> sidecars_of(std::string_view image);
/// The path of the file that this one is named after as a sidecar is, whatever its format. Empty for any other name.
std::string_view owner_of_sidecar(std::string_view path);

/// Whether it is named like a detached header. A Radiance image is too.
bool is_header_name(std::string_view path);
/// Whether it has one of the endings that data files usually have.
bool has_data_ending(std::string_view path);
/// The paths of the headers whose data file it would usually be.
std::vector<std::string> usual_headers_of(std::string_view path);
/// `ending` in the case of the path's own.
std::string in_case_of(std::string_view path, std::string_view ending);

inline constexpr std::string_view description_name = "dataset.json";

bool is_description_name(std::string_view path);
/// Where the description of this volume may lie, from its own folder. Empty for a format that needs none.
std::vector<std::string> descriptions_of(std::string_view volume);
/// Whether its format reads sidecars, a data file or a description.
bool may_have_companions(std::string_view path);

/// Whether it is the name of a folder of images in nnU-Net's layout, which is also the Medical Decathlon's.
bool is_nnunet_folder(std::string_view name);
bool is_nnunet_label_folder(std::string_view name);

}  // namespace pixstat::inline conventions
