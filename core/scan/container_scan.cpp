#include "core/scan/container_scan.hpp"

#include <oneapi/tbb/task_arena.h>
#include <sys/stat.h>

#include <algorithm>

#include "core/base/path.hpp"
#include "core/dataset/container_feed.hpp"
#include "core/dataset/containers.hpp"
#include "core/scan/pipeline.hpp"
#include "core/storage/pipe.hpp"
#include "core/storage/s3_store.hpp"

namespace pixstat {
namespace {

struct Contents {
  Tally tally;
  std::string first_image;

  static auto fields(auto& self) { return std::tie(self.tally, self.first_image); }
};

/// NumPy arrays that lie beside ordinary images are skipped. In a stream the images may yet come, so each folder's
/// arrays are tallied apart until the end.
class ContainerTally {
 public:
  explicit ContainerTally(const Options& options) : options_(options) {}

  void add(const Item& item, const Outcome& outcome) {
    const bool is_image = std::holds_alternative<ImageStats>(outcome) || std::holds_alternative<Unsampled>(outcome);
    if (is_image && first_image_.empty()) first_image_ = item.path;
    if (const auto* const why = std::get_if<Rejected>(&outcome);
        why != nullptr && why->kind == ProblemKind::too_large) {
      is_repeatable_ = false;
    }
    if (item.numpy_path_length == 0) {
      if (is_image && !folders_with_images_.contains(folder_of(item.path)))
        folders_with_images_.emplace(folder_of(item.path));
      return record(item, outcome, options_, tally_);
    }
    const std::string_view file = std::string_view(item.path).substr(0, item.numpy_path_length);
    Arrays& arrays = arrays_[std::string(folder_of(file))];
    if (file != last_array_) {
      last_array_ = file;
      record({last_array_, item.within_at}, Skipped{"array", Note::array_beside_images}, options_, arrays.if_skipped);
    }
    if (const auto* const question = std::get_if<AmbiguousInput>(&outcome)) {
      if (!arrays.question) arrays.question = *question;
    } else {
      record(item, outcome, options_, arrays.if_counted);
    }
  }

  Contents finish() {
    for (const auto& [folder, arrays] : arrays_) {
      const bool skipped = folders_with_images_.contains(folder);
      if (!skipped && arrays.question) throw Error(Failure::data, arrays.question->message);
      tally_.merge(skipped ? arrays.if_skipped : arrays.if_counted);
    }
    return {std::move(tally_), first_image_};
  }

  /// Not where an image was too large, which rests on the memory that there was.
  bool is_repeatable() const { return is_repeatable_; }

 private:
  struct Arrays {
    Tally if_counted;
    Tally if_skipped;
    std::optional<AmbiguousInput> question;
  };

  const Options& options_;
  Tally tally_;
  bool is_repeatable_ = true;
  std::set<std::string, std::less<>> folders_with_images_;
  std::map<std::string, Arrays> arrays_;
  std::string last_array_;
  std::string first_image_;
};

/// Whether the scan also reads this file, which lies at `relative` from the container's folder.
bool is_scanned_too(const Item& container, const std::string& relative, const ScanContext& context) {
  const auto& top = std::get<TopContainer>(container.content);
  const std::string location = normal_path(join_path(folder_of(top.location), relative));
  const auto holds_it = [&](const Source& source) {
    return source.location != top.location && is_within(location, normal_path(source.location));
  };
  const auto& sources = context.request.sources;
  if (top.direct ? std::none_of(sources.begin(), sources.end(), holds_it)
                 : !context.reading.filter.takes(join_path(folder_of(container.within()), relative))) {
    return false;
  }
  struct stat status {};
  return ::stat(location.c_str(), &status) == 0 || errno == ENOTDIR;  // The image may be one of many in a file.
}

/// Looks for the container's first image where unpacking would have put it.
bool has_unpacked_copy(const Item& container, std::string_view first_image, const ScanContext& context) {
  if (first_image.size() <= container.path.size() || container.path.empty() || !context.request.options.list.empty())
    return false;
  const std::string_view member = first_image.substr(container.path.size() + 1);
  if (member.starts_with('/') || member.starts_with("..")) return false;
  const std::string_view name = name_in(container.path);
  const std::string_view plain = without_compression(name);
  const auto is_in = [&](std::string_view folder) {
    return is_scanned_too(container, join_path(folder, member), context);
  };
  return (plain != name && is_in(plain)) || (is_archive_name(name) && (is_in("") || is_in(without_extension(plain))));
}

Contents read_contents(const Item& container, Stream& stream, const CacheSlot& slot, ScanContext& context) {
  slot.flush();  // Other processes should not wait for the cache while this takes minutes.
  const auto feed = read_container(container, stream, context.reading);
  ContainerTally inside(context.request.options);
  // Isolated, so that while this thread waits it opens no further container: there is at most one a thread.
  tbb::this_task_arena::isolate([&] {
    run_pipeline(*feed, context, [&](const Item& item, const Outcome& outcome) { inside.add(item, outcome); });
  });
  Contents contents = inside.finish();
  if (inside.is_repeatable()) slot.store(contents);
  slot.flush();  // The next entry may be minutes away.
  return contents;
}

Contents known_or_read(const Item& container, Stream& stream, const CacheSlot& slot, ScanContext& context) {
  std::optional<Contents> known = slot.find<Contents>();
  if (!known) return read_contents(container, stream, slot, context);
  context.progress.bytes += stream.seekable_size().value_or(0);
  for (const auto& [kind, totals] : known->tally.state.kinds) context.progress.images += totals.images;
  return std::move(*known);
}

Contents contents_of(const Item& container, ScanContext& context) {
  const auto& top = std::get<TopContainer>(container.content);
  if (top.pipe != nullptr) return read_contents(container, *top.pipe->open(context.stop.get_token()), {}, context);

  const auto on_read = [&](uint64_t bytes) {
    context.poll();
    context.progress.bytes += bytes;
  };
  if (top.object) {
    return known_or_read(container, *context.reading.s3->open(*top.object, on_read),
                         context.cache.for_container(*top.object, container), context);
  }
  File file = top.direct ? File::open_stream(top.location) : File::open(top.location);
  context.reading.fence.check(file, top.label);
  const File::Status status = file.status();
  FileStream stream(std::move(file), on_read);
  const CacheSlot slot = stream.seekable_size() ? context.cache.for_container(status, container) : CacheSlot();
  return known_or_read(container, stream, slot, context);
}

}  // namespace

std::unique_ptr<Tally> scan_container(const Item& container, ScanContext& context) {
  const auto& top = std::get<TopContainer>(container.content);
  try {
    Contents contents = contents_of(container, context);
    if (!top.location.empty() && has_unpacked_copy(container, contents.first_image, context)) {
      contents.tally.notes.add(Note::unpacked_copy, container.path, container.within_at);
    }
    return std::make_unique<Tally>(std::move(contents.tally));
  } catch (const std::system_error& error) {
    throw cannot_read(top.label, error.code());
  } catch (const std::bad_alloc&) {
    throw cannot_read(top.label, std::make_error_code(std::errc::not_enough_memory));
  }
}

}  // namespace pixstat
