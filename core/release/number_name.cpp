#include "core/release/number_name.hpp"

#include <algorithm>
#include <cmath>

#include "core/base/text.hpp"

namespace pixstat::inline release {
namespace {

constexpr std::string_view mean_words = "mean means subtrahend";
constexpr std::string_view std_words = "std stds stdev stddev stdv divisor";
constexpr std::string_view variance_words = "var variance variances";
constexpr std::string_view image_words = "pixel pixels img imgs image images input rgb bgr channel channels band bands";
constexpr std::string_view neutral_words =
    "norm normalize normalise normalization normalisation normalizer data dataset train training default per value "
    "values buffer tensor dev imagenet clip openai";
/// What else models normalize, and the places within a model or a trainer where they do.
constexpr std::string_view foreign_words =
    "running moving loss losses criterion perceptual lpips vgg fid metric metrics optimizer optim callbacks latent "
    "latents target targets label labels output outputs out action actions reward state box boxes bbox coder anchor "
    "feat feats feature features embed embedding audio mel fbank spec noise init prior head decoder block blocks "
    "denorm denormalize unnorm unnormalize inv inverse";

std::optional<NumberName::Part> part_named(std::string_view word) {
  if (is_among(word, mean_words)) return NumberName::Part::mean;
  if (is_among(word, std_words)) return NumberName::Part::std;
  return is_among(word, variance_words) ? std::optional(NumberName::Part::variance) : std::nullopt;
}

}  // namespace

std::optional<NumberName> parse_number_name(std::string_view name) {
  const size_t last_part = name.rfind('.') + 1;
  std::vector<std::string> own = words_of(name.substr(last_part));
  const auto names_part = [](const std::string& word) { return part_named(word).has_value(); };
  if (std::ranges::count_if(own, names_part) != 1) return std::nullopt;
  const auto word = std::ranges::find_if(own, names_part);
  NumberName parsed{.part = part_named(*word).value(), .pair = std::string(name.substr(0, last_part))};
  own.erase(word);
  for (const std::string& other : own) {
    if (other != "dev") parsed.pair += other + '_';
    parsed.is_of_images = parsed.is_of_images || is_among(other, image_words);
    parsed.has_other_words =
        parsed.has_other_words || !(is_among(other, image_words) || is_among(other, neutral_words));
  }
  const std::vector<std::string> all = words_of(name);
  for (size_t i = 0; i < all.size(); ++i) {
    // Checkpoints keep the model under `state_dict` or `model_state`, and frameworks their settings under `init_args`.
    const bool is_wrapper = i + own.size() + 1 < all.size() && is_among(all[i], "state init");
    if (is_among(all[i], foreign_words) && !is_wrapper) return std::nullopt;
    parsed.may_be_stored = parsed.may_be_stored || is_among(all[i], "pixel preprocessor cfg");
    parsed.is_bgr = parsed.is_bgr || all[i] == "bgr";
  }
  return parsed;
}

void apply_name(const NumberName& name, Statement& statement) {
  if (name.part == NumberName::Part::variance) {
    for (double& std : statement.std) std = std::sqrt(std);
  }
  if (name.is_bgr) {
    std::ranges::reverse(statement.mean);
    std::ranges::reverse(statement.std);
  }
}

}  // namespace pixstat::inline release
