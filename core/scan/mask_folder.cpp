#include "core/scan/mask_folder.hpp"

#include <fmt/format.h>

#include <map>
#include <mutex>

#include "core/base/packing.hpp"
#include "core/base/path.hpp"
#include "core/base/shortage.hpp"
#include "core/base/text.hpp"
#include "core/conventions/clips.hpp"
#include "core/conventions/words.hpp"
#include "core/dataset/companions.hpp"
#include "core/dataset/source.hpp"
#include "core/formats/image_file.hpp"
#include "core/formats/registry.hpp"
#include "core/layout/channel_tokens.hpp"
#include "core/layout/series.hpp"

namespace pixstat::inline scanning {
namespace {

/// Listings of earlier folders are kept, since an archive may go back and forth between them.
constexpr size_t max_listed_names = 200'000;

class MaskFolder final : public MaskSource {
 public:
  MaskFolder(Source folder, Storage storage, bool heeds_exif, std::string axes)
      : folder_(std::move(folder)),
        storage_(std::move(storage)),
        rule_{.heeds_exif = heeds_exif},
        options_{.axes = std::move(axes)} {}

  std::optional<std::string> version(const UnitId& image) override try {
    const std::string path = path_for(image.image_path());
    const auto file = file_at(path);
    const FileVersion found = version_of(*file);
    const Folder folder = folder_at(path);
    const std::optional<std::string> companions =
        version_of_companions(surroundings_of(path, *file, &folder, &options_));
    if (found.identity.empty() || !companions) return std::nullopt;
    return found.identity + found.state + *companions;
  } catch (const std::runtime_error&) {
    return std::nullopt;  // Loading it will say what is wrong.
  }

  Found load(const UnitId& image, PixelSink& sink) override {
    const std::string path = path_for(image.image_path());
    const auto file = file_at(path);
    try {
      const SharedBytes bytes = file->open(nullptr);
      if (!bytes) throw BadImage(ProblemKind::unreadable, "it is not a regular file");
      const Folder folder = folder_at(path);
      Surroundings around = surroundings_of(path, *file, &folder, &options_);
      around.may_be_labels = true;
      return {decode_mask(*image_unit(bytes, path, &around), rule_, sink).mask};
    } catch (const BadImage& error) {
      throw BadImage(error.kind(), fmt::format("its mask {}: {}", path, error.what()));
    } catch (const std::system_error& error) {
      throw_if_shortage(error.code());
      storage_.roots.check(place_of(path).location, file->label());
      if (!is_about_the_file(error.code())) throw cannot_read(file->label(), error.code());
      throw BadImage(ProblemKind::unreadable, fmt::format("its mask {}: {}", path, error.code().message()));
    }
  }

 private:
  /// Files' names, each by its stem and, if it has a word such as "mask", by the sample that it names.
  using MaskNames = std::multimap<std::string, std::string, std::less<>>;

  Source place_of(const std::string& path) const {
    return {join_path(folder_.label, path), join_path(folder_.location, path)};
  }

  std::unique_ptr<StoredFile> file_at(const std::string& path) const { return storage_.file_at(place_of(path)); }

  Folder folder_at(const std::string& path) const {
    return {storage_.tree_of(folder_), folder_holding(place_of(path))};
  }

  MaskNames list(const std::string& folder) const {
    MaskNames listing;
    for (const std::string& name : storage_.names_in(place_of(folder))) {
      if (!is_image_name(name) || is_clip_name(name) || name.starts_with('.')) continue;
      listing.emplace(without_extension(without_compression(name)), name);
      if (!find_marker(name).word.empty()) listing.emplace(sample_key(name), name);
    }
    return listing;
  }

  /// Where there is no listing, only the usual names can be tried.
  std::string guessed_path(std::string_view image) const {
    const std::string stem(without_extension(without_compression(image)));
    for (const std::string& path : {stem + ".png", std::string(image), stem + "_mask.png"}) {
      if (storage_.type_at(place_of(path)) == FileType::file) return path;
    }
    throw BadImage(ProblemKind::unreadable,
                   fmt::format("it has no mask {0}.png, {0}_mask.png or of its own name", stem));
  }

  std::string path_for(std::string_view image) {
    // Such a path could lead back to the image itself.
    if (image.starts_with("../"))
      throw BadImage(ProblemKind::unreadable, "it has no mask, because its path points outside the source");
    if (!storage_.tree_of(folder_)->can_list()) return guessed_path(image);

    const std::string folder(folder_of(image));
    const std::lock_guard lock(mutex_);
    if (!listings_.contains(folder)) {
      if (listed_names_ > max_listed_names) {
        listings_.clear();
        listed_names_ = 0;
      }
      listed_names_ += 1 + listings_.emplace(folder, list(folder)).first->second.size();
    }
    const MaskNames& listing = listings_.at(folder);
    const std::string_view stem = without_extension(without_compression(image));
    auto [first, end] = listing.equal_range(name_in(stem));
    if (first == end) std::tie(first, end) = listing.equal_range(sample_key(name_in(image)));
    // The channels case_0000 and case_0001 share the mask named case.
    const std::string token = find_channel_token(name_in(stem)).name;
    if (first == end && !token.empty() && stem.ends_with('_' + token))
      std::tie(first, end) = listing.equal_range(name_in(stem.substr(0, stem.size() - token.size() - 1)));
    if (first == end) throw BadImage(ProblemKind::unreadable, fmt::format("it has no mask {0}.* or {0}_mask.*", stem));
    if (std::next(first) != end) {
      throw BadImage(ProblemKind::mismatch,
                     fmt::format("it has several masks: {} and {}", std::min(first->second, std::next(first)->second),
                                 std::max(first->second, std::next(first)->second)));
    }
    return join_path(folder, first->second);
  }

  Source folder_;
  Storage storage_;
  MaskRule rule_;
  ReadOptions options_;

  std::mutex mutex_;
  std::map<std::string, MaskNames> listings_;
  size_t listed_names_ = 0;
};

}  // namespace

std::unique_ptr<MaskSource> open_mask_folder(Source folder, Storage storage, bool heeds_exif, std::string axes) {
  storage.roots.check(folder.location, folder.label);
  if (storage.tree_of(folder)->can_list() && storage.type_at(folder) != FileType::folder) {
    throw Error(Failure::not_found, fmt::format("{} is not a folder, so it holds no masks", printable(folder.label)));
  }
  return std::make_unique<MaskFolder>(std::move(folder), std::move(storage), heeds_exif, std::move(axes));
}

}  // namespace pixstat::inline scanning
