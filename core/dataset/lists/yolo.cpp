#include "core/dataset/lists/yolo.hpp"

#include <fmt/format.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <climits>

#include "core/base/text.hpp"
#include "core/dataset/lists/fields.hpp"
#include "core/dataset/lists/text_list.hpp"

namespace pixstat::inline dataset {
namespace {

constexpr size_t max_yaml_bytes = size_t{256} << 10;
constexpr size_t max_train_paths = 1000;

Error yaml_refusal(const Source& file, std::string_view fault) {
  return {Failure::data, printable(fmt::format("{} {}", file.label, fault))};
}

/// The two keys of a data.yaml that say where its training images are.
struct YoloKeys {
  std::string path;
  std::vector<std::string> train;
};

std::string yaml_text(const Source& file, const Storage& storage) {
  ListFile input(file, storage);
  std::string text;
  for (std::string_view piece; !(piece = input.next_piece()).empty();) {
    text += piece;
    if (text.size() > max_yaml_bytes)
      throw yaml_refusal(file, fmt::format("is larger than {} KiB, the limit for YAML", max_yaml_bytes >> 10));
  }
  // yaml-cpp does not end a line at a lone CR, as YAML does.
  if (text.find('\n') == std::string::npos) std::ranges::replace(text, '\r', '\n');
  return text;
}

std::string path_in(const YAML::Node& node, const Source& file) {
  if (!node.IsScalar() || node.Scalar().size() > PATH_MAX || node.Scalar().find('\0') != std::string::npos)
    throw yaml_refusal(file, fmt::format("has something other than a path in line {}", node.Mark().line + 1));
  return with_slashes(node.Scalar());
}

std::vector<std::string> paths_in(const YAML::Node& node, const Source& file) {
  if (!node.IsSequence()) return {path_in(node, file)};
  if (node.size() > max_train_paths)
    throw yaml_refusal(file, fmt::format("has more than {} in train", count_of(max_train_paths, "path")));
  std::vector<std::string> paths;
  for (const auto& entry : node) paths.push_back(path_in(entry, file));
  return paths;
}

/// An alias shares its anchor's node, and nothing here goes more than two levels deep, so aliases cannot multiply.
YoloKeys read_yolo_keys(const Source& file, const Storage& storage) try {
  const YAML::Node document = YAML::Load(yaml_text(file, storage));
  std::map<std::string, std::optional<YAML::Node>> values;
  for (const auto& pair : document.IsMap() ? document : YAML::Node()) {
    const std::string& key = pair.first.Scalar();
    // The last of two equal keys holds, as in Python.
    if ((key == "path" || key == "train") && !pair.second.IsNull()) values[key].emplace(pair.second);
  }
  YoloKeys keys;
  if (const auto& path = values["path"]) keys.path = path_in(*path, file);
  if (const auto& train = values["train"]) keys.train = paths_in(*train, file);
  std::erase(keys.train, "");
  if (keys.train.empty())
    throw yaml_refusal(
        file, "has no path under the key train, as YOLO's data.yaml does; a project file goes to the option config");
  return keys;
} catch (const YAML::Exception& error) {
  throw yaml_refusal(file,
                     fmt::format("is not valid YAML: line {}: {}", error.mark.line + 1, error.msg.substr(0, 200)));
}

/// As it is spelled from `folder`. Empty if it is not there.
std::string find_split(const Source& folder, const std::string& path, const Storage& storage) {
  if (storage.type_at(place_in(folder, path)) != FileType::missing) return path;
  // Roboflow writes "../train/images" for a folder beside the file.
  const std::string nearer = path.starts_with("../") ? path.substr(3) : "";
  return !nearer.empty() && storage.type_at(place_in(folder, nearer)) != FileType::missing ? nearer : "";
}

struct YoloSplit {
  Source folder;
  std::vector<std::string> paths;
  Permit permit;
};

YoloSplit locate_split(const Source& file, const Storage& storage) {
  YoloKeys keys = read_yolo_keys(file, storage);
  const Source beside = folder_holding(file);
  const Permit permit = Permit::of(file.location, beside, storage.fetches);
  if (is_address(keys.path)) permit.check(keys.path);
  if (!permit.allows(keys.path)) keys.path.clear();
  for (const std::string& path : keys.train) permit.check(path);
  // Ultralytics starts a relative `path` at a folder "datasets", and an absolute one is often another machine's.
  std::vector<Source> folders{place_in(beside, keys.path)};
  if (!keys.path.empty()) {
    for (const char* const start : {"datasets", "../datasets", ".."})
      folders.push_back(place_in(place_in(beside, start), keys.path));
    folders.push_back(beside);
  }
  const auto holds_split = [&](const Source& folder) {
    return (is_web(folder.location) || storage.type_at(folder) == FileType::folder) &&
           !find_split(folder, keys.train.front(), storage).empty();
  };
  const auto found = std::ranges::find_if(folders, holds_split);
  YoloSplit split{found != folders.end() ? *found : folders.front()};
  split.permit = Permit::of(file.location, split.folder, storage.fetches);
  for (const std::string& path : keys.train) {
    split.paths.push_back(find_split(split.folder, path, storage));
    if (!split.paths.back().empty()) continue;
    const Source place = place_in(split.folder, path);
    storage.roots.check(place.location, place.label);
    throw yaml_refusal(file, fmt::format("names the training split {}, which does not exist", place.label));
  }
  return split;
}

class YoloList final : public ListedFeed {
 public:
  YoloList(YoloSplit split, const UnitId& top, const Storage& storage, const Selection& selection)
      : ListedFeed(
            {.base = split.folder, .storage = storage, .selection = selection, .top = top, .permit = split.permit},
            {""}),
        paths_(std::move(split.paths)) {}

 private:
  bool read_entry() override {
    if (next_ == paths_.size()) return false;
    const std::string& path = paths_[next_++];
    const FileType type = finder().type_of(path);
    if (type == FileType::file &&
        (has_extension(shown_address(path), ".txt .csv") || !is_data_name(shown_address(path)))) {
      const Source place = place_in(context().base, path);
      ListContext own = context();
      own.permit = Permit::of(place.location, own.base, own.storage.fetches);
      add_all(read_text_list({place, own.storage}, std::string(folder_of(path)), own));
    } else {
      add({{path}, type == FileType::folder});
    }
    return true;
  }

  std::vector<std::string> paths_;
  size_t next_ = 0;
};

}  // namespace

bool is_yolo_name(std::string_view path) {
  return has_extension(path, ".yaml .yml");
}

Source yolo_folder(const Source& file, const Storage& storage) {
  return locate_split(file, storage).folder;
}

std::unique_ptr<Feed> read_yolo_split(const Source& file, const UnitId& top, const Storage& storage,
                                      const Selection& selection) {
  return std::make_unique<YoloList>(locate_split(file, storage), top, storage, selection);
}

}  // namespace pixstat::inline dataset
