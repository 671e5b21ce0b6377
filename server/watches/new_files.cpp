#include "server/watches/new_files.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>
#include <map>

#include "core/stats/moments.hpp"
#include "server/watches/seen_images.hpp"

namespace pixstat::inline watches {
namespace {

/// A difference of fewer standard errors may be chance. Images' means have long tails, and each channel has its try.
constexpr double standard_errors = 4;
constexpr size_t max_named_files = 20;

/// One channel of some images.
struct Pooled {
  Moments moments;
  double squared_counts = 0;

  void add(uint64_t count, double mean, double std) {
    moments.merge({count, static_cast<Real>(mean) * count, static_cast<Real>(std) * std * count});
    squared_counts += static_cast<double>(count) * static_cast<double>(count);
  }

  /// Images of unequal sizes tell less than as many of one size.
  double equal_images() const { return std::pow(static_cast<double>(moments.count), 2) / squared_counts; }
};

/// One channel of the known images, and how much it varies from one of them to the next.
class Known {
 public:
  /// Any value near the mean keeps the sums accurate.
  explicit Known(double centre) : centre_(centre) {}

  void add(uint64_t count, double mean, double std) {
    const double offset = mean - centre_;
    offsets_.add(offset, static_cast<double>(count));
    squares_.add(std * std + offset * offset, static_cast<double>(count));
  }

  /// Whether as many of the known images might well have such a mean.
  bool explains_mean(const Pooled& other) const {
    const double margin = standard_errors * std::sqrt(offsets_.variance() / other.equal_images());
    return offsets_.images > 0 &&
           std::abs(static_cast<double>(other.moments.mean()) - centre_ - offsets_.mean()) <= margin;
  }

  /// The same for a std. That of few images is also too low, since it is taken around their own mean.
  bool explains_std(const Pooled& other) const {
    const double variance = squares_.images > 0 ? squares_.mean() - std::pow(offsets_.mean(), 2) : 0;
    if (!(variance > 0)) return false;
    const double images = other.equal_images();
    const double margin = standard_errors * std::sqrt(squares_.variance() / images) + 2 * offsets_.variance() / images;
    return std::abs(std::log(static_cast<double>(other.moments.variance()) / variance)) <= margin / variance;
  }

 private:
  /// Of one number for each image, weighted by its count of values.
  struct Sums {
    uint64_t images = 0;
    double weights = 0;
    double sum = 0;
    double squares = 0;

    void add(double value, double weight) {
      ++images;
      weights += weight;
      sum += weight * value;
      squares += weight * value * value;
    }
    double mean() const { return sum / weights; }
    double variance() const { return images < 2 ? 0 : std::max(0.0, squares / weights - mean() * mean()); }
  };

  double centre_;
  Sums offsets_;
  Sums squares_;
};

struct BatchOfInput {
  uint64_t images = 0;
  std::vector<Pooled> channels;

  /// With the names, units and options of `whole`.
  Document document(const Document& whole) const {
    Document part{.scale = whole.scale, .dtype = whole.dtype, .used = images, .options = whole.options};
    for (size_t i = 0; i < channels.size(); ++i) {
      const Moments& moments = channels[i].moments;
      Channel& channel = part.channels.emplace_back(Channel{whole.channels.at(i).name, moments.count});
      if (moments.count == 0) continue;
      channel.mean = static_cast<double>(moments.mean());
      channel.std = std::sqrt(static_cast<double>(moments.variance()));
    }
    return part;
  }
};

struct Batch {
  /// By their places among the pairs.
  std::map<size_t, BatchOfInput> inputs;
  std::vector<std::string> first_paths;
};

struct Judged {
  Json verdict;
  bool has_failed = false;
  /// It is past a limit, but differs from the known images by no more than chance may explain.
  bool is_undecided = false;
};

/// Sorts a scan's images into the known ones and the batches.
class Batches {
 public:
  explicit Batches(const std::vector<InputPair>& pairs) : pairs_(pairs) {
    for (const InputPair& pair : pairs) {
      known_.emplace_back();
      for (const Channel& channel : pair.current.channels) known_.back().emplace_back(channel.mean.value_or(0));
    }
  }

  const std::map<SeenImages::Batch, Batch>& all() const { return batches_; }

  void add(const ManifestRow& row, SeenImages::Batch batch) {
    const auto pair = pairs_.size() == 1 ? pairs_.begin() : std::ranges::find(pairs_, row.input, &InputPair::input);
    if (pair == pairs_.end()) return;
    const auto input = static_cast<size_t>(pair - pairs_.begin());
    const std::vector<Channel>& channels = pair->current.channels;
    BatchOfInput* const sums = batch == SeenImages::known ? nullptr : &count(row, batches_[batch], input);
    for (size_t i = 0; i < channels.size() && i < row.means.size(); ++i) {
      if (std::isnan(row.means[i])) continue;
      const uint64_t values = row.counts[i % row.counts.size()];
      sums != nullptr ? sums->channels[i].add(values, row.means[i], row.stds[i])
                      : known_[input][i].add(values, row.means[i], row.stds[i]);
    }
  }

  Judged judge(const Batch& batch, const Gates& gates) const {
    Compared all;
    Comparison beyond_chance;
    for (const auto& [input, sums] : batch.inputs) {
      const InputPair& pair = pairs_.at(input);
      const size_t first = all.comparison.rows.size();
      all.add(pair.input, pair.baseline, sums.document(pair.current));
      for (size_t i = 0; first + i < all.comparison.rows.size(); ++i) {
        Comparison::Row& row = all.comparison.rows[first + i];
        row.is_one_sided = false;  // The new files may be of some channels only.
        const size_t channel = i % sums.channels.size();
        beyond_chance.rows.push_back(without_chance(row, sums.channels[channel], known_[input][channel]));
      }
    }
    // The other gates are about a whole dataset.
    const Gates own{.max_shift = gates.max_shift, .max_std_ratio = gates.max_std_ratio};
    const std::vector<FailedGate> failed = own.judge(beyond_chance, all.baseline, all.current);
    Judged judged{all.verdict(failed), !failed.empty()};
    judged.is_undecided = failed.empty() && !own.judge(all.comparison, all.baseline, all.current).empty();
    judged.verdict.update({{"undecided", judged.is_undecided}, {"files", batch.first_paths}});
    return judged;
  }

 private:
  BatchOfInput& count(const ManifestRow& row, Batch& batch, size_t input) const {
    if (batch.first_paths.size() < max_named_files) batch.first_paths.push_back(row.path);
    BatchOfInput& sums = batch.inputs[input];
    sums.channels.resize(pairs_[input].current.channels.size());
    ++sums.images;
    return sums;
  }

  static Comparison::Row without_chance(Comparison::Row row, const Pooled& pooled, const Known& known) {
    if (row.shift && known.explains_mean(pooled)) row.shift.reset();
    if (row.std_ratio && known.explains_std(pooled)) row.std_ratio.reset();
    return row;
  }

  const std::vector<InputPair>& pairs_;
  /// By input and channel.
  std::vector<std::vector<Known>> known_;
  std::map<SeenImages::Batch, Batch> batches_;
};

}  // namespace

NewFiles judge_new_files(const Manifest& manifest, std::string_view seen, const std::vector<InputPair>& pairs,
                         const Gates& gates, bool accepts) {
  SeenImages images(seen);
  const SeenImages::Batch accepted = accepts ? images.latest_batch() : SeenImages::known;
  Batches batches(pairs);
  manifest.read([&](const ManifestRow& row) {
    if (!is_judged(row)) return;
    const SeenImages::Batch batch = images.note(row.bytes_hash);
    batches.add(row, batch == accepted ? SeenImages::known : batch);
  });

  // Each batch stays by itself, so that neither good files nor an opposite fault can hide it.
  SeenImages::Moves moves{};
  unsigned failures = 0;
  Json verdict;
  for (const auto& [number, batch] : batches.all()) {
    Judged judged = batches.judge(batch, gates);
    if (judged.has_failed) {
      moves.at(number) = static_cast<SeenImages::Batch>(std::min(++failures, SeenImages::unseen - 1U));
    } else if (judged.is_undecided) {
      moves.at(number) = SeenImages::unseen;
    }
    if (judged.has_failed || failures == 0) verdict = std::move(judged.verdict);
  }
  if (!verdict.is_null()) verdict["failed_batches"] = failures;
  return {Verdict::of(verdict), images.stored(moves)};
}

}  // namespace pixstat::inline watches
