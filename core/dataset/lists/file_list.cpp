#include "core/dataset/lists/file_list.hpp"

#include "core/base/advice.hpp"
#include "core/base/text.hpp"
#include "core/conventions/folders.hpp"
#include "core/dataset/lists/coco.hpp"
#include "core/dataset/lists/json_list.hpp"
#include "core/dataset/lists/table_list.hpp"
#include "core/dataset/lists/text_list.hpp"
#include "core/dataset/lists/yolo.hpp"
#include "core/formats/tables/json_rows.hpp"
#include "core/formats/tables/table.hpp"
#include "core/fs/location.hpp"

namespace pixstat::inline dataset {
namespace {

struct ListHome {
  Source dataset;
  /// The list's own folder, from there.
  std::string start;
};

Source without_closing_slash(Source place) {
  for (std::string* const path : {&place.label, &place.location}) path->erase(path->find_last_not_of('/') + 1);
  return place;
}

ListHome home_of(const Source& list, const Storage& storage) {
  const Source own = folder_holding(list);
  const std::string path = canonical_location(own.location);
  const size_t depth = depth_of_list(path, list.label);
  const std::string up = depth == 0 ? "" : depth == 1 ? ".." : "../..";
  const Source above = place_in(own, up);
  if (up.empty() || list.location == "-" || is_web(list.location) || storage.type_at(above) != FileType::folder)
    return {own};
  const std::string_view top = depth == 1 ? folder_of(path) : folder_of(folder_of(path));
  return {{is_address(above.label) ? normal_location(above.label) : normal_path(above.label), above.location},
          path.substr(top.size() + 1)};
}

/// Empty unless the list lies in a folder below `base`.
std::string folder_below(const Source& base, const Source& list) {
  const std::string top = canonical_location(base.location);
  const std::string own = canonical_location(folder_holding(list).location);
  return !top.empty() && own.size() > top.size() && is_within(own, top) ? own.substr(top.size() + 1) : "";
}

auto reader_for(ListFile& file) {
  if (is_table_name(file.label())) return read_table_list;
  if (has_extension(file.label(), json_lines_extensions)) return read_json_list;
  return begins_as_json(file) ? read_coco_list : read_text_list;
}

}  // namespace

Source dataset_folder_of(const Source& list, const Storage& storage) {
  return home_of(list, storage).dataset;
}

std::unique_ptr<Feed> read_file_list(const FileList& list, const std::optional<Source>& source, const Storage& storage,
                                     const Selection& selection) {
  if (is_yolo_name(list.file.label)) throw Error(Failure::usage, "give a YAML file as the source, not as a list");
  const bool is_of_container = source && (is_stream(*source) || Finder(*source, {}, storage).is_container(""));
  ListHome home = source ? ListHome{*source} : home_of(list.file, storage);
  if (is_of_container)
    home.dataset = is_stream(*source) ? Source{"", "."} : folder_holding(without_closing_slash(*source));
  ListFile file(list.file, storage, source ? "list" : "");
  const auto read = reader_for(file);
  if (read == read_coco_list && !list.column.empty())
    throw Error(Failure::usage, "a COCO file has no columns; leave out the option list_column",
                {without_option("list_column")});
  Permit permit = Permit::of(list.file.location, home.dataset, storage.fetches);
  permit.is_confined = list.is_confined;
  return read(std::move(file), home.start,
              {home.dataset,
               storage,
               selection,
               list.paths,
               is_of_container ? source : std::nullopt,
               list.column,
               {},
               std::move(permit),
               folder_below(home.dataset, list.file),
               list.on_address});
}

}  // namespace pixstat::inline dataset
