#include "core/dataset/file_list.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "core/base/limits.hpp"
#include "core/base/path.hpp"
#include "core/base/text.hpp"
#include "core/dataset/folder.hpp"
#include "core/formats/registry.hpp"
#include "core/storage/stream.hpp"

namespace pixstat {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
constexpr std::string_view label_separators = " \t,;";
/// A path holds fewer separators than this, but a line with a caption or with boxes may hold thousands.
constexpr size_t max_readings = 32;

std::string with_slashes(std::string path) {
  std::replace(path.begin(), path.end(), '\\', '/');
  return path;
}

std::string_view unquoted(std::string_view line) {
  return line.size() > 1 && line.starts_with('"') && line.ends_with('"') ? line.substr(1, line.size() - 2) : line;
}

/// Only a whole line may name a folder: "cats 2/missing.jpg" does not mean "cats".
bool is_all_of(const std::string& path, std::string_view line) {
  return with_slashes(path) == with_slashes(std::string(unquoted(line)));
}

/// The paths that a line may mean, the longest first: names hold spaces, and labels follow them.
std::vector<std::string> readings_of(std::string_view line) {
  std::vector<std::string> paths;
  const size_t closing_quote = line.starts_with('"') ? line.find('"', 1) : std::string_view::npos;
  if (closing_quote != std::string_view::npos) paths.emplace_back(line.substr(1, closing_quote - 1));
  for (size_t end = 1; end < line.size() && paths.size() < max_readings; ++end) {
    if (label_separators.find(line[end]) != std::string_view::npos) paths.emplace_back(line.substr(0, end));
  }
  paths.emplace_back(line);
  std::reverse(paths.begin(), paths.end());
  for (size_t i = 0, count = paths.size(); i < count; ++i) {
    if (paths[i].find('\\') != std::string::npos) paths.push_back(with_slashes(paths[i]));
  }
  return paths;
}

class ListFeed : public Feed {
 public:
  ListFeed(const FileList& list, Source base, const Storage& storage, const Selection& selection)
      : label_(list.file.label),
        paths_(list.paths),
        base_(std::move(base)),
        storage_(storage),
        selection_(selection),
        stream_(open(list.file, storage), [](uint64_t) {}) {
    if (base_.location.empty()) base_.location = ".";
  }

  std::optional<Item> next() override {
    for (;;) {
      if (auto item = folder_ ? folder_->next() : std::nullopt) return item;
      folder_.reset();
      const std::string line = ahead_.empty() ? next_line() : std::exchange(ahead_, "");
      if (line.empty()) return std::nullopt;
      if (!line.starts_with('#') && std::exchange(is_first_line_, false) && is_lone_header(std::string(unquoted(line))))
        continue;
      if (auto item = visit(line)) return item;
    }
  }

 private:
  static File open(const Source& list, const Storage& storage) try {
    File file = File::open_stream(list.location);
    storage.roots.check(file, list.label);
    return file;
  } catch (const std::system_error& error) {
    throw cannot_read(list.label, error.code());
  }

  /// That is not blank. Empty at the end.
  std::string next_line() {
    for (std::string line; read_line(line);) {
      const std::string_view text =
          trimmed(std::string_view(line).substr(line.starts_with(byte_order_mark) ? byte_order_mark.size() : 0));
      if (text.find_first_not_of(label_separators) != std::string_view::npos) return std::string(text);
    }
    return "";
  }

  /// The name of a table's only column may be a folder's too, as "images" is.
  bool is_lone_header(const std::string& word) {
    if (!has_extension(label_, ".csv .tsv") || word.find_first_of("./\\") != std::string::npos) return false;
    for (const std::string& path : readings_of(word)) {
      if (type_of(path) == fs::file_type::regular) return false;
    }
    ahead_ = next_line();
    const std::string next = normal_path(with_slashes(std::string(unquoted(ahead_))));
    if (extension_of(next).empty() || type_of(next) == fs::file_type::directory) return false;
    if (type_of(word) != fs::file_type::directory || is_within(path_within(next), word)) return true;
    throw refusal(
        fmt::format("begins with {0}, which may be a header or a folder; remove the one, or write {0}/ for the other",
                    printable(word)));
  }

  /// A line ends at LF or CR, so CRLF adds an empty one.
  bool read_line(std::string& line) try {
    line.clear();
    for (;;) {
      if (unread_.empty()) unread_ = as_text(stream_.next_piece());
      if (unread_.empty()) return !line.empty();
      const size_t end = unread_.find_first_of("\r\n");
      line += unread_.substr(0, end);
      if (line.find('\0') != std::string::npos) throw refusal("holds NUL bytes, as UTF-16 does; save it as UTF-8");
      if (line.size() > limits::list_line_bytes) {
        throw refusal(fmt::format("has a line of more than {}", count_of(limits::list_line_bytes, "byte")));
      }
      unread_ = end == std::string_view::npos ? std::string_view() : unread_.substr(end + 1);
      if (end != std::string_view::npos) return true;
    }
  } catch (const std::system_error& error) {
    throw cannot_read(label_, error.code());
  }

  Error refusal(std::string_view fault) const {
    return {Failure::data, fmt::format("the list {} {}", printable(label_), fault)};
  }

  Source place_of(const std::string& path) const {
    if (path.starts_with('/')) return {path, path};
    return {join_path(base_.label, path), join_path(base_.location, path)};
  }

  /// The path within the source, as globs, groups, masks and shards see it, however the list spells it.
  std::string path_within(const std::string& path) {
    std::string normal = normal_path(path);
    if (normal == ".") return "";
    if (!normal.starts_with('/') && !normal.starts_with("../")) return normal;
    for (std::string_view start = normal; base_spelling_.empty() || !is_within(normal, base_spelling_);
         start = folder_of(start)) {
      if (start.empty()) return normal;
      std::error_code missing;
      if (fs::equivalent(place_of(std::string(start)).location, base_.location, missing)) base_spelling_ = start;
    }
    return normal.substr(std::min(normal.find_first_not_of('/', base_spelling_.size()), normal.size()));
  }

  fs::file_type type_of(const std::string& path) const {
    const Source place = place_of(path);
    storage_.roots.check(place.location, place.label);
    std::error_code ignored;
    return fs::status(place.location, ignored).type();
  }

  std::optional<Item> visit(std::string_view line) {
    const std::vector<std::string> paths = readings_of(from_path_column(line));
    // The plain case is left to the workers to open, side by side.
    if (paths.size() == 1 && !line.starts_with('#') && is_image_name(line) &&
        (!storage_.roots.is_set() || selection_.filter.excludes(path_within(paths[0])))) {
      return item_for(paths[0]);
    }
    for (const std::string& path : paths) {
      const fs::file_type type = type_of(path);
      if (type == fs::file_type::regular) return item_for(path);
      if (type == fs::file_type::directory && is_all_of(path, line)) {
        folder_ = walk_folder(place_of(path), listed(path), 0, storage_, selection_);
        return std::nullopt;
      }
    }
    if (line.starts_with('#')) return std::nullopt;
    const auto missing = std::find_if(paths.rbegin(), paths.rend(), [&](const std::string& path) {
      return is_image_name(path) || is_container_name(path);
    });
    if (missing != paths.rend()) return item_for(*missing);
    const bool is_header = !has_named_a_file_ && line.find_first_of("\t,;") != std::string_view::npos &&
                           line.find_first_of("./") == std::string_view::npos;
    return is_header ? std::nullopt : item_for(paths[0]);
  }

  /// In a table, a row's number or its label may come first.
  std::string_view from_path_column(std::string_view line) const {
    const size_t end = line.find_first_of("\t,;");
    const bool is_label =
        end != std::string_view::npos && line.substr(0, end).find_first_of("./") == std::string_view::npos;
    const auto names_nothing = [&](const std::string& path) {
      const fs::file_type type = type_of(path);  // A label is often its folder's name.
      return type == fs::file_type::not_found || (type == fs::file_type::directory && !is_all_of(path, line));
    };
    if (!is_label || line.starts_with('#') || line.find('.') == std::string_view::npos) return line;
    const std::vector<std::string> paths = readings_of(line);
    return std::all_of(paths.begin(), paths.end(), names_nothing) ? from_path_column(trimmed(line.substr(end + 1)))
                                                                  : line;
  }

  std::string listed(const std::string& path) {
    std::string within = path_within(path);
    if (paths_ != nullptr) *paths_ += Fingerprint::of(as_bytes(within));
    return within;
  }

  std::optional<Item> item_for(const std::string& path) {
    has_named_a_file_ = has_named_a_file_ || !extension_of(path).empty();
    Item item{listed(path)};
    const Source place = place_of(path);
    if (!selection_.wants(item.within()) || !selection_.owns(item.path)) return std::nullopt;
    item.claim = Claim::image;  // Whatever it is called.
    item.set_file(disk_file(place.location, is_container_name(path) ? place.label : item.path, storage_.roots));
    return item;
  }

  std::string label_;
  Fingerprint* paths_;
  Source base_;
  /// How the last line that led into it from outside named it.
  std::string base_spelling_;
  const Storage& storage_;
  const Selection& selection_;
  FileStream stream_;
  std::string_view unread_;
  std::string ahead_;
  bool is_first_line_ = true;
  bool has_named_a_file_ = false;
  std::unique_ptr<Feed> folder_;
};

}  // namespace

std::unique_ptr<Feed> read_file_list(const FileList& list, const Source& base, const Storage& storage,
                                     const Selection& selection) {
  return std::make_unique<ListFeed>(list, base, storage, selection);
}

}  // namespace pixstat
