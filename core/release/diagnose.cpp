// Applies each common mistake to the dataset's numbers, and finds the fewest mistakes that give the stated numbers.
#include "core/release/diagnose.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/base/text.hpp"
#include "core/release/presets.hpp"

namespace pixstat::inline release {
namespace {

/// As a fraction of a channel's std.
constexpr double small_difference = 0.05;

/// The largest rounding error that a number's digits suggest. "0.5" has too few digits to tell.
double rounding_of(double number) {
  for (int digits = 1; digits <= 6; ++digits) {
    if (std::stod(fmt::format("{:.{}e}", number, digits - 1)) != number) continue;
    return std::min(0.5 * std::pow(10, std::floor(std::log10(std::abs(number))) - digits + 1), 0.08 * std::abs(number));
  }
  return 0;
}

/// Numbers that the stated ones might be, and for each the spread that sets its tolerance.
struct Guess {
  Numbers values;
  Numbers spreads;
  Mistakes mistakes;
  bool is_std = false;
  std::string_view preset;

  bool fits(const Numbers& stated, double part, bool rounded) const {
    const size_t count = std::max(stated.size(), values.size());
    for (size_t i = 0; i < count; ++i) {
      const double number = stated[i % stated.size()];
      const double value = values[i % values.size()];
      const double spread = spreads[i % values.size()];
      if (is_std && spread == 0 && number == 1) continue;  // What is written for a std of 0.
      const double slack =
          std::max(tolerance_for(value, spread, part), rounded && std::isnormal(number) ? rounding_of(number) : 0);
      if (!(std::abs(number - value) <= slack)) return false;
    }
    return true;
  }
};

Numbers image_stds(Normalization dataset, double divisor) {
  for (Channel& channel : dataset.channels) channel.std = channel.mean_of_image_stds;
  return dataset.std(divisor);
}

bool is_uniform(const Numbers& numbers) {
  return std::ranges::count(numbers, numbers.front()) == std::ssize(numbers);
}

double average(const Numbers& numbers) {
  return std::accumulate(numbers.begin(), numbers.end(), 0.0) / static_cast<double>(numbers.size());
}

/// Of all channels' values together.
double pooled_std(const Numbers& means, const Numbers& stds) {
  const double mean = average(means);
  Numbers squares;
  for (size_t i = 0; i < means.size(); ++i) squares.push_back(std::pow(stds[i], 2) + std::pow(means[i] - mean, 2));
  return std::sqrt(average(squares));
}

/// A graph that only divides by 255 and subtracts has a std of 255, in stored units.
bool only_centres(const Statement& stated, const Normalization& dataset) {
  const double std = stated.std.front();
  return is_uniform(stated.std) && (std == 1 || (stated.scale == 1 && std::abs(std / dataset.unit() - 1) < 1e-6));
}

/// The mistakes in the mean and in the std, apart.
struct Explanation {
  Mistakes of_mean;
  Mistakes of_std;
  std::string_view preset;

  Mistakes all() const {
    Mistakes both = of_mean;
    both.insert(of_std.begin(), of_std.end());
    return both;
  }
  /// What has this mistake.
  std::string_view subject(Mistake mistake) const {
    return !of_std.contains(mistake) ? "the mean is" : !of_mean.contains(mistake) ? "the std is" : "the numbers are";
  }
};

class Diagnosis {
 public:
  Diagnosis(const Statement& stated, const Normalization& dataset, double tolerance)
      : stated_(stated), dataset_(dataset), scale_(stated.scale.value_or(dataset.unit())), tolerance_(tolerance) {}

  bool is_right(bool is_std, double part) const {
    const Numbers& stated = is_std ? stated_.std : stated_.mean;
    return (is_std && only_centres(stated_, dataset_)) ||
           std::ranges::any_of(right_guesses(stated, is_std, scale_),
                               [&](const Guess& guess) { return guess.fits(stated, part, false); });
  }

  /// Whether a mean or std that no mistake explains is nearly right.
  bool rest_is_near(const Explanation& explanation) const {
    return is_right(explanation.of_std.contains(Mistake::different), small_difference);
  }

  bool is_applied_twice() const {
    Guess mean{dataset_.mean(scale_), dataset_.std(scale_)};
    Guess std{mean.spreads, mean.spreads};
    const Numbers inner_mean = dataset_.mean(dataset_.unit());
    const Numbers inner_std = dataset_.std(dataset_.unit());
    for (size_t i = 0; i < inner_mean.size(); ++i) {
      mean.values[i] += inner_mean[i] * std.values[i];
      std.spreads[i] = std.values[i] *= inner_std[i];
    }
    return mean.fits(stated_.mean, tolerance_, false) && std.fits(stated_.std, 2 * tolerance_, false);
  }

  Explanation explain() const {
    if (const auto whole = as_preset()) return *whole;
    if (stated_.std == stated_.mean && !is_right(true, tolerance_)) {
      Statement centred = stated_;
      centred.std = {1};
      const Diagnosis of_mean(centred, dataset_, tolerance_);
      Explanation explanation = of_mean.is_right(false, tolerance_) ? Explanation() : of_mean.explain();
      explanation.of_std = {Mistake::mean_as_std};
      return explanation;
    }
    Explanation best;
    size_t min_cost = SIZE_MAX;
    for (const bool swapped : {false, true}) {
      for (const auto& [mean_reversed, std_reversed] : {std::pair(false, false), {true, true}, {true, false}}) {
        const auto [explanation, cost] = read_as(swapped, mean_reversed, std_reversed);
        if (cost < min_cost) std::tie(best, min_cost) = std::pair(explanation, cost);
      }
    }
    return best;
  }

  ComparedNumbers numbers(std::string_view reference) const {
    ComparedNumbers compared{{}, stated_.mean, stated_.std, dataset_.mean(scale_), dataset_.std(scale_), reference};
    for (const Channel& channel : dataset_.channels) compared.channels.push_back(channel.name);
    return compared;
  }

  std::string expected_input() const { return scale_ == 1 ? "as stored" : fmt::format("divided by {:.6g}", scale_); }

 private:
  /// Both are one preset's, perhaps with mistakes in using it. Caffe's models take only the mean.
  std::optional<Explanation> as_preset() const {
    for (const bool swapped : {false, true}) {
      for (const Guess& mean : preset_guesses(false)) {
        if (!is_constant(swapped ? stated_.std : stated_.mean, mean)) continue;
        Explanation explanation{mean.mistakes, mean.mistakes, mean.preset};
        if (swapped) explanation.of_mean.insert(Mistake::swapped);
        const auto is_its_std = [&](const Guess& std) {
          return std.preset == mean.preset && std.spreads == mean.spreads && std.mistakes == mean.mistakes &&
                 is_constant(swapped ? stated_.mean : stated_.std, std);
        };
        if (std::ranges::any_of(preset_guesses(true), is_its_std)) return explanation;
        if (!swapped && only_centres(stated_, dataset_)) return Explanation{mean.mistakes, {}, mean.preset};
      }
    }
    return std::nullopt;
  }

  /// Each preset in both units and both orders. The spreads are the value of white.
  std::vector<Guess> preset_guesses(bool is_std) const {
    std::vector<Guess> all;
    for (const Preset& preset : presets()) {
      for (const double white : {1, 255}) {
        Guess guess{is_std ? preset.numbers.std : preset.numbers.mean,
                    Numbers(3, white),
                    {Mistake::preset},
                    false,
                    preset.owner};
        for (double& value : guess.values) value *= white;
        if (!is_in_units_of(white)) guess.mistakes.insert(Mistake::units);
        all.push_back(guess);
        std::ranges::reverse(guess.values);
        guess.mistakes.insert(Mistake::channel_order);
        if (!is_uniform(guess.values)) all.push_back(guess);
      }
    }
    return all;
  }

  static bool is_constant(const Numbers& stated, const Guess& preset) {
    const bool is_plain = is_uniform(preset.values);
    return (is_plain || stated.size() == preset.values.size()) && preset.fits(stated, 1e-3, !is_plain);
  }

  /// The mistakes that this arrangement implies, and how unlikely it is.
  std::pair<Explanation, size_t> read_as(bool swapped, bool mean_reversed, bool std_reversed) const {
    const auto mean = explain_part(swapped ? stated_.std : stated_.mean, false, mean_reversed);
    const auto std = !swapped && only_centres(stated_, dataset_)
                         ? Guess()
                         : explain_part(swapped ? stated_.mean : stated_.std, true, std_reversed);
    const Mistakes unexplained{Mistake::different};
    Explanation explanation{mean ? mean->mistakes : unexplained, std ? std->mistakes : unexplained};
    for (const auto& part : {mean, std}) {
      if (part && !part->preset.empty()) explanation.preset = part->preset;
    }
    // No weights were trained with halves of two presets.
    if (explanation.of_mean.contains(Mistake::preset) && explanation.of_std.contains(Mistake::preset)) {
      explanation.of_mean = unexplained;
    }
    if (swapped) explanation.of_mean.insert(Mistake::swapped);
    if (mean_reversed) explanation.of_mean.insert(Mistake::channel_order);
    // A chance match of only the mean or only the std is not evidence of a swap.
    const bool is_chance = swapped && !(mean && std && explanation.preset.empty());
    return {explanation, explanation.all().size() + (mean ? 0 : 10) + (std ? 0 : 10) + (is_chance ? 20 : 0)};
  }

  /// Whether the model's input values range from 0 to about `white`.
  bool is_in_units_of(double white) const {
    if (dataset_.dtype == SampleType::uint8) return std::abs(white * scale_ - 255) <= 1;
    return std::ranges::max(dataset_.mean(scale_)) <= white;
  }

  /// Each channel's own, or one number for all: that of all values together, or the average.
  std::vector<Guess> right_guesses(const Numbers& stated, bool is_std, double divisor) const {
    const Numbers means = dataset_.mean(divisor);
    const Numbers stds = dataset_.std(divisor);
    std::vector<Guess> all{{is_std ? stds : means, stds, {}, is_std}};
    if (!is_uniform(stated) || means.size() == 1) return all;
    const double spread = average(stds);
    all.push_back({{is_std ? spread : average(means)}, {spread}, {}, is_std});
    if (is_std) all.push_back({{pooled_std(means, stds)}, {spread}, {}, true});
    return all;
  }

  std::vector<Guess> guesses(const Numbers& stated, bool is_std, double divisor) const {
    std::vector<Guess> all = right_guesses(stated, is_std, divisor);
    if (!is_std) return all;
    Guess variance{dataset_.std(divisor), {}, {Mistake::variance_as_std}, true};
    for (double& value : variance.values) variance.spreads.push_back(2 * (value *= value));
    // Keras was given the std as its variance.
    Guess root{dataset_.std(divisor), {}, {Mistake::variance_as_std}, true};
    for (double& value : root.values) root.spreads.push_back((value = std::sqrt(value)) / 2);
    all.insert(all.end(), {variance, root});
    if (dataset_.channels.front().mean_of_image_stds)
      all.push_back({image_stds(dataset_, divisor), dataset_.std(divisor), {Mistake::mean_of_image_stds}, true});
    return all;
  }

  std::optional<Guess> explain_part(const Numbers& stated, bool is_std, bool reversed) const {
    const double unit = dataset_.unit();
    const auto is_twice = [&](double divisor) { return unit > 1 && std::abs(divisor / unit / unit - 1) < 1e-3; };
    for (const double divisor : {scale_, 1.0, unit, unit * unit, 255.0, 65535.0}) {
      for (Guess guess : guesses(stated, is_std, divisor)) {
        if (reversed) {
          std::ranges::reverse(guess.values);
          std::ranges::reverse(guess.spreads);
        }
        if (divisor != scale_)
          guess.mistakes.insert(is_twice(divisor) || is_twice(scale_) ? Mistake::scaled_twice : Mistake::units);
        // Rounding may hide a mistake, but it does not make numbers right.
        if (guess.fits(stated, tolerance_, (reversed && guess.values.size() > 1) || !guess.mistakes.empty()))
          return guess;
      }
    }
    for (const Guess& guess : preset_guesses(is_std)) {
      if (!reversed && !is_uniform(guess.values) && is_constant(stated, guess)) return guess;
    }
    return std::nullopt;
  }

  const Statement& stated_;
  const Normalization& dataset_;
  double scale_;
  double tolerance_;
};

std::string cause_of(Mistake mistake, const Explanation& explanation, const Diagnosis& diagnosis,
                     const Criteria& criteria) {
  const std::string_view subject = explanation.subject(mistake);
  switch (mistake) {
    case Mistake::channel_order:
      return "the channels are in reverse order: BGR instead of RGB";
    case Mistake::units:
      return fmt::format("{} in the wrong units (0-255 instead of 0-1, or the reverse) for the values, which are {}",
                         subject, diagnosis.expected_input());
    case Mistake::scaled_twice:
      return "the scale is applied twice, as when values from 0 to 1 are divided by 255 again";
    case Mistake::variance_as_std:
      return "variance and std are confused: one is the square of the other";
    case Mistake::swapped:
      return "mean and std are swapped";
    case Mistake::mean_as_std:
      return "the std is a copy of the mean";
    case Mistake::mean_of_image_stds:
      return "the std is the mean of the images' own stds, which ignores the differences between images";
    case Mistake::preset:
      return fmt::format("{} {}, not the {}'s. That is right when fine-tuning weights that were trained with them",
                         subject, explanation.preset, criteria.reference);
    default:
      return fmt::format("{} more than {:.3g}% of the std away from the {}'s", subject, 100 * criteria.tolerance,
                         criteria.reference);
  }
}

}  // namespace

Findings diagnose(const Statement& stated, const Normalization& dataset, const Criteria& criteria) {
  if (!stated.applied) return {{Mistake::missing, "normalization is switched off"}};
  if (!stated.is_complete()) return {{Mistake::missing, stated.mean.empty() ? "there is no mean" : "there is no std"}};
  const size_t channels = dataset.channels.size();
  // A record of a dataset has a number for each channel.
  const bool may_be_for_all = !stated.record || stated.record->origin == given_origin;
  const auto fits = [&](size_t count) { return serves_channels(count, channels) || (count == 1 && may_be_for_all); };
  if (!fits(stated.mean.size()) || !fits(stated.std.size())) {
    return {{Mistake::different,
             fmt::format("there are {} and {}, and the {} has {}", count_of(stated.mean.size(), "mean"),
                         count_of(stated.std.size(), "std"), criteria.reference, count_of(channels, "channel"))}};
  }
  const auto is_finite = [](double number) { return std::isfinite(number); };
  if (!std::ranges::all_of(stated.mean, is_finite) || !std::ranges::all_of(stated.std, is_finite))
    return {{Mistake::different, "a mean or a std is NaN or infinite"}};
  if (stated.by != AppliedBy::record && !stated.record && std::ranges::min(stated.std) <= 0 &&
      std::ranges::min(dataset.std(1)) > 0)
    return {{Mistake::different, "a std is 0 or negative"}};
  const Diagnosis diagnosis(stated, dataset, criteria.tolerance);
  if (diagnosis.is_right(false, criteria.tolerance) && diagnosis.is_right(true, criteria.tolerance)) return {};

  if (stated.by == AppliedBy::model && diagnosis.is_applied_twice())
    return {{Mistake::different, "the model normalizes its input twice", diagnosis.numbers(criteria.reference)}};

  const Explanation explanation = diagnosis.explain();
  Mistakes mistakes = explanation.all();
  const auto fails = [&](Mistake mistake) {
    return mistake != Mistake::different && !criteria.allowed.contains(mistake);
  };
  if (std::ranges::any_of(mistakes, fails) && diagnosis.rest_is_near(explanation)) mistakes.erase(Mistake::different);
  Findings findings;
  for (const Mistake mistake : mistakes)
    findings.push_back(
        {mistake, cause_of(mistake, explanation, diagnosis, criteria), diagnosis.numbers(criteria.reference)});
  return findings;
}

std::vector<std::string> simplifications_of(const Statement& stated, const Normalization& dataset) {
  std::vector<std::string> sentences;
  if (!stated.is_complete()) return sentences;
  const auto is_unlike_one = [](double std) { return std > 0 && std::abs(std - 1) > usual_tolerance; };
  if (only_centres(stated, dataset) &&
      std::ranges::any_of(dataset.std(stated.scale.value_or(dataset.unit())), is_unlike_one))
    sentences.emplace_back("the std is 1, so the values are only centred");
  if (is_uniform(stated.mean) && !is_uniform(dataset.mean(1)))
    sentences.emplace_back("one mean is used for all channels");
  return sentences;
}

}  // namespace pixstat::inline release
