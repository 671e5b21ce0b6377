#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <fstream>

#include "client/document_output.hpp"
#include "client/front_end.hpp"
#include "client/judgement_output.hpp"
#include "client/local_scan.hpp"
#include "client/numbers_choice.hpp"
#include "client/scan_request.hpp"
#include "client/terminal.hpp"
#include "core/base/address.hpp"
#include "core/base/path.hpp"
#include "core/base/text.hpp"
#include "core/export/decoders.hpp"
#include "core/export/geometry.hpp"
#include "core/export/values.hpp"
#include "core/release/verify.hpp"

namespace pixstat::inline client {
namespace {

constexpr std::string_view verify_help = R"(Checks a model's normalization against the data, and explains any mistake.

Usage:
  pixstat verify RELEASE --against DOC|SOURCE
  pixstat verify --mean X,... --std X,... --against DOC|SOURCE

Arguments:
{RELEASE}
{DOC}
{SOURCE}

Examples:
  pixstat verify my-model/ --against data/train
  pixstat verify model.pt2 --against stats.json --strict
  pixstat verify train.py --against stats.json --allow preset
  pixstat verify --mean 0.4914,0.4822,0.4465 --std 0.2023,0.1994,0.2010 --against cifar10.json

It also checks numbers that are written in training code, YAML or a model card. A SOURCE is scanned
with the model's own resize and crop. The exit code is 0 if no number is wrong by more than 1% of
its channel's std. It is 1 if a number is, or if pixstat cannot check it.
)";

/// They fail only with --strict.
const Mistakes strict_mistakes{Mistake::other_data, Mistake::geometry, Mistake::record_only, Mistake::unfollowed};

auto add_mistakes(Mistakes& mistakes) {
  return [&mistakes](const std::string& text) {
    for (const std::string_view name : split(text, ',')) {
      const auto* const found = std::find(mistake_names.begin(), mistake_names.end(), name);
      if (found == mistake_names.end())
        throw Error(Failure::usage, no_such("finding", name, {mistake_names.begin(), mistake_names.end()}));
      mistakes.insert(static_cast<Mistake>(found - mistake_names.begin()));
    }
  };
}

/// A file that begins like JSON, or is named so, is a document. So is a pipe, which cannot be looked into, and
/// the address of a saved result.
bool is_document(const std::string& path) {
  if (is_address(path)) {
    const std::string shown = shown_address(path);
    return is_web(path) && (shown.find("/v1/results") != std::string::npos || has_extension(shown, ".json"));
  }
  std::error_code missing;
  const std::filesystem::file_status status = std::filesystem::status(path, missing);
  if (std::filesystem::is_directory(status)) return false;
  if (!std::filesystem::is_regular_file(status) || has_extension(path, ".json")) return true;
  std::string start(512, ' ');
  std::ifstream(path).read(start.data(), static_cast<std::streamsize>(start.size()));
  return trimmed(without_byte_order_mark(start)).starts_with('{') && start.find('\0') == std::string::npos;
}

/// Scans the dataset as the release's loader would see it.
Normalization scan_for(const Release& release, const std::string& source, const NumbersChoice& choice) {
  Options options;
  if (choice.group) options.group_by = static_cast<unsigned>(std::ranges::count(normal_path(*choice.group + '/'), '/'));
  const std::vector<Statement> statements = release.statements(choice.input.model);
  // Where no loader says how, the images are scanned as those of the record were.
  const std::optional<Statement> record = release.record_for(choice.input.model);
  if (record && (release.input_names.size() <= 1 || !choice.input.model.empty())) {
    const Options recorded = as_images(record->record.value()).options;
    options.preprocessing = recorded.preprocessing;
    options.clip = recorded.clip;
    options.color = recorded.color;
  }
  if (!release.configs.empty()) options.preprocessing = release.geometry().value_or(Preprocessing());
  if (!release.geometry() && !release.configs.empty())
    front_end().warn(
        {"geometry", "pixstat cannot repeat this release's resize and crop, so the images are scanned as they are"});
  front_end().scan = command_for({source}, options);
  Document document = scan_locally(request_for({source}, options));
  Normalization numbers = choice.of(document);
  const auto sees_less = [&](const Statement& stated) { return alters(stated.decoder, numbers); };
  if (numbers.dtype == SampleType::uint16 && std::ranges::any_of(statements, sees_less)) {
    options.histogram = true;
    document = scan_locally(request_for({source}, options));
    numbers = choice.of(document);
  }
  DocumentOutput().warn(choice.chosen(document));
  const std::string flags = geometry_flags(options.preprocessing);
  print_remark(fmt::format("Scanned {}{}.\n", count_of(numbers.images.value_or(0), "image"),
                           flags.empty() ? "" : " with " + flags));
  return numbers;
}

}  // namespace

int verify_command() {
  std::optional<std::string> against;
  TypedNumbers typed;
  Criteria criteria;
  bool is_strict = false;
  const auto set_tolerance = [&](const std::string& text) {
    criteria.tolerance = parse_number<double>(text).value_or(0);
    criteria.allows_for_sampling = false;
    if (!(criteria.tolerance > 0 && criteria.tolerance <= 1)) {
      throw Error(Failure::usage,
                  fmt::format("--tolerance takes a share of the std, such as 0.05 for 5%, not '{}'", printable(text)));
    }
  };
  bool as_json = false;
  NumbersChoice choice;
  std::vector<Flag> flags = typed.flags("the mean of each channel to check, instead of RELEASE; in the units of DOC");
  flags.insert(flags.begin(),
               {"against", "DOC|SOURCE", "the data to check against: the result of a scan, or the dataset itself",
                store(against)});
  std::ranges::move(choice.flags("the model's input to check; A=B checks it against the dataset's input B"),
                    std::back_inserter(flags));
  flags.insert(flags.end(),
               {repeatable(with_choices(
                    mistake_names, {"allow", "KIND", "do not fail for this kind of finding, such as preset; repeatable",
                                    add_mistakes(criteria.allowed)})),
                {"tolerance", "X",
                 "the largest error to accept, as a fraction of the std (default: 0.01, or the error of a sample)",
                 set_tolerance},
                {"strict", "", "also fail for the minor findings: record_only, unfollowed, other_data and geometry",
                 store(is_strict)},
                {"json", "", "print JSON", store(as_json)}});
  const auto operands = front_end().parse(verify_help, flags);
  if (!operands) return 0;
  const bool has_release = operands->size() == 1 && typed.is_empty();
  if (!against || !(has_release || (operands->empty() && typed.is_complete()))) {
    refuse_operands("usage: pixstat verify RELEASE --against DOC, or both --mean and --std instead of RELEASE",
                    *operands, typed.is_empty() ? 1 : 0, against ? "" : "--against");
  }
  if (has_release) front_end().expected.push_back({operands->front(), Operand::Takes::release});
  front_end().expected.push_back({*against, Operand::Takes::document_or_source});
  if (!is_strict) criteria.allowed.insert(strict_mistakes.begin(), strict_mistakes.end());
  criteria.input = choice.input.model;
  std::optional<Normalization> dataset;
  if (is_document(*against)) dataset = choice.load_document(*against);
  Release release = has_release ? read_release(operands->front()) : Release();
  front_end().warn("release", release.warnings);
  if (!dataset) dataset = scan_for(release, *against, choice);
  front_end().warn("dataset", dataset->caveats());
  front_end().warn("dataset", value_warnings(*dataset, {.clips = release.clips(criteria.input)}));
  if (!has_release)
    release.written.push_back(
        {.mean = typed.mean, .std = typed.std, .scale = dataset->scale, .by = AppliedBy::nothing});
  const Judgement judgement = verify(release, *dataset, criteria);
  as_json ? front_end().print_json(judgement_json(judgement)) : front_end().print(judgement_text(judgement));
  return judgement.is_ok() ? 0 : exit_failure;
}

}  // namespace pixstat::inline client
