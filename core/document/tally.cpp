#include "core/document/tally.hpp"

namespace pixstat {

void Tally::add_image(const std::string& path, size_t within_at, const ImageStats& image) {
  kinds[image.kind].merge(image.totals);
  paths[image.kind].offer(path);
  for (const Note note : image.notes) notes.add(note, path, within_at);
  masks.add(path, within_at, image.has_color);
  if (!image.has_color && image.kind.channels == 1 && bytes_of(image.kind.type) > 1) bands.add(path);
}

void Tally::add_problem(const Problem& problem) {
  ++failed;
  problems.offer(problem);
}

void Tally::add_skipped(const std::string& what, uint64_t count) {
  constexpr size_t most_sorts = 100;
  skipped[skipped.size() < most_sorts || skipped.contains(what) ? what : "other file"] += count;
}

void Tally::merge(const Tally& other) {
  for (const auto& [kind, totals] : other.kinds) kinds[kind].merge(totals);
  for (const auto& [kind, lowest] : other.paths) paths[kind].merge(lowest);
  failed += other.failed;
  problems.merge(other.problems);
  for (const auto& [what, count] : other.skipped) add_skipped(what, count);
  notes.merge(other.notes);
  masks.merge(other.masks);
  bands.merge(other.bands);
}

}  // namespace pixstat
