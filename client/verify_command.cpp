#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <fstream>

#include "client/commands.hpp"
#include "client/document_output.hpp"
#include "client/group_choice.hpp"
#include "client/local_scan.hpp"
#include "client/scan_request.hpp"
#include "client/terminal.hpp"
#include "core/base/path.hpp"
#include "core/base/text.hpp"
#include "core/export/decoders.hpp"
#include "core/export/values.hpp"
#include "core/release/verify.hpp"
#include "core/storage/s3_object.hpp"

namespace pixstat {
namespace {

constexpr std::string_view verify_help = R"(Compares a release's normalization with the data, and explains any mistake.

Usage:
  pixstat verify RELEASE --against DOC|SOURCE
  pixstat verify --mean X,... --std X,... --against DOC|SOURCE

It exits 0 if each number is within 1% of its channel's std, and 1 if not, or if that cannot be told. A dataset is
scanned with the release's own resize and crop.

Examples:
  pixstat verify my-model/ --against data/train
  pixstat verify my-model/ --against stats.json --allow preset
  pixstat verify --mean 0.4914,0.4822,0.4465 --std 0.2023,0.1994,0.2010 --against cifar10.json
)";

/// They fail only with --strict.
const Mistakes strict_mistakes{Mistake::other_data, Mistake::geometry};

/// Accepts lists pasted from code, such as "[0.5, 0.5]".
auto add_numbers(Numbers& numbers, std::string_view flag) {
  return [&numbers, flag](std::string text) {
    std::replace_if(
        text.begin(), text.end(),
        [](char c) { return std::string_view(",[]()\t\r\n").find(c) != std::string_view::npos; }, ' ');
    for (const std::string_view word : split(text, ' ')) {
      if (word.empty()) continue;
      numbers.push_back(parse_number<double>(word).value_or(NAN));
      if (!std::isfinite(numbers.back()))
        throw Error(Failure::usage, fmt::format("{} takes numbers, not '{}'", flag, printable(word)));
    }
  };
}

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

/// A file that begins like JSON, or is named so, is a document. So is a pipe, which cannot be looked into.
bool is_document(const std::string& path) {
  std::error_code missing;
  const std::filesystem::file_status status = std::filesystem::status(path, missing);
  if (std::filesystem::is_directory(status) || is_s3(path)) return false;
  if (!std::filesystem::is_regular_file(status) || has_extension(path, ".json")) return true;
  std::string start(512, ' ');
  std::ifstream(path).read(start.data(), static_cast<std::streamsize>(start.size()));
  return trimmed(without_byte_order_mark(start)).starts_with('{') && start.find('\0') == std::string::npos;
}

/// Scans the dataset as the release's loader would see it.
Normalization scan_for(const Release& release, const std::string& source, const GroupChoice& group) {
  Options options;
  if (group.name) options.group_by = static_cast<unsigned>(std::ranges::count(normal_path(*group.name + '/'), '/'));
  options.preprocessing = release.geometry().value_or(Preprocessing());
  if (!release.geometry() && !release.configs.empty())
    print_warnings({"pixstat cannot repeat this release's resize and crop, so the images are scanned as they are"});
  Document document = scan_locally(request_for({source}, options));
  const auto sees_less = [&](const Statement& stated) { return alters(stated.decoder, normalization_of(document)); };
  if (document.dtype == SampleType::uint16 && std::ranges::any_of(release.statements(), sees_less)) {
    options.histogram = true;
    document = scan_locally(request_for({source}, options));
  }
  if (group.name) std::erase_if(document.warnings, [](const Warning& warning) { return warning.kind == splits_kind; });
  DocumentOutput().warn(document);
  const std::string flags = geometry_flags(options.preprocessing);
  print_remark(fmt::format("Scanned {}{}.\n", count_of(document.used, "image"), flags.empty() ? "" : " with " + flags));
  return group.of(normalization_of(document));
}

int report(const Findings& findings, const Criteria& criteria, bool as_json) {
  bool ok = true;
  Json rows = Json::array();
  std::string text;
  for (const Finding& finding : findings) {
    const std::string_view kind = mistake_names.at(static_cast<size_t>(finding.kind));
    const bool passes = criteria.allowed.contains(finding.kind);
    ok = ok && passes;
    rows.push_back({{"kind", kind}, {"message", finding.message}, {"allowed", passes}});
    text += fmt::format("{}{}: {}\n", kind, passes ? " (allowed)" : "", finding.message);
  }
  const auto is_remark = [](const Finding& finding) { return strict_mistakes.contains(finding.kind); };
  if (ok && std::ranges::all_of(findings, is_remark)) {
    text += fmt::format("ok: each number is within {:g}% of its channel's std\n", 100 * criteria.tolerance);
  } else if (ok) {
    text += "ok\n";
  }
  print_result(as_json ? json_text({{"ok", ok}, {"findings", rows}}) : text);
  return ok ? 0 : exit_failure;
}

}  // namespace

int verify_command(Arguments arguments) {
  std::optional<std::string> against;
  Statement typed;
  Criteria criteria;
  bool is_strict = false;
  const auto set_tolerance = [&](const std::string& text) {
    criteria.tolerance = parse_number<double>(text).value_or(0);
    if (!(criteria.tolerance > 0 && criteria.tolerance <= 1)) {
      throw Error(Failure::usage,
                  fmt::format("--tolerance takes a share of the std, such as 0.05 for 5%, not '{}'", printable(text)));
    }
  };
  bool as_json = false;
  GroupChoice group;
  const auto operands = parse_command(
      arguments, verify_help,
      {{"against", "DOC|SOURCE", "the dataset's document, or the dataset itself", store(against)},
       {"mean", "X,...", "the means to check instead of a release, in the document's units",
        add_numbers(typed.mean, "--mean"), 0, true},
       {"std", "X,...", "the stds to check, in the same units", add_numbers(typed.std, "--std"), 0, true},
       group.flag(),
       {"allow", "KIND", "accept this kind of finding; repeatable", add_mistakes(criteria.allowed)},
       {"tolerance", "X", "how far a number may be off, in stds; the default is 0.01", set_tolerance},
       {"strict", "", "also fail if the record is of other files, or the resize and crop differ", store(is_strict)},
       {"json", "", "print JSON", store(as_json)}});
  if (!operands) return 0;
  const bool has_release = operands->size() == 1 && typed.mean.empty() && typed.std.empty();
  if (!against || !(has_release || (operands->empty() && typed.is_complete()))) {
    throw Error(Failure::usage,
                "usage: pixstat verify RELEASE --against DOC, or both --mean and --std instead of RELEASE");
  }
  if (!is_strict) criteria.allowed.insert(strict_mistakes.begin(), strict_mistakes.end());
  std::optional<Normalization> dataset;
  if (is_document(*against)) dataset = group.of(load_normalization(*against));
  const Release release = has_release ? read_release(operands->front()) : Release();
  print_warnings(release.warnings);
  if (!dataset) dataset = scan_for(release, *against, group);
  print_warnings(dataset->caveats());
  print_warnings(value_warnings(*dataset));
  typed.scale = dataset->scale;
  return report(has_release ? verify(release, *dataset, criteria) : judge(typed, *dataset, criteria), criteria,
                as_json);
}

}  // namespace pixstat
