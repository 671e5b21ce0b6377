#include "core/release/verify.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "core/base/text.hpp"
#include "core/export/decoders.hpp"

namespace pixstat {
namespace {

/// The numbers with which the usual formula does the same.
Statement in_usual_formula(Statement stated, const Formula& formula) {
  for (double& mean : stated.mean) mean += formula.offset;
  for (double& std : stated.std) std *= formula.divides_twice ? std : 1;
  return stated;
}

class Verifier {
 public:
  Verifier(const Release& release, const Normalization& dataset, const Criteria& criteria)
      : release_(release), dataset_(dataset), criteria_(criteria) {}

  Findings verify() {
    const std::vector<Statement> statements = release_.statements();
    if (statements.empty() && release_.doubts.empty())
      add(Mistake::missing, "", "the release states no mean and std; pixstat attach adds them");
    for (const Statement& statement : statements) {
      for (const Finding& finding : judge(statement, dataset_, criteria_))
        add(finding.kind, statement.where, finding.message);
    }
    for (const Finding& doubt : release_.doubts) add(doubt.kind, "", doubt.message);
    check_agreement(statements);
    for (const Config& config : release_.configs) check(config);
    for (const FoundRecord& found : release_.records) check(found);
    return std::move(findings_);
  }

 private:
  void add(Mistake kind, std::string_view where, const std::string& message) {
    if (std::ranges::count(findings_, kind, &Finding::kind) > 0) return;
    findings_.push_back({kind, printable(where.empty() ? message : std::string(where) + ": " + message)});
  }

  /// Two different presets still disagree, even if presets are allowed.
  void check_agreement(const std::vector<Statement>& statements) {
    const auto is_allowed = [&](const Finding& finding) { return criteria_.allowed.contains(finding.kind); };
    if (findings_.empty() || !std::ranges::all_of(findings_, is_allowed)) return;
    for (const Statement& other : statements) {
      if (!other.record && !agree(statements.front(), other, dataset_.unit(), criteria_.tolerance))
        add(Mistake::different, other.where, "it disagrees with " + statements.front().where);
    }
  }

  void check(const Config& config) {
    const std::string& where = config.statement.where;
    if (!config.has_numbers() && !config.is_optional && !release_.normalizes_itself)
      add(Mistake::missing, where, "there is no mean and std here, and pixstat does not know its loader's defaults");
    const size_t channels = dataset_.channels.size();
    if (const size_t taken = config.model_channels.value_or(channels);
        taken != channels && (channels != 1 || taken != 3)) {
      add(Mistake::different, where,
          fmt::format("the model takes {}, and the dataset has {}", count_of(taken, "channel"), channels));
    }
    if (!config.geometry) return;
    const std::string theirs = geometry_flags(*config.geometry);
    const std::string ours = geometry_flags(dataset_.options.preprocessing);
    if (theirs == ours) return;
    const auto described = [](const std::string& flags) { return flags.empty() ? "no resize or crop" : flags; };
    add(Mistake::geometry, where,
        fmt::format("the loader applies {}, and the dataset was scanned with {}", described(theirs), described(ours)));
  }

  void check(const FoundRecord& found) {
    const Normalization& record = found.statement.record.value();
    const auto is_unchanged = [&](const auto& files) { return hash_weights(files) == record.weights_sha256; };
    if (!record.weights_sha256.empty() && !found.weights.empty() && std::ranges::none_of(found.weights, is_unchanged)) {
      add(Mistake::weights_changed, found.statement.where,
          "the weights have changed since the numbers were attached; if they were trained on this dataset, attach "
          "again");
    }
    if (!record.fingerprint || !dataset_.fingerprint || *record.fingerprint == *dataset_.fingerprint) return;
    const auto described = [](const Normalization& data) {
      return (data.images ? count_of(*data.images, "image") + ", " : "") + data.fingerprint.value().text();
    };
    add(Mistake::other_data, found.statement.where,
        fmt::format("the numbers were measured on other files ({}) than this dataset's ({})", described(record),
                    described(dataset_)));
  }

  const Release& release_;
  const Normalization& dataset_;
  const Criteria& criteria_;
  Findings findings_;
};

}  // namespace

Findings judge(const Statement& stated, const Normalization& dataset, const Criteria& criteria) {
  Normalization seen;
  try {
    seen = seen_through(stated.decoder, dataset, "its loader");
  } catch (const Error& error) {
    return {{Mistake::unknown, error.what()}};
  }
  Findings findings = diagnose(stated, seen, criteria);
  if (const std::optional<Formula>& formula = stated.formula) {
    const bool makes_up_for_it =
        !formula->ignores_numbers && diagnose(in_usual_formula(stated, *formula), seen, criteria).empty();
    findings.insert(findings.begin(), {Mistake::different, formula->reason});
    if (makes_up_for_it) findings.clear();
  }
  for (Finding& finding : findings) {
    if (!stated.defaulted.empty())
      finding.message +=
          fmt::format("; the file states no {}, so its loader's default applies", fmt::join(stated.defaulted, " or "));
    if (alters(stated.decoder, dataset)) finding.message += "; " + eight_bits_warning("its loader");
  }
  if (const std::string empty = empty_channels(dataset); !empty.empty())
    findings.push_back({Mistake::unknown, "channel " + empty + " has no values in the dataset, so no numbers fit it"});
  return findings;
}

Findings verify(const Release& release, const Normalization& dataset, const Criteria& criteria) {
  return Verifier(release, dataset, criteria).verify();
}

std::string geometry_flags(const Preprocessing& steps) {
  const auto text = [](Sides sides) {
    return sides.height == 0 ? std::to_string(sides.width) : fmt::format("{}x{}", sides.width, sides.height);
  };
  std::string flags = steps.resize ? " --resize " + text(*steps.resize) : "";
  if (steps.crop) {
    const Sides crop{steps.crop->width, steps.crop->height == 0 ? steps.crop->width : steps.crop->height};
    if (!steps.resize || text(*steps.resize) != text(crop))
      flags += " --crop " + text({crop.width, crop.height == crop.width ? 0 : crop.height});
  }
  return std::string(trimmed(flags));
}

}  // namespace pixstat
