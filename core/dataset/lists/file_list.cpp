#include "core/dataset/lists/file_list.hpp"

#include "core/base/text.hpp"
#include "core/dataset/lists/coco.hpp"
#include "core/dataset/lists/text_list.hpp"
#include "core/dataset/lists/yolo.hpp"

namespace pixstat::inline dataset {
namespace {

struct ListHome {
  Source dataset;
  /// The list's own folder, from there.
  std::string start;
};

ListHome home_of(const Source& list, const Storage& storage) {
  const Source own = folder_holding(list);
  const std::string path = canonical_location(own.location);
  const std::string name = lower_case(name_in(path));
  std::string up;
  if (name == "imagesets" || (name.starts_with("annotation") && has_extension(list.label, ".json"))) {
    up = "..";
  } else if (lower_case(name_in(folder_of(path))) == "imagesets") {
    up = "../..";
  }
  const Source above = place_in(own, up);
  if (up.empty() || list.location == "-" || storage.type_at(above) != FileType::folder) return {own};
  const std::string_view top = up == ".." ? folder_of(path) : folder_of(folder_of(path));
  return {{normal_path(above.label), above.location}, path.substr(top.size() + 1)};
}

}  // namespace

Source dataset_folder_of(const Source& list, const Storage& storage) {
  return home_of(list, storage).dataset;
}

std::unique_ptr<Feed> read_file_list(const FileList& list, const std::optional<Source>& source, const Storage& storage,
                                     const Selection& selection) {
  if (is_yolo_name(list.file.label)) throw Error(Failure::usage, "give a YAML file as the source, without --list");
  const bool is_of_container = source && storage.type_at(*source) == FileType::file;
  const ListHome home =
      source ? ListHome{is_of_container ? folder_holding(*source) : *source} : home_of(list.file, storage);
  ListFile file(list.file, storage);
  const bool is_coco = begins_as_json(file);
  if (is_coco && !list.column.empty())
    throw Error(Failure::usage, "a COCO file has no columns; leave out --list-column");
  const auto read = is_coco ? read_coco_list : read_text_list;
  return read(std::move(file), home.start,
              {home.dataset, storage, selection, list.paths, is_of_container, list.column});
}

}  // namespace pixstat::inline dataset
