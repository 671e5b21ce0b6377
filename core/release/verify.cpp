#include "core/release/verify.hpp"

#include <fmt/ranges.h>

#include <cmath>

#include "core/base/text.hpp"
#include "core/export/decoders.hpp"
#include "core/export/geometry.hpp"
#include "core/export/values.hpp"
#include "core/release/inputs.hpp"
#include "core/release/literals.hpp"

namespace pixstat::inline release {
namespace {

/// The numbers with which the usual formula does the same.
Statement in_usual_formula(Statement stated, const Formula& formula) {
  for (double& mean : stated.mean) mean += formula.offset;
  for (double& std : stated.std) std *= formula.divides_twice ? std : 1;
  return stated;
}

Findings judge_as_seen(const Statement& stated, const Normalization& dataset, const Criteria& criteria) {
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
    if (finding.kind == Mistake::units && stated.is_inside_model() && !stated.scale)
      finding.message += "; if the model is meant to be fed values as stored, add --allow units";
  }
  if (const std::string empty = empty_channels(dataset); !empty.empty())
    findings.push_back({Mistake::unknown, "channel " + empty + " has no values in the dataset, so no numbers fit it"});
  return findings;
}

/// Floats in memory may stand for 8-bit images, on either side.
Findings judge(const Statement& stated, const Normalization& dataset, const Criteria& criteria) {
  if (stated.record && stated.record->memory_floats == MemoryFloats::zero_to_one && dataset.dtype == SampleType::uint8)
    return judge_as_seen(statement_of(stated.where, as_images(*stated.record)), dataset, criteria);
  Findings findings = judge_as_seen(stated, dataset, criteria);
  if (findings.empty() || dataset.memory_floats != MemoryFloats::zero_to_one) return findings;
  Findings as_bytes = judge_as_seen(stated, as_images(dataset), criteria);
  return as_bytes.size() < findings.size() || stated.scale == 255 ? as_bytes : findings;
}

/// How far the numbers of two samples of the same images may lie apart, as a share of the std. docs/verify.md
/// derives it.
double sampling_error(const Normalization& dataset, const Normalization& record) {
  constexpr double standard_errors = 4;
  constexpr double most = 0.5;
  const auto images = static_cast<double>(dataset.images.value_or(0));
  if (images < 1) return 0;
  // Images of unequal sizes can hide all of it.
  double between = 0.05;
  for (const Channel& channel : dataset.channels) {
    // One image shows nothing of how images differ.
    const double within = images > 1 && channel.std > 0 ? channel.mean_of_image_stds.value_or(0) / *channel.std : 0;
    between = std::max(between, 1 - within * within);
  }
  const double share =
      1 / std::max(images - 1, 1.0) + (record.images > 0U ? 1 / static_cast<double>(*record.images) : 0);
  return std::min(standard_errors * std::sqrt(between * share), most);
}

bool was_chosen(const Normalization& record) {
  return !record.origin.empty() && record.origin != dataset_origin;
}

/// Code may have a table of datasets. Numbers with other channels are then not meant for this one.
void drop_other_datasets(std::vector<Statement>& statements, size_t channels) {
  std::set<std::string> files;
  for (const Statement& each : statements) {
    if (each.line > 0 && each.mean.size() == channels) files.insert(each.where);
  }
  std::erase_if(statements, [&](const Statement& each) {
    return each.key != normalize_call && each.line > 0 && each.mean.size() != channels && files.contains(each.where);
  });
}

class Verifier {
 public:
  Verifier(const Release& release, const Normalization& dataset, const Criteria& criteria)
      : release_(release), dataset_(dataset), criteria_(criteria) {
    judgement_.tolerance = criteria.tolerance;
  }

  Judgement verify() {
    release_.check_input(criteria_.input);
    const std::vector<std::string> inputs =
        criteria_.input.empty() ? inputs_of_dataset(release_, dataset_) : std::vector{criteria_.input};
    const std::vector<std::string> lacking = inputs_without_numbers(release_);
    for (const std::string& input : inputs) {
      if (std::ranges::count(lacking, input) == 0) check_input(input);
    }
    for (const std::string& input : lacking)
      add({Mistake::missing, fmt::format("the input {0} has no numbers; pixstat attach --input {0} adds them", input)});
    for (const Finding& doubt : release_.doubts) add(doubt);
    for (const FoundRecord& found : release_.records) check_weights(found);
    if (release_.input_names.size() <= 1) check_channels();
    for (const std::string& name : release_.input_names) {
      if (!inputs.front().empty() && std::ranges::count(inputs, name) + std::ranges::count(lacking, name) == 0)
        note(fmt::format("the input {} was not checked; give its own dataset, with --input", name));
    }
    return std::move(judgement_);
  }

 private:
  void add(Finding finding, const Statement* about = nullptr) {
    if (about != nullptr && !about->where.empty()) {
      finding.place = printable(about->place());
      finding.file = about->where;
      finding.line = about->line;
      finding.message.insert(0, about->place() + ": ");
    }
    finding.is_allowed = finding.is_allowed || criteria_.allowed.contains(finding.kind);
    if (finding.kind == Mistake::preset && !finding.is_allowed) finding.message += "; then add --allow preset";
    finding.message = printable(finding.message);
    // A record that repeats what has been said of its release adds nothing.
    const auto is_same = [&](const Finding& other) {
      const bool is_copy =
          about != nullptr && about->record && other.numbers.has_value() == finding.numbers.has_value();
      return other.kind == finding.kind && other.is_allowed == finding.is_allowed &&
             (is_copy || other.message == finding.message);
    };
    if (std::ranges::none_of(judgement_.findings, is_same)) judgement_.findings.push_back(std::move(finding));
  }

  void note(const std::string& text) {
    if (std::ranges::count(judgement_.notes, printable(text)) == 0) judgement_.notes.push_back(printable(text));
  }

  void check_input(const std::string& input) {
    std::vector<Statement> statements = release_.statements(input);
    drop_other_datasets(statements, dataset_.channels.size());
    if (statements.empty() && release_.doubts.empty()) {
      add({Mistake::missing, fmt::format("the release states no mean and std{}; pixstat attach adds them",
                                         input.empty() ? "" : " for the input " + input)});
    }
    const std::optional<Statement> record = release_.record_for(input);
    for (const Statement& statement : statements) check(statement, record);
    check_agreement(statements);
    for (const Config& config : release_.configs) {
      const auto is_its = [&](const Statement& each) { return each.where == config.statement.where; };
      if (!config.has_numbers() || release_.normalizes_itself || std::ranges::any_of(statements, is_its)) check(config);
    }
    for (const Statement& statement : statements) {
      if (statement.record) check_data(statement);
    }
    check_that_something_applies(statements, record.has_value());
  }

  void check_that_something_applies(const std::vector<Statement>& statements, bool has_record) {
    const auto count_by = [&](AppliedBy by) { return std::ranges::count(statements, by, &Statement::by); };
    if (has_record && count_by(AppliedBy::record) == std::ssize(statements)) {
      add({Mistake::record_only,
           "only pixstat's own record could be checked. Nothing in the release applies its numbers, so whoever loads "
           "the model must normalize by hand"});
    } else if (release_.weights.empty() || count_by(AppliedBy::loader) + count_by(AppliedBy::model) > 0) {
      return;
    } else if (count_by(AppliedBy::buffers) > 0) {
      note("the model's numbers were found by their names; that its code applies them was not checked");
    } else if (!statements.empty() && release_.doubts.empty()) {
      note("no model or loader applies these numbers, so whoever loads the model must normalize by hand");
    }
  }

  void check(const Statement& statement, const std::optional<Statement>& record) {
    Findings findings = judge(statement, dataset_, criteria_);
    if (!findings.empty() && record) findings = judge_beside_record(statement, *record, std::move(findings));
    for (const Finding& finding : findings) add(finding, &statement);
    if (!record && statement.is_inside_model() && std::ranges::count(findings, Mistake::different, &Finding::kind) > 0)
      note(
          "if training resized its images or used other images, attach its numbers first; verify then takes both into "
          "account");
    if (!findings.empty()) return;
    for (const std::string& sentence : simplifications_of(statement, dataset_)) note(sentence);
    if (statement.clip) check_clip(statement);
  }

  Findings judge_beside_record(const Statement& statement, const Statement& recorded, Findings findings) {
    const Normalization& record = recorded.record.value();
    const bool is_as_recorded = agree(statement, recorded, record.unit(), criteria_.tolerance);
    if (was_chosen(record) && std::ranges::count(findings, Mistake::preset, &Finding::kind) > 0) {
      for (Finding& finding : findings) finding.is_allowed = finding.kind == Mistake::preset && is_as_recorded;
      return findings;
    }
    Criteria wide = criteria_;
    if (criteria_.allows_for_sampling && record.fingerprint && record.fingerprint != dataset_.fingerprint)
      wide.tolerance = std::max(criteria_.tolerance, sampling_error(dataset_, record));
    if (wide.tolerance == criteria_.tolerance) return findings;
    judgement_.tolerance = std::max(judgement_.tolerance, wide.tolerance);
    note(fmt::format("the tolerance is {:.3g}% of the std, for the sampling error of {} other than the record's",
                     100 * wide.tolerance, count_of(dataset_.images.value_or(0), "image")));
    // Only the record gets the allowance. All else must still have the record's numbers.
    if (!statement.record) {
      Criteria narrow = criteria_;
      narrow.reference = "record";
      if (Findings own = judge(statement, record, narrow); !own.empty()) return own;
    }
    findings = judge(statement, dataset_, wide);
    // At so wide a tolerance, a mistake would often fit by chance.
    const auto is_guess = [](const Finding& each) {
      return each.numbers && each.kind != Mistake::units && each.kind != Mistake::preset;
    };
    if (const auto guess = std::ranges::find_if(findings, is_guess); guess != findings.end()) {
      return {
          {Mistake::different,
           fmt::format("the dataset's numbers are more than {:.3g}% of the std away, which sampling does not explain",
                       100 * wide.tolerance),
           guess->numbers}};
    }
    return findings;
  }

  void check_clip(const Statement& statement) {
    const Normalization seen = statement.scale == 255 ? as_images(dataset_) : dataset_;
    const double scale = statement.scale.value_or(seen.unit());
    const ClipRange own{statement.clip->low * scale, statement.clip->high * scale};
    const double slack = criteria_.tolerance * std::ranges::max(seen.std(1));
    const std::optional<ClipRange>& clip = seen.options.clip;
    // A clip to the range of the data changes nothing.
    const auto is_inside = [&](const Channel& channel) {
      return channel.min.value_or(own.low) * seen.scale >= own.low - slack &&
             channel.max.value_or(0) * seen.scale <= own.high + slack;
    };
    if (clip ? std::abs(clip->low - own.low) <= slack && std::abs(clip->high - own.high) <= slack
             : std::ranges::all_of(seen.channels, is_inside))
      return;
    add({Mistake::different, fmt::format("the model's input is clipped to [{:.6g}, {:.6g}], and the dataset was {}",
                                         own.low, own.high, clip ? clipped_to(*clip) : "not clipped")},
        &statement);
  }

  /// Two different presets still disagree, even if presets are allowed.
  void check_agreement(const std::vector<Statement>& statements) {
    const auto is_of_numbers = [](const Finding& finding) { return finding.numbers.has_value(); };
    if (std::ranges::none_of(judgement_.findings, is_of_numbers) || !judgement_.is_ok()) return;
    for (Statement other : statements) {
      Statement first = statements.front();
      for (Statement* const each : {&first, &other}) each->scale = each->likely_scale(dataset_.unit());
      // A record of a dataset may rightly differ from an allowed preset.
      const bool is_claimed = other.by != AppliedBy::record || (other.record && was_chosen(*other.record));
      if (is_claimed && !agree(first, other, dataset_.unit(), criteria_.tolerance))
        add({Mistake::different, "it disagrees with " + first.place()}, &other);
    }
  }

  void check(const Config& config) {
    if (!config.has_numbers() && !config.is_optional && !release_.normalizes_itself)
      add({Mistake::missing, "there is no mean and std here, and pixstat does not know its loader's defaults"},
          &config.statement);
    const size_t channels = dataset_.channels.size();
    if (const size_t taken = config.model_channels.value_or(channels); !serves_channels(taken, channels))
      add({Mistake::different,
           fmt::format("the model takes {}, and the dataset has {}", count_of(taken, "channel"), channels)},
          &config.statement);
    if (!config.geometry) return;
    const std::string theirs = geometry_flags(*config.geometry);
    const std::string ours = geometry_flags(dataset_.options.preprocessing);
    if (theirs == ours) return;
    const auto described = [](const std::string& flags) { return flags.empty() ? "no resize or crop" : flags; };
    add({Mistake::geometry,
         fmt::format("the loader applies {}, and the dataset was scanned with {}", described(theirs), described(ours))},
        &config.statement);
  }

  /// In a folder of several checkpoints, one that takes the images is enough: the others may be later stages.
  void check_channels() {
    const size_t channels = dataset_.channels.size();
    // YOLOv5 and others first fold each 2 x 2 pixels into channels.
    const auto fits = [&](size_t taken) { return serves_channels(taken, channels) || (channels == 3 && taken == 12); };
    const auto takes_images = [&](const auto& file) { return std::ranges::any_of(file.second, fits); };
    if (release_.first_channels.empty() || std::ranges::any_of(release_.first_channels, takes_images)) return;
    const auto& [where, taken] = release_.first_channels.front();
    const Statement file{where};
    add({Mistake::different, fmt::format("the model's first convolution takes {}, and the dataset has {}",
                                         count_of(*taken.begin(), "channel"), channels)},
        &file);
  }

  void check_weights(const FoundRecord& found) {
    const std::string& hash = found.statement.record.value().weights_sha256;
    const auto is_unchanged = [&](const auto& files) { return hash_weights(files) == hash; };
    if (hash.empty() || found.weights.empty() || std::ranges::any_of(found.weights, is_unchanged)) return;
    const Statement file{found.statement.where};
    add({Mistake::weights_changed,
         "the weights have changed since the numbers were attached; if they were trained on this dataset, attach "
         "again"},
        &file);
  }

  void check_data(const Statement& statement) {
    const Normalization& record = statement.record.value();
    if (!record.fingerprint || !dataset_.fingerprint || *record.fingerprint == *dataset_.fingerprint) return;
    const auto described = [](const Normalization& data) {
      return (data.images ? count_of(*data.images, "image") + ", " : "") +
             data.fingerprint.value().text().substr(0, 13);
    };
    add({Mistake::other_data, fmt::format("the numbers were measured on other files ({}) than this dataset's ({})",
                                          described(record), described(dataset_))},
        &statement);
  }

  const Release& release_;
  const Normalization& dataset_;
  const Criteria& criteria_;
  Judgement judgement_;
};

}  // namespace

Judgement verify(const Release& release, const Normalization& dataset, const Criteria& criteria) {
  return Verifier(release, dataset, criteria).verify();
}

}  // namespace pixstat::inline release
