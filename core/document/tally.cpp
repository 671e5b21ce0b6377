#include "core/document/tally.hpp"

#include "core/document/image_records.hpp"

namespace pixstat {
namespace {

std::string_view group_of(std::string_view within, unsigned depth) {
  size_t end = 0;
  for (unsigned level = 0; level < depth; ++level) {
    end = within.find('/', end + 1);
    if (end == std::string_view::npos) return ".";
  }
  return within.substr(0, end);
}

}  // namespace

void Tally::add_image(const std::string& path, size_t within_at, const ImageStats& image, const Options& options) {
  state.kinds[image.kind].merge(image.totals);
  paths[image.kind].offer(path);
  for (const Note note : image.notes) notes.add(note, path, within_at);
  masks.add(path, within_at, image.has_color);
  if (!image.has_color && image.kind.channels == 1 && bytes_of(image.kind.type) > 1) bands.add(path);

  if (options.group_by > 0) {
    const std::string_view within = std::string_view(path).substr(std::min(within_at, path.size()));
    state.group(group_of(within, options.group_by))[image.kind].merge_without_details(image.totals);
  }
  if (options.audit) state.images[image.kind].push_back(record_of(path, image.totals, image.width, image.height));
  if (options.sample > 0) sample.add(image.kind, image.totals);
}

void Tally::add_problem(const Problem& problem) {
  ++failed;
  problems.offer(problem);
}

void Tally::add_skipped(const std::string& what, uint64_t count) {
  constexpr size_t max_sorts = 100;
  skipped[skipped.size() < max_sorts || skipped.contains(what) ? what : "other file"] += count;
}

void Tally::merge(const Tally& other) {
  state.merge(other.state);
  for (const auto& [kind, lowest] : other.paths) paths[kind].merge(lowest);
  failed += other.failed;
  problems.merge(other.problems);
  for (const auto& [what, count] : other.skipped) add_skipped(what, count);
  notes.merge(other.notes);
  masks.merge(other.masks);
  bands.merge(other.bands);
  sample.merge(other.sample);
}

}  // namespace pixstat
