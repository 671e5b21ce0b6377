#include "core/source/file_list.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "core/base/limits.hpp"
#include "core/base/path.hpp"
#include "core/base/text.hpp"
#include "core/source/containers.hpp"
#include "core/source/folder.hpp"
#include "core/source/stream.hpp"

namespace pixstat {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
constexpr std::string_view label_separators = " \t,;";
/// A path holds fewer separators than this, but a line with a caption or with boxes may hold thousands.
constexpr size_t most_readings = 32;

/// The paths that a line may mean, the longest first: names hold spaces, and labels follow them.
std::vector<std::string> readings_of(std::string_view line) {
  std::vector<std::string> paths;
  const size_t closing_quote = line.starts_with('"') ? line.find('"', 1) : std::string_view::npos;
  if (closing_quote != std::string_view::npos) paths.emplace_back(line.substr(1, closing_quote - 1));
  for (size_t end = 1; end < line.size() && paths.size() < most_readings; ++end) {
    if (label_separators.find(line[end]) != std::string_view::npos) paths.emplace_back(line.substr(0, end));
  }
  paths.emplace_back(line);
  std::reverse(paths.begin(), paths.end());
  for (size_t i = 0, count = paths.size(); i < count; ++i) {
    if (paths[i].find('\\') == std::string::npos) continue;
    std::string from_windows = paths[i];
    std::replace(from_windows.begin(), from_windows.end(), '\\', '/');
    paths.push_back(std::move(from_windows));
  }
  return paths;
}

class FileList : public Feed {
 public:
  FileList(const Source& list, Source base, const Reading& reading)
      : label_(list.label), base_(std::move(base)), reading_(reading), stream_(open(list, reading), [](uint64_t) {}) {}

  std::optional<Item> next() override {
    for (std::string line;;) {
      if (auto item = folder_ ? folder_->next() : std::nullopt) return item;
      folder_.reset();
      if (!read_line(line)) return std::nullopt;
      std::string_view text = line;
      if (text.starts_with(byte_order_mark)) text.remove_prefix(byte_order_mark.size());
      if (auto item = visit(trimmed(text))) return item;
    }
  }

 private:
  static File open(const Source& list, const Reading& reading) try {
    File file = File::open_stream(list.location);
    reading.fence.check(file, list.label);
    return file;
  } catch (const std::system_error& error) {
    throw cannot_read(list.label, error.code());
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
    return {join_path(base_.label, path), join_path(base_.location.empty() ? "." : base_.location, path)};
  }

  fs::file_type type_of(const std::string& path) const {
    const Source place = place_of(path);
    reading_.fence.check(place.location, place.label);
    std::error_code ignored;
    return fs::status(place.location, ignored).type();
  }

  std::optional<Item> visit(std::string_view line) {
    if (line.find_first_not_of(label_separators) == std::string_view::npos) return std::nullopt;
    const std::vector<std::string> paths = readings_of(from_path_column(line));
    // The plain case is left to the workers to open, side by side.
    if (paths.size() == 1 && !line.starts_with('#') && reading_.is_image_name(line) && !reading_.fence.is_set()) {
      return item_for(paths[0]);
    }
    for (const std::string& path : paths) {
      const fs::file_type type = type_of(path);
      if (type == fs::file_type::regular) return item_for(path);
      // Only a whole line may name a folder: "cats 2/missing.jpg" does not mean "cats".
      if (type == fs::file_type::directory && path == line) {
        folder_ = walk_folder(place_of(path), normal_path(path), 0, reading_);
        return std::nullopt;
      }
    }
    if (line.starts_with('#')) return std::nullopt;
    const auto missing = std::find_if(paths.rbegin(), paths.rend(), [&](const std::string& path) {
      return reading_.is_image_name(path) || is_container_name(path, reading_);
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
    const auto names_nothing = [&](const std::string& path) { return type_of(path) == fs::file_type::not_found; };
    if (!is_label || line.starts_with('#') || line.find('.') == std::string_view::npos) return line;
    const std::vector<std::string> paths = readings_of(line);
    return std::all_of(paths.begin(), paths.end(), names_nothing) ? from_path_column(trimmed(line.substr(end + 1)))
                                                                  : line;
  }

  std::optional<Item> item_for(const std::string& path) {
    has_named_a_file_ = has_named_a_file_ || !extension_of(path).empty();
    Item item{normal_path(path)};
    const Source place = place_of(path);
    if (!is_wanted(item, reading_) || !reading_.owns(item.path)) return std::nullopt;
    item.content = DiskFile{place.location, true};
    if (is_container_name(path, reading_)) item.content = TopContainer{place.location, place.label};
    return item;
  }

  std::string label_;
  Source base_;
  const Reading& reading_;
  FileStream stream_;
  std::string_view unread_;
  bool has_named_a_file_ = false;
  std::unique_ptr<Feed> folder_;
};

}  // namespace

std::unique_ptr<Feed> read_file_list(const Source& list, const Source& base, const Reading& reading) {
  return std::make_unique<FileList>(list, base, reading);
}

}  // namespace pixstat
