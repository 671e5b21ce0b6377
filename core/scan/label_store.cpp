#include "core/scan/label_store.hpp"

#include <fcntl.h>
#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "core/base/packing.hpp"
#include "core/base/path.hpp"
#include "core/base/shortage.hpp"
#include "core/base/temporary_file.hpp"
#include "core/base/text.hpp"
#include "core/base/wire.hpp"
#include "core/conventions/own_labels.hpp"
#include "core/scan/pass.hpp"

namespace pixstat::inline scanning {
namespace {

/// The lengths of the runs of zeros and of ones, in turn, as varints.
std::string runs_of(const Mask& mask) {
  std::string runs;
  for (const Raster& slice : mask) {
    const Bytes pixels = slice.bytes();
    uint8_t other = 1;
    for (auto at = pixels.begin(); at != pixels.end(); other ^= 1) {
      const auto end = std::find(at, pixels.end(), other);
      add_varint(runs, static_cast<uint64_t>(end - std::exchange(at, end)));
    }
  }
  return runs;
}

}  // namespace

bool may_be_labels(const SeriesKey& key) {
  return key.given.assignment ? key.given.assignment->role == Role::labels : may_mark_labels(key.marker);
}

LabelStore::LabelStore(SeriesNamer namer, bool heeds_exif, std::optional<int64_t> ignore_label,
                       std::optional<DatasetLayout> layout)
    : namer_(std::move(namer)),
      layout_(std::move(layout)),
      ignore_label_(ignore_label),
      heeds_exif_(heeds_exif),
      file_(temporary_file("the option foreground")),
      index_(namer_) {}

bool LabelStore::wants(const SeriesKey& key) const {
  if (!layout_) return may_be_labels(key);
  const Placed* const series = layout_->placed.find(key);
  return series != nullptr && series->assignment.role == Role::labels;
}

const Placed* LabelStore::placed(const UnitId& id) const {
  SeriesKey key = place_of(id, namer_).key;
  if (key.given.row_split.is_listed) key.given.row_split = {};  // The labels were collected without the list.
  return layout_->placed.find(key);
}

bool LabelStore::is_left_out(const UnitId& id) const {
  const Placed* const series = placed(id);
  return series != nullptr && !series->assignment.is_counted();
}

std::string LabelStore::sample_of(const UnitId& id) const {
  const Placed* const series = placed(id);
  const std::string_view path = std::string_view(id.path).substr(place_of(id, namer_).named_at);
  return series == nullptr
             ? ""
             : comparable_sample(series->samples.name(path, namer_.stem_of(path, series->assignment.role)));
}

void LabelStore::add(const UnitId& id, Unit& unit, PixelSink& sink) {
  const std::string_view path = owner_of_label(id.path) ? id.path : id.image_path();
  const MaskRule rule{.takes_negative = false,
                      .ignored = ignore_label_ ? ignore_label_ : usual_ignore_label(path),
                      .heeds_exif = heeds_exif_};
  Label label{std::string(path), id, owner_of_label(path) ? LabelRank::plain : rank_of_label(path)};
  std::string runs;
  try {
    const auto [mask, has_ignored] = decode_mask(unit, rule, sink);
    label.has_ignored = has_ignored;
    runs = runs_of(mask);
    label.width = mask[0].columns.count;
    label.height = mask[0].rows.count;
    label.depth = mask.size();
    label.fingerprint = Fingerprint::of(as_bytes(runs));
  } catch (const BadImage& error) {
    throw_if_allocation_failed();
    label.error.emplace(error.kind(), fmt::format("its label {}: {}", path, error.what()));
  }

  const std::lock_guard lock(mutex_);
  label.offset = std::exchange(file_size_, file_size_ + runs.size());
  label.size = runs.size();
  try {
    file_.write(as_bytes(runs));
  } catch (const std::system_error& error) {
    throw Error(Failure::data,
                "the option foreground cannot write its temporary file; set TMPDIR: " + error.code().message());
  }
  labels_.push_back(std::move(label));
}

void LabelStore::settle(DatasetLayout layout) {
  layout_ = std::move(layout);
  std::erase_if(labels_, [&](const Label& label) { return !wants(place_of(label.id, namer_).key); });
  for (size_t i = 0; i < labels_.size(); ++i) {
    index_.add(labels_[i].path);
    by_sample_.emplace(sample_of(labels_[i].id), i);
  }
}

std::vector<const LabelStore::Label*> LabelStore::labels_of(const UnitId& image) const {
  std::vector<size_t> numbers = index_.find_own(image.path);
  if (numbers.empty()) numbers = index_.find(image.image_path());
  if (const std::string sample = numbers.empty() ? sample_of(image) : ""; sample.size() > 1) {
    for (auto label = by_sample_.lower_bound(sample); label != by_sample_.end() && label->first.starts_with(sample);
         ++label)
      numbers.push_back(label->second);
  }
  // Two datasets may use the same names. But images and labels may also be given as two sources.
  const auto is_foreign = [&](size_t label) { return labels_[label].id.source != image.source; };
  if (!std::ranges::all_of(numbers, is_foreign)) std::erase_if(numbers, is_foreign);

  std::vector<const Label*> found;
  found.reserve(numbers.size());
  for (const size_t label : numbers) found.push_back(&labels_[label]);
  std::ranges::sort(found, {}, [](const Label* label) { return std::tie(label->rank, label->path); });
  found.erase(std::ranges::find_if(found, [&](const Label* label) { return label->rank != found[0]->rank; }),
              found.end());
  return found;
}

std::optional<std::string> LabelStore::version(const UnitId& image) {
  if (is_left_out(image)) return "label";
  std::string version;
  for (const Label* const label : labels_of(image)) {
    if (label->error) return std::nullopt;
    version += packed(label->fingerprint, label->width, label->height, label->path, label->has_ignored);
  }
  return version;
}

void LabelStore::paint(const Label& label, Mask& mask) const {
  Buffer runs(label.size);
  std::string_view text = as_text(runs.bytes().first(file_.read_at(label.offset, runs.writable())));
  for (Raster& slice : mask) {
    bool is_set = false;
    for (size_t at = 0; at < slice.size_bytes(); is_set = !is_set) {
      const size_t length = std::min<size_t>(take_varint(text), slice.size_bytes() - at);
      if (is_set) std::fill_n(slice.buffer.data() + at, length, 1);
      at += length;
    }
  }
}

MaskSource::Found LabelStore::load(const UnitId& image, PixelSink& sink) {
  if (is_left_out(image)) return {};
  const std::vector<const Label*> labels = labels_of(image);
  if (labels.empty()) return {.note = Note::unlabelled};

  const Label& first = *labels.front();
  for (const Label* const label : labels) {
    if (label->error) throw BadImage(*label->error);
    if (folder_of(label->path) != folder_of(first.path)) {
      throw BadImage(ProblemKind::mismatch,
                     fmt::format("it has the labels {} and {}; leave one folder out with the option exclude",
                                 first.path, label->path));
    }
    if (std::tie(label->width, label->height, label->depth) != std::tie(first.width, first.height, first.depth))
      throw BadImage(ProblemKind::mismatch,
                     fmt::format("its labels {} and {} differ in size", first.path, label->path));
  }
  sink.reserve(first.width * first.height * first.depth);
  Found found{.note = first.rank == LabelRank::zero_is_a_class ? std::optional(Note::zero_is_a_class) : std::nullopt,
              .has_ignored = std::ranges::any_of(labels, &Label::has_ignored)};
  for (size_t z = 0; z < first.depth; ++z) {
    std::ranges::fill(
        found.mask.emplace_back(Span{0, first.width}, Span{0, first.height}, 1, SampleType::uint8).buffer.writable(),
        0);
  }
  for (const Label* const label : labels) paint(*label, found.mask);  // Each object may have a file of its own.
  return found;
}

}  // namespace pixstat::inline scanning
