// Applies each common mistake to the dataset's numbers, and finds the fewest mistakes that give the stated numbers.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/release/verify.hpp"

namespace pixstat {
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

class Diagnosis {
 public:
  Diagnosis(const Statement& stated, const Normalization& dataset, double tolerance)
      : stated_(stated), dataset_(dataset), scale_(stated.scale.value_or(dataset.unit())), tolerance_(tolerance) {}

  double tolerance() const { return tolerance_; }

  bool is_within(double part) const {
    return mean_guess(scale_).fits(stated_.mean, part, false) && std_guess(scale_).fits(stated_.std, part, false);
  }

  /// Whether a mean or std that no mistake explains is nearly right.
  bool rest_is_near() const {
    return mean_guess(scale_).fits(stated_.mean, small_difference, false) ||
           std_guess(scale_).fits(stated_.std, small_difference, false);
  }

  Mistakes fewest_mistakes() const {
    Mistakes best;
    size_t min_cost = SIZE_MAX;
    for (const bool swapped : {false, true}) {
      for (const auto& [mean_reversed, std_reversed] : {std::pair(false, false), {true, true}, {true, false}}) {
        const auto [all, cost] = read_as(swapped, mean_reversed, std_reversed);
        if (cost < min_cost) std::tie(best, min_cost) = std::pair(all, cost);
      }
    }
    return best;
  }

  /// The published preset that the numbers match, and any other mistakes in using it.
  std::optional<std::pair<std::string_view, Mistakes>> preset() const {
    static const std::array<std::pair<std::string_view, DefaultNumbers>, 3> presets{{
        {"ImageNet's", imagenet_numbers()},
        {"CLIP's", clip_numbers()},
        {"Inception's 0.5", {{0.5}, {0.5}}},
    }};
    for (const auto& [name, numbers] : presets) {
      const auto& [mean, std] = numbers;
      for (const double factor : {1, 255}) {
        for (const bool reversed : {false, true}) {
          if (!is_constant(stated_.mean, mean, factor, reversed) || !is_constant(stated_.std, std, factor, reversed))
            continue;
          Mistakes mistakes{Mistake::preset};
          if (reversed) mistakes.insert(Mistake::channel_order);
          if (!is_in_units_of(factor)) mistakes.insert(Mistake::units);
          return std::pair(name, mistakes);
        }
      }
    }
    return std::nullopt;
  }

  std::string comparison() const {
    return fmt::format("the stated values are mean {} and std {}; the dataset has {} and {}", brief(stated_.mean),
                       brief(stated_.std), brief(dataset_.mean(scale_)), brief(dataset_.std(scale_)));
  }

  std::string expected_input() const { return scale_ == 1 ? "as stored" : fmt::format("divided by {:.6g}", scale_); }

 private:
  /// The mistakes that this arrangement implies, and how unlikely it is.
  std::pair<Mistakes, size_t> read_as(bool swapped, bool mean_reversed, bool std_reversed) const {
    const auto mean = explain(swapped ? stated_.std : stated_.mean, false, mean_reversed);
    const auto std = explain(swapped ? stated_.mean : stated_.std, true, std_reversed);
    Mistakes all = mean.value_or(Mistakes{Mistake::different});
    all.merge(std.value_or(Mistakes{Mistake::different}));
    if (swapped) all.insert(Mistake::swapped);
    if (mean_reversed) all.insert(Mistake::channel_order);
    // A chance match of only the mean or only the std is not evidence of a swap.
    return {all, all.size() + (mean ? 0 : 10) + (std ? 0 : 10) + (swapped && !(mean && std) ? 20 : 0)};
  }

  static bool is_constant(const Numbers& stated, Numbers constant, double factor, bool reversed) {
    if (reversed) std::reverse(constant.begin(), constant.end());
    for (double& value : constant) value *= factor;
    return (constant.size() == 1 || stated.size() == constant.size()) &&
           Guess{constant, Numbers(constant.size(), factor)}.fits(stated, 1e-3, constant.size() > 1);
  }

  /// Whether the model's input values range from 0 to about `white`.
  bool is_in_units_of(double white) const {
    if (dataset_.dtype == SampleType::uint8) return std::abs(white * scale_ - 255) <= 1;
    const Numbers means = dataset_.mean(scale_);
    return *std::max_element(means.begin(), means.end()) <= white;
  }

  Guess mean_guess(double divisor) const { return {dataset_.mean(divisor), dataset_.std(divisor)}; }
  Guess std_guess(double divisor) const { return {dataset_.std(divisor), dataset_.std(divisor), {}, true}; }

  std::vector<Guess> guesses(bool is_std, double divisor) const {
    if (!is_std) return {mean_guess(divisor)};
    Guess variance{dataset_.std(divisor), {}, {Mistake::variance_as_std}, true};
    for (double& value : variance.values) variance.spreads.push_back(2 * (value *= value));
    Guess root{
        dataset_.std(divisor), {}, {Mistake::variance_as_std}, true};  // Keras was given the std as its variance.
    for (double& value : root.values) root.spreads.push_back((value = std::sqrt(value)) / 2);
    return {std_guess(divisor),
            variance,
            root,
            {image_stds(dataset_, divisor), dataset_.std(divisor), {Mistake::mean_of_image_stds}, true}};
  }

  std::optional<Mistakes> explain(const Numbers& stated, bool is_std, bool reversed) const {
    const double unit = dataset_.unit();
    const auto is_twice = [&](double divisor) { return unit > 1 && std::abs(divisor / unit / unit - 1) < 1e-3; };
    for (const double divisor : {scale_, 1.0, unit, unit * unit, 255.0, 65535.0}) {
      for (Guess guess : guesses(is_std, divisor)) {
        if (reversed) {
          std::reverse(guess.values.begin(), guess.values.end());
          std::reverse(guess.spreads.begin(), guess.spreads.end());
        }
        if (divisor != scale_)
          guess.mistakes.insert(is_twice(divisor) || is_twice(scale_) ? Mistake::scaled_twice : Mistake::units);
        // Rounding may hide a mistake, but it does not make numbers right.
        if (guess.fits(stated, tolerance_, reversed || !guess.mistakes.empty())) return guess.mistakes;
      }
    }
    return std::nullopt;
  }

  const Statement& stated_;
  const Normalization& dataset_;
  double scale_;
  double tolerance_;
};

std::string explanation(Mistake mistake, const Diagnosis& diagnosis, std::string_view preset) {
  switch (mistake) {
    case Mistake::channel_order:
      return "the channels are in reverse order: BGR instead of RGB";
    case Mistake::units:
      return fmt::format(
          "the numbers are in the wrong units (0-255 instead of 0-1, or the reverse) for the values, which are {}",
          diagnosis.expected_input());
    case Mistake::scaled_twice:
      return "the scale is applied twice, as when values of 0-1 are divided by 255 again";
    case Mistake::variance_as_std:
      return "variance and std are confused: one is the square of the other";
    case Mistake::swapped:
      return "mean and std are swapped";
    case Mistake::mean_of_image_stds:
      return "the std is the mean of the images' own stds, which ignores the differences between images";
    case Mistake::preset:
      return fmt::format(
          "the numbers are {}, not the dataset's. That is right when fine-tuning weights that were trained with them; "
          "then add --allow preset",
          preset);
    default:
      return fmt::format("the numbers differ from the dataset's by more than {:g}% of its std",
                         100 * diagnosis.tolerance());
  }
}

}  // namespace

Findings diagnose(const Statement& stated, const Normalization& dataset, const Criteria& criteria) {
  if (!stated.applied) return {{Mistake::missing, "normalization is switched off"}};
  if (!stated.is_complete()) return {{Mistake::missing, stated.mean.empty() ? "there is no mean" : "there is no std"}};
  const size_t channels = dataset.channels.size();
  // Loaders copy gray to three channels.
  const auto fits = [&](size_t count) { return count == channels || count == 1 || (channels == 1 && count == 3); };
  if (!fits(stated.mean.size()) || !fits(stated.std.size())) {
    return {{Mistake::different, fmt::format("there are {} means and {} stds, and the dataset has {} channels",
                                             stated.mean.size(), stated.std.size(), channels)}};
  }
  const Diagnosis diagnosis(stated, dataset, criteria.tolerance);
  if (diagnosis.is_within(criteria.tolerance)) return {};

  const auto preset = diagnosis.preset();
  Mistakes mistakes = preset ? preset->second : diagnosis.fewest_mistakes();
  const auto fails = [&](Mistake mistake) {
    return mistake != Mistake::different && !criteria.allowed.contains(mistake);
  };
  if (std::any_of(mistakes.begin(), mistakes.end(), fails) && diagnosis.rest_is_near())
    mistakes.erase(Mistake::different);
  Findings findings;
  for (const Mistake mistake : mistakes) {
    findings.push_back({mistake, fmt::format("{} ({})", explanation(mistake, diagnosis, preset ? preset->first : ""),
                                             diagnosis.comparison())});
  }
  return findings;
}

}  // namespace pixstat
