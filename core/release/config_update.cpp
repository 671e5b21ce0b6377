#include "core/release/config_update.hpp"

#include <fmt/format.h>

#include "core/base/text.hpp"
#include "core/export/decoders.hpp"
#include "core/export/geometry.hpp"

namespace pixstat::inline release {
namespace {

class ConfigUpdater {
 public:
  ConfigUpdater(const Normalization& numbers, bool replaces) : numbers_(numbers), replaces_(replaces) {}

  ConfigUpdate update(const std::vector<Config>& configs) {
    const bool has_needed = !std::ranges::all_of(configs, &Config::is_optional);
    for (const Config& config : configs) {
      if (!config.write || (config.is_optional && has_needed)) continue;
      const auto known = result_.texts.find(config.path);
      if (auto text = updated(config, known != result_.texts.end() ? known->second : config.text))
        result_.texts[config.path] = std::move(*text);
    }
    return std::move(result_);
  }

 private:
  void warn(std::string warning) { result_.warnings.push_back(std::move(warning)); }

  void note_loader(bool differs) { result_.loader = std::max(result_.loader, loader_that(differs)); }

  void explain_keeping(const Statement& stated, const Statement& ours) {
    const std::optional<std::string> warning = keeping_warning(stated, ours, "the option force replaces them");
    const bool differs = warning.has_value();
    if (differs) warn(*warning);
    if (stated.applied && stated.is_complete()) note_loader(differs);
    if (differs || stated.is_complete()) return;
    warn(
        printable(fmt::format("{} lacks a mean or a std, and pixstat does not know its loader's defaults. The model "
                              "may have been trained with those, so it is not changed; the option force writes {}",
                              stated.where, ours.text())));
  }

  /// None if the text is to stay.
  std::optional<std::string> updated(const Config& config, const std::string& text) {
    const Statement& stated = config.statement;
    if (stated.formula) warn(printable(stated.where + ": " + stated.formula->reason));
    const bool may_keep = config.exists() && !replaces_;
    Normalization seen;
    try {
      seen = seen_through(stated.decoder, numbers_, "the loader of " + printable(stated.where));
    } catch (const Error& error) {
      if (!may_keep) throw;
      warn(error.what());
      if (stated.applied) note_loader(true);
      return std::nullopt;
    }
    if (may_keep) {
      explain_keeping(stated, statement_of("", seen));
      const Preprocessing& steps = numbers_.options.preprocessing;
      if (steps.changes_size() && config.geometry && geometry_flags(*config.geometry) != geometry_flags(steps)) {
        warn(printable(fmt::format("{} does not {}; its own size is kept, and the option force replaces it",
                                   stated.where, describe_geometry(steps))));
      }
      return std::nullopt;
    }

    const size_t channels = seen.channels.size();
    if (const size_t taken = config.model_channels.value_or(channels); !serves_channels(taken, channels)) {
      throw Error(Failure::data, fmt::format("the model takes {}, as its config.json says, and the dataset has {}",
                                             count_of(taken, "channel"), channels));
    }
    const double divisor = config.has_default_scale ? seen.unit() : stated.scale.value_or(seen.unit());
    for (const std::string& warning : seen.warnings(divisor)) warn(warning);
    const Statement after{"", seen.mean(divisor), seen.safe_std(divisor), divisor};
    std::string changed = config.write(text, after.mean, after.std, divisor);
    const std::string geometry = add_geometry(config, changed);
    note_loader(stated.formula.has_value());
    if (changed == text) return std::nullopt;

    if (alters(stated.decoder, numbers_)) warn(eight_bits_warning("the loader of " + printable(stated.where)));
    if (!config.exists()) {
      warn(printable(stated.where) +
           " is new, and has these numbers; if the model was trained with its "
           "processor's defaults, save that processor instead");
    }
    if (config.channels.value_or(channels) != channels) {
      warn(fmt::format(
          "{} was for {} channels, and the dataset has {}{}", printable(stated.where), *config.channels, channels,
          channels == 1 ? "; if the model receives gray images as RGB, scan with the option color set to rgb" : ""));
    }
    result_.changes.push_back({config.path, config.has_numbers() ? stated.text() : "", after.text() + geometry});
    return changed;
  }

  /// Returns what to add to the description of the change.
  std::string add_geometry(const Config& config, std::string& text) {
    const Preprocessing& steps = numbers_.options.preprocessing;
    const std::string loader = "the loader of " + printable(config.statement.where);
    if (!steps.changes_size()) {
      if (!config.exists())
        warn(loader +
             " will resize to its own default size; to record the size of training, scan with the options resize and "
             "crop");
      return "";
    }
    auto changed = config.write_geometry ? config.write_geometry(text, steps) : std::nullopt;
    if (!changed) {
      warn(geometry_warning(loader, steps));
      return "";
    }
    if (const auto warning = filter_warning(loader, steps)) warn(*warning);
    text = std::move(*changed);
    return "; " + describe_geometry(steps);
  }

  const Normalization& numbers_;
  bool replaces_;
  ConfigUpdate result_;
};

}  // namespace

ConfigUpdate update_configs(const std::vector<Config>& configs, const Normalization& numbers, bool replaces) {
  return ConfigUpdater(numbers, replaces).update(configs);
}

std::optional<std::string> keeping_warning(const Statement& stated, const Statement& ours, std::string_view remedy) {
  if (agree(stated, ours, ours.record.value().unit())) return std::nullopt;
  return printable(
      fmt::format("{} says {}, and the new numbers are {}. The model may have been trained with the existing "
                  "numbers, so they are kept; {}",
                  stated.place(), stated.text(), ours.text(), remedy));
}

}  // namespace pixstat::inline release
