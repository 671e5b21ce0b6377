#include "core/scan/examine.hpp"

#include <oneapi/tbb/parallel_invoke.h>
#include <oneapi/tbb/task_arena.h>
#include <unistd.h>

#include "core/accumulate/unit_counter.hpp"
#include "core/base/overloaded.hpp"
#include "core/dataset/containers.hpp"
#include "core/formats/registry.hpp"
#include "core/scan/container_scan.hpp"
#include "core/scan/current_file.hpp"
#include "core/storage/s3_store.hpp"

namespace pixstat {
namespace {

/// Up to this size a file is read at once, into a buffer that its thread keeps.
constexpr uint64_t small_file_bytes = uint64_t{16} << 20;

Outcome undecodable(Bytes head, const Item& item, bool claims_image) {
  if (claims_image || sniff(head) != nullptr) throw why_undecodable(head, without_compression(item.path));
  return skipped_file(item.path);
}

Outcome examine_bytes(Bytes bytes, const Item& item, bool claims_image, UnitCounter& unit_counter) {
  const Format* const format = decodable_format(bytes);
  if (format == nullptr) return undecodable(bytes, item, claims_image);
  const Fingerprint fingerprint = Fingerprint::of(bytes);
  unit_counter.decode(*format, MemorySource(bytes));
  return unit_counter.finish(fingerprint);
}

Outcome examine_in_place(const Format& format, const File& file, uint64_t size, const Item& item,
                         ScanContext& context) {
  UnitCounter unit_counter(context, item);
  Fingerprint fingerprint;
  std::stop_source stop_hashing;
  const auto decode = [&] {
    try {
      const CoreShare::Turn turn(context.request.cores);
      const CurrentFile current_file(context.request.tag, item.path);
      unit_counter.decode(format, FileSource(File(::dup(file.descriptor())), size));
    } catch (...) {
      stop_hashing.request_stop();
      throw;
    }
  };
  const auto hash = [&] { fingerprint = Fingerprint::of(file, stop_hashing.get_token()); };
  const std::stop_callback pass_on(context.stop.get_token(), [&] { stop_hashing.request_stop(); });

  tbb::this_task_arena::isolate([&] {
    const CoreShare::Pause pause;
    tbb::parallel_invoke(hash, decode);
  });
  context.poll();
  return unit_counter.finish(fingerprint);
}

Outcome examine_open_file(const File& file, uint64_t size, const Item& item, bool claims_image, ScanContext& context) {
  thread_local Buffer kept;
  const auto read = [&](Buffer& buffer, uint64_t bytes) {
    buffer.resize(bytes);
    return buffer.bytes().first(file.read_at(0, buffer.writable()));
  };
  if (!claims_image || size > small_file_bytes) {
    const Bytes head = read(kept, std::min<uint64_t>(size, sniff_bytes));
    const Format* const format = decodable_format(head);
    if (format == nullptr) return undecodable(head, item, claims_image);
    if (format->seeks && size > small_file_bytes) return examine_in_place(*format, file, size, item, context);
  }
  UnitCounter unit_counter(context, item);
  if (size <= small_file_bytes) return examine_bytes(read(kept, size), item, claims_image, unit_counter);
  if (size > limits::file_bytes) throw too_many_bytes("a file", limits::file_bytes);
  unit_counter.claim(size);
  Buffer large;
  return examine_bytes(read(large, size), item, claims_image, unit_counter);
}

/// Only what the content alone decides is kept: an image's sums, or its damage.
template <class Examine>
Outcome through_cache(const CacheSlot& slot, Examine examine_afresh) {
  using Verdict = std::pair<std::optional<Rejected>, ImageStats>;
  if (auto known = slot.find<Verdict>()) return known->first ? Outcome(*known->first) : std::move(known->second);
  try {
    Outcome outcome = examine_afresh();
    if (const auto* const image = std::get_if<ImageStats>(&outcome)) slot.store(Verdict::first_type(), *image);
    return outcome;
  } catch (const BadImage& error) {
    const bool is_damage = error.kind() == ProblemKind::truncated || error.kind() == ProblemKind::corrupt;
    if (is_damage) slot.store(Verdict(Rejected{error.kind(), error.what()}, {}));
    throw;
  }
}

bool holds_image(const File& file) {
  std::array<uint8_t, sniff_bytes> head{};
  return sniff(Bytes(head).first(file.read_at(0, head))) != nullptr;
}

Outcome examine_file(const DiskFile& disk, const Item& item, ScanContext& context) try {
  const bool claims_image = disk.listed || context.reading.is_image_name(item.path);
  const std::optional<Unsampled> unsampled = context.reading.sift(item);
  if (unsampled && claims_image) return *unsampled;
  const File file = File::open(disk.location);
  context.reading.fence.check(file, item.path);
  const File::Status status = file.status();
  if (!status.regular) return Rejected{ProblemKind::unreadable, "it is no regular file"};
  context.progress.bytes += status.size;
  if (unsampled) return holds_image(file) ? Outcome(*unsampled) : skipped_file(item.path);
  bool was_read = false;
  Outcome outcome = through_cache(context.cache.for_image(status), [&] {
    was_read = true;
    return examine_open_file(file, status.size, item, claims_image, context);
  });
  if (claims_image && context.reads_files != was_read) context.reads_files = was_read;
  return outcome;
} catch (const std::system_error& error) {
  if (!is_about_the_file(error.code())) throw cannot_read(item.path, error.code());
  if (!disk.listed && !context.reading.might_be_image(item.path)) return skipped_file(item.path);
  return Rejected{ProblemKind::unreadable, error.code().message()};
}

Outcome examine_remote(RemoteFile& file, const Item& item, ScanContext& context) {
  const S3Object& object = file.object;
  S3Store& store = *context.reading.s3;
  Buffer& bytes = file.start;
  const auto head = [&] {
    const uint64_t size = std::min<uint64_t>(object.size, sniff_bytes);
    if (bytes.size() < size) bytes = S3Store::await(store.read(object, 0, size));
    return bytes.bytes();
  };
  const bool claims_image = context.reading.is_image_name(item.path);
  context.progress.bytes += object.size;
  if (const auto unsampled = context.reading.sift(item)) {
    return claims_image || sniff(head()) != nullptr ? Outcome(*unsampled) : skipped_file(item.path);
  }
  return through_cache(context.cache.for_image(object), [&] {
    UnitCounter unit_counter(context, item);
    if (decodable_format(head()) != nullptr && bytes.size() < object.size) {
      if (object.size > limits::file_bytes) throw too_many_bytes("a file", limits::file_bytes);
      unit_counter.claim(object.size);
      bytes.resize(object.size);
      store.open(object, [&](uint64_t /*bytes*/) { context.poll(); })->read(bytes.writable());
    }
    return examine_bytes(bytes.bytes(), item, claims_image, unit_counter);
  });
}

Outcome examine_member(const FileBytes& file, const Item& item, const ScanContext& context) {
  const Bytes bytes = file.bytes->bytes();
  const std::optional<Unsampled> unsampled = context.reading.sift(item);
  if (unsampled && (file.claims_image || sniff(bytes) != nullptr)) return *unsampled;
  UnitCounter unit_counter(context, item);
  return examine_bytes(bytes, item, file.claims_image, unit_counter);
}

Outcome examine_array(ArrayImage& array, const Item& item, const ScanContext& context) {
  if (const auto unsampled = context.reading.sift(item)) return *unsampled;
  make_plain(array);
  UnitCounter unit_counter(context, item);
  unit_counter.take(array.info, array.samples.data());
  return unit_counter.finish(Fingerprint::of(array.samples.bytes()));
}

void hand_in_histograms(ImageStats& image, ScanContext& context) {
  const OptionalStats details{.histograms = std::exchange(image.totals.details.histograms, {})};
  const std::lock_guard lock(context.histograms_mutex);
  context.histograms[image.kind].merge(details);
}

}  // namespace

Outcome examine(Item& item, ScanContext& context) try {
  context.poll();
  const CurrentFile current_file(context.request.tag, item.path);
  if (std::holds_alternative<TopContainer>(item.content)) return scan_container(item, context);
  const CoreShare::Turn turn(context.request.cores);
  auto content = std::exchange(item.content, Skipped());
  Outcome outcome = std::visit(
      Overloaded{[&](DiskFile& file) { return examine_file(file, item, context); },
                 [&](RemoteFile& file) { return examine_remote(file, item, context); },
                 [&](ArrayImage& array) { return examine_array(array, item, context); },
                 [&](FileBytes& file) { return examine_member(file, item, context); },
                 [&](Rejected& why) {
                   const auto unsampled = context.reading.sift(item);
                   return unsampled ? Outcome(*unsampled) : std::move(why);
                 },
                 [](TopContainer&) { return Outcome(); }, [](auto& verdict) { return Outcome(std::move(verdict)); }},
      content);
  if (auto* const image = std::get_if<ImageStats>(&outcome)) {
    ++context.progress.images;
    // An array in an archive may yet be skipped.
    if (context.request.options.counts_values() && item.numpy_path_length == 0) hand_in_histograms(*image, context);
  }
  return outcome;
} catch (const BadImage& error) {
  return Rejected{error.kind(), error.what()};
} catch (const std::bad_alloc&) {
  return Rejected{ProblemKind::too_large, "there is not enough memory for it"};
}

}  // namespace pixstat
