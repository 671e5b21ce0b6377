#include "core/release/feed.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/base/text.hpp"
#include "core/export/decoders.hpp"
#include "core/export/geometry.hpp"
#include "core/export/values.hpp"

namespace pixstat {
namespace {

template <class Test>
const Statement* first_statement(const std::vector<Statement>& statements, Test test) {
  const auto found = std::ranges::find_if(statements, test);
  return found == statements.end() ? nullptr : &*found;
}

/// What a model takes that has this statement inside.
std::string values_taken(const Statement& statement, const Normalization* numbers) {
  if (statement.takes == Takes::bytes) return "uint8 pixels";
  const auto is_byte = [&](double mean) { return mean >= 0 && mean * statement.likely_scale(255) <= 255; };
  const bool are_bytes = numbers == nullptr ? statement.mean.size() == 3 && std::ranges::all_of(statement.mean, is_byte)
                                            : as_images(*numbers).dtype == SampleType::uint8;
  // A record stands for the graph that `bake` made of it, which takes values as stored.
  const double scale =
      statement.record ? 1 : statement.likely_scale(numbers == nullptr || are_bytes ? 255 : numbers->unit());
  const bool looks_stored =
      statement.record ? statement.record->dtype == SampleType::uint8 : are_stored_units(statement.mean, statement.std);
  const bool is_of_bytes = scale == 255 || (are_bytes && scale == 1 && looks_stored);
  const std::string integers = is_of_bytes ? "uint8 pixels" : "integer values as stored";
  std::string floats = fmt::format("floats that are the stored values divided by {:.6g}", scale);
  if (scale == 1) floats = is_of_bytes ? "floats of 0 to 255" : "the values as stored, as floats";
  if (scale == 255) floats = "floats of 0 to 1";
  if (statement.takes == Takes::either) return fmt::format("{}, or {}", integers, floats);
  return statement.takes == Takes::integers || statement.takes == Takes::at_least_integers ? integers : floats;
}

std::string formula_for(const Normalization& numbers) {
  const double unit = numbers.unit();
  const std::string x = unit == 1 ? "x" : fmt::format("x / {}", unit);
  return fmt::format("({} - mean) / std, for {}, with mean {} and std {}", x, describe_input(numbers, 1),
                     brief(numbers.mean(unit)), brief(numbers.safe_std(unit)));
}

bool hides_arithmetic(const Release& release, std::string_view input) {
  return std::ranges::any_of(release.inputs, [&](const ModelInput& each) {
    return each.changes_values && (input.empty() || each.name == input);
  });
}

Normalization normalization_of_statement(const Statement& statement) {
  const bool is_rgb = statement.decoder != Decoder::any_depth && statement.mean.size() == 1;
  return normalization_of(is_rgb ? Numbers(3, statement.mean.front()) : statement.mean, statement.std,
                          statement.likely_scale(255));
}

}  // namespace

FeedAdvice feed_of(const Release& release, std::string_view input, const Normalization* numbers, bool has_loader) {
  const std::vector<Statement> statements = release.statements(input);
  const Statement* inside =
      first_statement(statements, [](const Statement& each) { return each.by == AppliedBy::model; });
  if (inside == nullptr && !has_loader) inside = first_statement(statements, &Statement::is_inside_model);
  const bool resizes = numbers != nullptr && has_geometry(numbers->options.preprocessing);
  const std::string first = resizes ? describe_geometry(numbers->options.preprocessing) + ", then " : "";
  if (inside != nullptr) {
    return {
        fmt::format("The model {} by itself: {}feed it {}, and do not normalize them.",
                    inside->by == AppliedBy::model ? "normalizes" : "holds a mean and std, so it probably normalizes",
                    first, values_taken(*inside, numbers)),
        true};
  }
  if (std::ranges::count(release.doubts, Mistake::unreadable, &Finding::kind) > 0)
    return {"The model cannot be read, so it is not known what to feed it."};
  if (hides_arithmetic(release, input))
    return {
        "The model changes its input in a way that is not a known normalization: its own code says what to feed it."};
  if (has_loader)
    return {"The model does not normalize by itself: give the images to its loader, which normalizes them."};
  if (numbers == nullptr)
    return {"The release does not say what to feed the model, and shows no normalization inside it."};
  return {fmt::format("The model does not normalize by itself, as far as its files show: {}feed it {}.", first,
                      formula_for(*numbers))};
}

FeedAdvice feed_of(const Release& release, std::string_view input) {
  const std::vector<Statement> statements = release.statements(input);
  const auto is_loaders = [](const Statement& each) { return each.by == AppliedBy::loader && each.applied; };
  const bool has_loader = first_statement(statements, is_loaders) != nullptr;
  if (const Statement* const record =
          first_statement(statements, [](const Statement& each) { return each.record.has_value(); })) {
    // A record by itself has only its own word.
    if (release.weights.empty() && release.configs.empty() && !record->record->feed.empty())
      return {printable(record->record->feed), record->record->normalizes_itself};
    return feed_of(release, input, &*record->record, has_loader);
  }
  const Statement* const written =
      first_statement(statements, [](const Statement& each) { return each.by == AppliedBy::nothing; });
  if (written == nullptr || !agree(*written, statements.back(), 255))
    return feed_of(release, input, nullptr, has_loader);
  try {
    const Normalization numbers = normalization_of_statement(*written);
    return feed_of(release, input, &numbers, has_loader);
  } catch (const Error&) {
    return feed_of(release, input, nullptr, has_loader);
  }
}

Normalization normalization_of(const Release& release, const std::string& path, std::string_view input) {
  const auto refusal = [&](const std::string& fault) { return Error(Failure::data, printable(path + ' ' + fault)); };
  const std::vector<std::string> names = release.input_names();
  if (input.empty() && names.size() > 1)
    throw Error(Failure::usage, printable(path + " has several inputs; choose one with --input: " + list_of(names)));
  release.check_input(input);
  const std::vector<Statement> statements = release.statements(input);
  if (statements.empty()) throw refusal("states no mean and std");
  const Statement* const record =
      first_statement(statements, [](const Statement& each) { return each.record.has_value(); });
  const Statement& first =
      statements.front().by == AppliedBy::nothing && record != nullptr ? *record : statements.front();
  if (!first.applied || !first.is_complete()) throw refusal("says " + first.text());
  if (first.formula) throw refusal("does not normalize as (x - mean) / std: " + first.formula->reason);
  const auto differs = [&](const Statement& other) { return other.by == first.by && !agree(first, other, 255); };
  if (const Statement* const other = first_statement(statements, differs))
    throw refusal(
        fmt::format("has other numbers in {} than in {}; name the file that you mean", other->place(), first.place()));

  // The record has more digits, and knows the channels' names.
  if (record != nullptr && agree(first, *record, record->record->unit(), 1e-4)) return *record->record;
  Normalization numbers = normalization_of_statement(first);
  numbers.options.preprocessing = release.geometry().value_or(Preprocessing());
  if (first.clip) numbers.options.clip = {first.clip->low * numbers.scale, first.clip->high * numbers.scale};
  return numbers;
}

}  // namespace pixstat
