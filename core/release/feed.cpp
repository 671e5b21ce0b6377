#include "core/release/feed.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/base/text.hpp"
#include "core/export/decoders.hpp"
#include "core/export/geometry.hpp"
#include "core/export/values.hpp"

namespace pixstat::inline release {
namespace {

template <class Test>
const Statement* first_statement(const std::vector<Statement>& statements, Test test) {
  const auto found = std::ranges::find_if(statements, test);
  return found == statements.end() ? nullptr : &*found;
}

std::string floats_taken(const Statement& statement, const Normalization* numbers, bool are_bytes) {
  // A record stands for the graph that `bake` made of it, which takes values as stored.
  const double scale =
      statement.record ? 1 : statement.likely_scale(numbers == nullptr ? 255 : as_images(*numbers).unit());
  const bool are_small = !are_stored_units(statement.record ? statement.record->mean(1) : statement.mean, {});
  const bool are_from_memory = numbers != nullptr && numbers->memory_floats == MemoryFloats::zero_to_one;
  if (scale == 255 || (are_from_memory && are_small)) return "floats from 0 to 1";
  if (scale != 1) return fmt::format("floats that are the stored values divided by {:.6g}", scale);
  return are_bytes ? "floats from 0 to 255" : "the stored values, converted to floats";
}

/// What a model takes that has this statement inside.
std::string values_taken(const Statement& statement, const Normalization* numbers) {
  const bool are_bytes = numbers == nullptr ? statement.is_for_bytes() : as_images(*numbers).dtype == SampleType::uint8;
  std::string integers = are_bytes || statement.takes == Takes::bytes ? "uint8 pixels" : "the stored integer values";
  std::string floats = floats_taken(statement, numbers, are_bytes);
  switch (statement.takes) {
    case Takes::either:
      return fmt::format("{}, or {}", integers, floats);
    case Takes::as_traced:
      return fmt::format("whichever it was traced with, {} or {}", integers, floats);
    case Takes::unknown:
    case Takes::floats:
      return floats;
    default:
      return integers;
  }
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
                          statement.likely_scale(255),
                          statement.is_for_bytes() ? SampleType::uint8 : SampleType::float32);
}

}  // namespace

FeedAdvice feed_of(const Release& release, std::string_view input, const Normalization* numbers, Loader loader) {
  const std::vector<Statement> statements = release.statements(input);
  const Statement* inside =
      first_statement(statements, [](const Statement& each) { return each.by == AppliedBy::model; });
  if (inside == nullptr && loader == Loader::none) inside = first_statement(statements, &Statement::is_inside_model);
  const bool resizes = numbers != nullptr && numbers->options.preprocessing.changes_size();
  const std::string first = resizes ? describe_geometry(numbers->options.preprocessing) + ", then " : "";
  if (inside != nullptr) {
    return {
        fmt::format("The model {} by itself: {}feed it {}{}, and do not normalize them.",
                    inside->by == AppliedBy::model ? "normalizes" : "holds a mean and std, so it probably normalizes",
                    first, values_taken(*inside, numbers), inside->layout.empty() ? "" : " " + inside->layout),
        true};
  }
  if (std::ranges::count(release.doubts, Mistake::unreadable, &Finding::kind) > 0)
    return {"The model cannot be read, so it is not known what to feed it."};
  if (hides_arithmetic(release, input))
    return {
        "The model changes its input in a way that is not a known normalization: its own code says what to feed it."};
  if (loader != Loader::none) {
    return {
        fmt::format("The model does not normalize by itself: give the images to its loader, which normalizes them{}.",
                    loader == Loader::with_other_numbers ? ", but not with the record's numbers" : "")};
  }
  if (numbers == nullptr)
    return {"The release does not say what to feed the model, and shows no normalization inside it."};
  return {fmt::format("The model does not normalize by itself, as far as its files show: {}feed it {}.", first,
                      formula_for(*numbers))};
}

FeedAdvice feed_of(const Release& release, std::string_view input) {
  const std::vector<Statement> statements = release.statements(input);
  const std::optional<Statement> recorded = release.record_for(input);
  Loader loader = Loader::none;
  for (const Statement& each : statements) {
    if (each.by != AppliedBy::loader || !each.applied) continue;
    const bool differs = recorded && !alters(each.decoder, *recorded->record) &&
                         (each.formula || !agree(each, *recorded, recorded->record->unit()));
    loader = std::max(loader, loader_that(differs));
  }
  if (recorded) {
    const Normalization& record = recorded->record.value();
    // A record by itself has only its own word.
    if (release.weights.empty() && release.configs.empty() && !record.feed.empty())
      return {printable(record.feed), record.normalizes_itself};
    return feed_of(release, input, &record, loader);
  }
  const auto is_usable = [&](const Statement& each) {
    const bool fits = each.mean.size() == each.std.size() || each.std.size() == 1;
    return !each.is_inside_model() && fits && each.is_complete() &&
           std::ranges::all_of(each.std, [](double std) { return std > 0; }) && agree(each, statements.front(), 255);
  };
  if (statements.empty() || !std::ranges::all_of(statements, is_usable))
    return feed_of(release, input, nullptr, loader);
  const Normalization numbers = normalization_of_statement(statements.front());
  return feed_of(release, input, &numbers, loader);
}

Normalization normalization_of(const Release& release, const std::string& path, std::string_view input) {
  const auto refusal = [&](const std::string& fault) { return Error(Failure::data, printable(path + ' ' + fault)); };
  const std::vector<std::string>& names = release.input_names;
  if (input.empty() && names.size() > 1)
    throw Error(Failure::usage,
                printable(path + " has several inputs; choose one with the option input: " + list_of(names)));
  release.check_input(input);
  const std::vector<Statement> statements = release.statements(input);
  if (statements.empty()) throw refusal("states no mean and std");
  const std::optional<Statement> record = release.record_for(input);
  const Statement& first = statements.front().by == AppliedBy::nothing && record ? *record : statements.front();
  if (!first.applied || !first.is_complete()) throw refusal("says " + first.text());
  if (first.formula) throw refusal("does not normalize as (x - mean) / std: " + first.formula->reason);
  const auto differs = [&](const Statement& other) { return other.by == first.by && !agree(first, other, 255); };
  if (const Statement* const other = first_statement(statements, differs))
    throw refusal(fmt::format("has different numbers in {} and in {}; name the file that you mean", other->place(),
                              first.place()));

  // The record has more digits, and knows the channels' names.
  if (record && agree(first, *record, record->record->unit(), 1e-4)) return *record->record;
  Normalization numbers = normalization_of_statement(first);
  numbers.options.preprocessing = release.geometry().value_or(Preprocessing());
  if (first.clip) numbers.options.clip = {first.clip->low * numbers.scale, first.clip->high * numbers.scale};
  return numbers;
}

}  // namespace pixstat::inline release
