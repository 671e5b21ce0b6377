// OME-TIFF describes its images in XML. Only the planes in the file itself are taken, so that the files of a set, which
// may each hold the whole description, count every plane once.
#include <pugixml.hpp>

#include <array>
#include <map>

#include "core/base/path.hpp"
#include "core/formats/images/tiff_stack.hpp"

namespace pixstat::inline formats {
namespace {

/// By their name without a namespace's prefix.
std::vector<pugi::xml_node> ome_children(pugi::xml_node parent, std::string_view wanted) {
  std::vector<pugi::xml_node> found;
  for (const pugi::xml_node child : parent.children()) {
    const std::string_view name = child.name();
    if (name.substr(name.find(':') + 1) == wanted) found.push_back(child);
  }
  return found;
}

BadImage bad_ome(const std::string& what) {
  return {ProblemKind::corrupt, "its OME description " + what};
}

/// One `Pixels` element, and the planes that it has in this file.
class OmeImage {
 public:
  OmeImage(pugi::xml_node pixels, const ImageInfo& page)
      : pixels_(pixels), order_(pixels.attribute("DimensionOrder").as_string("XYCZT")) {
    if (!order_.starts_with("XY") || order_.size() != 5 ||
        !std::is_permutation(order_.begin() + 2, order_.end(), "CZT"))
      throw bad_ome("has no valid DimensionOrder");
    order_.erase(0, 2);
    for (size_t i = 0; i < sizes_.size(); ++i) {
      const uint64_t size = pixels.attribute((std::string("Size") + order_[i]).c_str()).as_uint(1);
      // SizeC counts each sample of an RGB plane.
      sizes_[i] = std::max<uint64_t>(order_[i] == 'C' ? size / page.samples : size, 1);
    }
  }

  /// `is_here` says whether a TiffData's planes are in this file. `used` marks the directories that are taken.
  void find_planes(const std::function<bool(pugi::xml_node)>& is_here, std::vector<bool>& used) {
    std::vector<pugi::xml_node> runs = ome_children(pixels_, "TiffData");
    if (runs.empty()) runs.emplace_back();
    for (const pugi::xml_node run : runs) {
      if (is_here(run)) add_run(run, used);
    }
  }

  uint64_t channels() const { return sizes_[order_.find('C')]; }
  bool lacks_planes() const { return lacks_planes_; }
  /// For each frame and slice, the directory of each channel.
  const std::map<std::pair<uint64_t, uint64_t>, std::map<uint64_t, uint64_t>>& slices() const { return slices_; }

  /// Empty unless each of these has a name.
  std::vector<std::string> names_of(const std::vector<uint64_t>& wanted) const {
    const std::vector<pugi::xml_node> nodes = ome_children(pixels_, "Channel");
    std::vector<std::string> names;
    for (const uint64_t channel : wanted) {
      if (channel >= nodes.size() || *nodes[channel].attribute("Name").value() == '\0') return {};
      names.emplace_back(nodes[channel].attribute("Name").value());
    }
    return names;
  }

 private:
  void add_run(pugi::xml_node run, std::vector<bool>& used) {
    std::array<uint64_t, 3> at{};
    for (size_t i = 0; i < at.size(); ++i) {
      at[i] = run.attribute((std::string("First") + order_[i]).c_str()).as_uint();
      if (at[i] >= sizes_[i]) throw bad_ome("places a plane outside its image");
    }
    const uint64_t first = run.attribute("IFD").as_uint();
    const uint64_t unstated = run.attribute("IFD").empty() ? UINT32_MAX : 1;
    const uint64_t count = run.attribute("PlaneCount").as_uint(run.attribute("NumPlanes").as_uint(unstated));
    for (uint64_t directory = first; directory < first + count && at[2] < sizes_[2]; ++directory) {
      if (directory >= used.size() || used[directory]) {
        lacks_planes_ = true;
        return;
      }
      used[directory] = true;
      slices_[{at[order_.find('T')], at[order_.find('Z')]}][at[order_.find('C')]] = directory;
      for (size_t i = 0; ++at[i] == sizes_[i] && i < 2; ++i) at[i] = 0;
    }
  }

  pugi::xml_node pixels_;
  /// The fastest first, as are the sizes.
  std::string order_;
  std::array<uint64_t, 3> sizes_{};
  std::map<std::pair<uint64_t, uint64_t>, std::map<uint64_t, uint64_t>> slices_;
  bool lacks_planes_ = false;
};

/// Joins the slices that are like the file's first, of all its images.
class OmeSlices {
 public:
  explicit OmeSlices(const TiffPages& pages) : pages_(pages) {}

  void add(const OmeImage& image) {
    if (image.lacks_planes() && pages_.is_cut_short)
      throw BadImage(ProblemKind::truncated, "the file ends before the last page of its stack");
    is_incomplete_ = is_incomplete_ || image.lacks_planes();
    for (const auto& [position, planes] : image.slices()) add_slice(image, planes);
  }

  std::optional<DescribedPages> finish() {
    if (stack_.order.empty()) return std::nullopt;
    if (is_incomplete_) stack_.notes.push_back(Note::images_missing);
    if (has_channels_elsewhere_) {
      stack_.notes.push_back(Note::channels_elsewhere);
      stack_.channel_names.clear();
    }
    stack_.directories = pages_.all;
    stack_.is_microscopy = true;
    const PageAxis slices{'Z', stack_.order.size() / channels_.size()};
    return DescribedPages{{slices, {'C', channels_.size()}}, true, std::move(stack_)};
  }

 private:
  void add_slice(const OmeImage& image, const std::map<uint64_t, uint64_t>& planes) {
    std::vector<uint64_t> channels;
    bool fits = true;
    for (const auto& [channel, directory] : planes) {
      channels.push_back(channel);
      fits = fits && pages_.like_first[directory];
    }
    if (fits && stack_.order.empty()) {
      channels_ = channels;
      stack_.channel_names = image.names_of(channels);
      has_channels_elsewhere_ = channels.size() < image.channels() && !image.lacks_planes();
    }
    if (!fits || channels != channels_ || image.names_of(channels) != stack_.channel_names) {
      is_incomplete_ = true;
      return;
    }
    for (const auto& [channel, directory] : planes) stack_.order.push_back(directory);
  }

  const TiffPages& pages_;
  TiffStack stack_{.order = {}};
  std::vector<uint64_t> channels_;
  bool is_incomplete_ = false;
  bool has_channels_elsewhere_ = false;
};

}  // namespace

std::optional<DescribedPages> describe_ome(std::string_view description, std::string_view file_name,
                                           const ImageInfo& page, const TiffPages& pages) {
  if (description.find("OME") == std::string_view::npos) return std::nullopt;
  pugi::xml_document tree;
  const auto result =
      tree.load_buffer(description.data(), description.size(), pugi::parse_default, pugi::encoding_utf8);
  if (result.status == pugi::status_out_of_memory) throw std::bad_alloc();
  if (!result) return std::nullopt;
  const std::vector<pugi::xml_node> roots = ome_children(tree, "OME");
  if (roots.empty()) return std::nullopt;

  const std::string_view own_id = roots[0].attribute("UUID").value();
  const auto is_here = [&](pugi::xml_node run) {
    const std::vector<pugi::xml_node> ids = ome_children(run, "UUID");
    if (ids.empty()) return true;
    return own_id.empty() ? name_in(ids[0].attribute("FileName").value()) == file_name : ids[0].child_value() == own_id;
  };
  OmeSlices slices(pages);
  std::vector<bool> used(pages.all.size());
  for (const pugi::xml_node node : ome_children(roots[0], "Image")) {
    for (const pugi::xml_node pixels : ome_children(node, "Pixels")) {
      OmeImage image(pixels, page);
      image.find_planes(is_here, used);
      slices.add(image);
    }
  }
  return slices.finish();
}

}  // namespace pixstat::inline formats
