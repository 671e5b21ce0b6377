// Finds the arrays of a Zarr store, and the full level of each pyramid.

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <set>

#include "core/base/path.hpp"
#include "core/base/python_json.hpp"
#include "core/base/text.hpp"
#include "core/conventions/header_classes.hpp"
#include "core/formats/chunked/zarr_array.hpp"
#include "core/formats/chunked/zarr_pyramid.hpp"
#include "core/formats/format.hpp"
#include "core/fs/folder.hpp"

namespace pixstat::inline formats {
namespace {

constexpr size_t max_zarr_depth = 32;

/// Empty if the axes are not those of an image. Before version 0.3, they were always five.
std::string ome_letters(const Json& multiscale, size_t rank) {
  std::string letters = multiscale.contains("axes") ? "" : "TCZHW";
  for (const Json& axis : multiscale.value("axes", Json())) {
    const std::string name = lower_case((axis.is_string() ? axis : axis.at("name")).get<std::string>());
    const std::string type =
        axis.is_object() && axis.value("type", Json()).is_string() ? axis["type"].get<std::string>() : "";
    const size_t usual = name.size() == 1 ? std::string_view("tczyx").find(name) : std::string::npos;
    const char letter = type == "time" ? 'T' : type == "channel" ? 'C' : usual < 5 ? "TCZHW"[usual] : '?';
    letters += letters.find(letter) == std::string::npos ? letter : '?';
  }
  const bool has_plane = letters.find('H') != std::string::npos && letters.find('W') != std::string::npos;
  return letters.size() == rank && has_plane ? letters : "";
}

/// Bio-Formats names the pictures that come with a slide "label image", or "a.czi [macro image]".
std::string_view ome_class(const Json& ome, const Json& multiscale) {
  if (ome.contains("image-label")) return segmentation_class;
  const Json name = multiscale.value("name", Json());
  if (!name.is_string()) return "";
  std::string words = lower_case(name.get<std::string>());
  if (words.ends_with(']')) words = words.substr(0, words.size() - 1).substr(words.rfind('[') + 1);
  constexpr auto previews = std::to_array<std::string_view>(
      {"label image", "macro image", "macro", "macro mask image", "overview image", "thumbnail", "thumbnail image"});
  return std::ranges::count(previews, words) > 0 ? preview_class : "";
}

class ZarrWalk {
 public:
  ZarrWalk(std::shared_ptr<const StoredFolder> store, bool wants_labels)
      : store_(std::move(store)), wants_labels_(wants_labels) {}

  std::vector<ChunkedArray> arrays() try {
    visit("", 0);
    return std::move(arrays_);
  } catch (const Json::exception& error) {
    throw invalid(reason_of(error));
  } catch (const std::logic_error& error) {
    throw invalid(reason_of(error));
  }

 private:
  struct Node {
    /// Null for a group.
    Json array;
    Json attributes;
  };

  BrokenContainer invalid(const std::string& why) const {
    return BrokenContainer{
        fmt::format("has invalid Zarr metadata{}: {}", at_.empty() ? "" : " in " + printable(at_), why)};
  }

  /// Null if there is no such file.
  Json read(const std::string& path) const {
    const SharedBytes file = store_->open(path);
    if (!file) return {};
    if (file->size() > limits::json_file_bytes) throw invalid("the file is too large");
    Buffer text(file->size());
    text.resize(file->read_at(0, text.writable()));
    try {
      Json json = parse_json(with_quoted_nans(as_text(text.bytes())), name_in(path), Failure::data);
      if (!json.is_object()) throw invalid(fmt::format("{} is not a JSON object", name_in(path)));
      return json;
    } catch (const Error& error) {
      throw invalid(error.what());
    }
  }

  Node node_at(const std::string& path) {
    at_ = path;
    if (Json json = read(join_path(path, "zarr.json")); !json.is_null()) {
      Json attributes = json.value("attributes", Json::object());
      return {json.at("node_type") == "array" ? std::move(json) : Json(), std::move(attributes)};
    }
    Json attributes = read(join_path(path, ".zattrs"));
    return {read(join_path(path, ".zarray")), attributes.is_null() ? Json::object() : std::move(attributes)};
  }

  void visit(const std::string& path, size_t depth) {
    if (depth > max_zarr_depth || ++nodes_ > max_arrays_in_file) {
      throw BrokenContainer(fmt::format("has more than {} groups and arrays, or groups nested more than {} deep",
                                        with_commas(max_arrays_in_file), max_zarr_depth));
    }
    const Node node = node_at(path);
    if (!node.array.is_null()) return arrays_.push_back(zarr_array(store_, path, node.array, node.attributes));
    const Json& ome = node.attributes.contains("ome") ? node.attributes["ome"] : node.attributes;
    const Json multiscales = ome.value("multiscales", Json());
    const bool is_pyramid = multiscales.is_structured() && !multiscales.empty();
    if (is_pyramid && multiscales.is_array() && add_ome_image(path, ome, depth)) return;
    const size_t first = arrays_.size();
    visit_members(path, depth);
    at_ = path;
    if (is_pyramid) find_full_levels(multiscales, path, std::span(arrays_).subspan(first));
  }

  /// Without listings, the names come from the copy of all metadata that a store may have at its top.
  std::vector<std::string> members_of(const std::string& path) {
    if (store_->can_list()) return store_->folders_in(path);
    if (!consolidated_) consolidated_ = consolidated_nodes();
    std::vector<std::string> names;
    for (const std::string& node : *consolidated_) {
      if (folder_of(node) == path && !name_in(node).empty()) names.emplace_back(name_in(node));
    }
    return names;
  }

  std::set<std::string> consolidated_nodes() const {
    std::set<std::string> nodes;
    if (const Json top = read("zarr.json"); top.contains("/consolidated_metadata/metadata"_json_pointer)) {
      for (const auto& node : top["consolidated_metadata"]["metadata"].items()) nodes.insert(node.key());
    } else if (const Json all = read(".zmetadata"); all.contains("metadata")) {
      for (const auto& file : all["metadata"].items()) nodes.emplace(folder_of(file.key()));
    } else {
      throw BrokenContainer(
          "is a Zarr group without consolidated metadata, so only the address of one of its arrays "
          "can be read");
    }
    return nodes;
  }

  void visit_members(const std::string& path, size_t depth) {
    for (const std::string& name : members_of(path)) {
      if (!name.starts_with('.')) visit(join_path(path, name), depth + 1);
    }
  }

  /// The arrays in an image's group "labels".
  std::vector<ChunkedArray> labels_of(const std::string& path, size_t depth) {
    if (!wants_labels_ || std::ranges::count(members_of(path), "labels") == 0) return {};
    std::vector<ChunkedArray> others = std::exchange(arrays_, {});
    visit_members(join_path(path, "labels"), depth + 1);
    return std::exchange(arrays_, std::move(others));
  }

  /// False if the levels are groups, as in ndpyramid. The lower levels are not visited.
  bool add_ome_image(const std::string& path, const Json& ome, size_t depth) {
    const Json& multiscale = ome["multiscales"].at(0);
    const std::string level = normal_path(multiscale.at("datasets").at(0).at("path").get<std::string>());
    if (level.starts_with('/') || level.starts_with("..") || level.find('\0') != std::string::npos)
      throw invalid("the path of its full level points outside its group");
    const std::string level_path = join_path(path, level);
    const Node node = node_at(level_path);
    if (node.array.is_null()) {
      if (store_->open(join_path(level_path, "zarr.json")) || store_->open(join_path(level_path, ".zgroup")))
        return false;
      throw invalid("the array of the full level is missing");
    }

    // Without OME's keys it is a pyramid of xarray's, whose conventions then hold.
    const bool is_ome = multiscale.contains("axes") || multiscale.contains("version") || ome.contains("omero");
    ChunkedArray array = zarr_array(store_, level_path, node.array, node.attributes, is_ome);
    at_ = array.name = path;
    array.is_declared_image = true;
    array.header_class = ome_class(ome, multiscale);
    array.letters = ome_letters(multiscale, array.shape.size());
    for (const Json& channel : ome.value("omero", Json::object()).value("channels", Json())) {
      if (channel.value("label", Json()).is_string())
        array.channel_names.push_back(channel["label"].get<std::string>());
    }
    array.labels = labels_of(path, depth);
    arrays_.push_back(std::move(array));
    return true;
  }

  std::shared_ptr<const StoredFolder> store_;
  bool wants_labels_;
  std::vector<ChunkedArray> arrays_;
  size_t nodes_ = 0;
  std::optional<std::set<std::string>> consolidated_;
  /// The node that is being read, for messages.
  std::string at_;
};

std::unique_ptr<Reader> open_zarr(const std::shared_ptr<const StoredFolder>& store, std::string_view path,
                                  const ReadOptions& options) {
  return open_chunked_arrays(ArrayList::of(ZarrWalk(store, options.wants_labels).arrays()), path, options);
}

/// Metadata, or a chunk such as 7, 0.1.2 or c.0.1.
bool is_zarr_part(std::string_view name) {
  return name == ".zarray" || name == ".zgroup" || name == ".zattrs" || name == "zarr.json" ||
         name.find_first_not_of("0123456789.", name.starts_with('c') ? 1 : 0) == std::string_view::npos;
}

}  // namespace

extern const Format zarr_format{.name = "Zarr",
                                .takes_conditions = true,
                                .markers = ".zarray .zgroup zarr.json",
                                .folder_extension = ".zarr",
                                .is_part = is_zarr_part,
                                .open_folder = open_zarr};

}  // namespace pixstat::inline formats
