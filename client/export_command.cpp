#include <fmt/format.h>
#include <nlohmann/json.hpp>
#include <unistd.h>

#include "client/document_source.hpp"
#include "client/front_end.hpp"
#include "client/numbers_choice.hpp"
#include "client/output_name.hpp"
#include "core/base/atomic_file.hpp"
#include "core/base/text.hpp"
#include "core/export/record.hpp"

namespace pixstat::inline client {
namespace {

constexpr std::string_view export_help =
    R"(Writes the mean and std of a scan or of a model as code or config for one framework.

Usage:
  pixstat export DOC|RELEASE --to TARGET
  pixstat export DOC|RELEASE --document

Arguments:
{DOC}
{RELEASE}

Examples:
  pixstat export --list
  pixstat export stats.json --to pytorch -o normalization.py
  pixstat export my-model/ --to torchvision
  pixstat export http://127.0.0.1:8470/v1/results/cats/latest --to keras
  pixstat export stats.json --input radar --to timm
  pixstat export stats.json --split val --document -o val.json
  pixstat data/train --json | pixstat export - --to batchnorm -o normalize.safetensors
  pixstat export stats.json --to nnunet -o dataset_fingerprint.json
)";

std::string list_of_targets() {
  std::string lines;
  for (const Target& target : targets()) lines += fmt::format("{:<16}{}\n", target.name, target.description);
  return lines;
}

bool is_target(const std::string& word) {
  return std::ranges::count(targets(), word, &Target::name) > 0;
}

[[noreturn]] void refuse_export_operands(const std::vector<std::string>& operands, bool has_format, bool has_output) {
  const std::string usage = "usage: pixstat export DOC|RELEASE --to TARGET";
  const auto target = std::ranges::find_if(operands, is_target);
  if (!has_format && operands.size() == 2 && target != operands.end())
    throw CommandError(Failure::usage, usage, {{front_end().typed.with_flag_for(*target, "--to")}});
  const bool ends_in_output = has_format && !has_output && !operands.empty() && !begins_as_document(operands.back());
  refuse_operands(usage, operands, 1, ends_in_output ? "-o" : "");
}

/// `path` is the operand. Throws Error.
const Target& target_for(const std::string& name, const std::string& path) try {
  return target_named(name);
} catch (const Error& error) {
  const ScanCommand& typed = front_end().typed;
  if (is_target(path)) throw swapped_operands(path, name, path, "a target", typed);
  std::vector<std::string> names;
  for (const Target& target : targets()) names.emplace_back(target.name);
  const auto meant = nearest(name, names);
  if (!meant) throw;
  throw CommandError(error.failure(), error.what(), {{typed.replacing(name, *meant)}});
}

void check_export_output(const std::string& output, const std::string& path, bool wants_numbers) {
  if (wants_numbers) throw Error(Failure::usage, "--numbers prints its JSON, and takes no -o");
  check_output(output, {path});
}

std::string document_of_choice(const NumbersChoice& choice, const std::string& path) {
  if (!names_release(path)) {
    const Document document = document_at(path);
    return write_document(choose(document, choice.input.name_in(document), choice.split));
  }
  const bool takes_all = choice.input.model.empty() && choice.split.empty();
  return json_text(takes_all ? record_of_release(path) : record_of(choice.load_release(path)));
}

void export_document(const NumbersChoice& choice, const std::string& path, const std::optional<std::string>& output) {
  if (output) check_output_name(*output, "JSON", ".json");
  const std::string json = document_of_choice(choice, path);
  output ? write_output(*output, as_bytes(json)) : front_end().print_json(json);
}

/// The error of a target that needs another scan ends with that scan's command.
Export exported(const Target& target, const Normalization& numbers, const std::optional<std::string>& output) try {
  return output ? export_for_file(target, numbers, *output) : export_to(target, numbers);
} catch (const Error& error) {
  if (error.advice().empty()) throw;
  const Document document = numbers.document ? numbers.document() : Document{.sources = {"DATASET"}};
  const ScanCommand scan = command_for(document.sources, document.options).with(error.advice().front());
  throw Error(error.failure(), fmt::format("{}; scan again with: {} -o stats.json", error.what(), scan.text()));
}

}  // namespace

int export_command() {
  std::optional<std::string> to;
  std::optional<std::string> output;
  bool list = false;
  bool numbers = false;
  bool as_document = false;
  Flag to_flag{"to", "TARGET", "the framework or format to write, such as torchvision", store(to)};
  for (const Target& target : targets()) to_flag.choices.push_back(target.name);
  NumbersChoice choice;
  std::vector<Flag> flags = choice.flags("use this input or series, if there are several");
  add_flags(
      OptionGroup::common,
      {to_flag,
       {"output", "FILE", "write to FILE; the targets nnunet and lerobot update an existing file", store(output), 'o'},
       {"list", "", "show all targets", store(list)}},
      flags);
  add_flags(OptionGroup::other,
            {{"document", "",
              "instead of --to: write the whole JSON document of the chosen input and split, or the numbers of a "
              "RELEASE as JSON",
              store(as_document)},
             {"numbers", "", "print only the numbers that the target's code would contain, as JSON", store(numbers)}},
            flags);
  const auto operands = front_end().parse(export_help, flags);
  if (!operands) return 0;
  if (list) {
    front_end().print(list_of_targets());
    return 0;
  }
  if (operands->size() != 1 || !(to || as_document))
    refuse_export_operands(*operands, to || as_document, output.has_value());
  const std::string& path = operands->front();
  front_end().expected = {{path, Operand::Takes::document_or_release}};
  if (output == "-") output.reset();
  if (output) check_export_output(*output, path, numbers);
  if (as_document) {
    if (to || numbers || choice.group) throw Error(Failure::usage, "--document takes only --input, --split and -o");
    export_document(choice, path, output);
    return 0;
  }
  const Target& target = target_for(to.value(), path);
  if (output) check_output_name(*output, fmt::format("for the target {}", target.name), target.extensions);
  choice.target = &target;
  if (!output && target.content_type.ends_with("octet-stream") && ::isatty(STDOUT_FILENO) != 0) {
    throw Error(Failure::usage, fmt::format("{} is a binary file; add -o FILE", target.name));
  }
  const Normalization normalization = names_release(path) ? choice.load_release(path) : choice.load_document(path);
  const Export result = exported(target, normalization, output);
  front_end().warn("export", result.warnings);
  if (!output && target.update != nullptr)
    front_end().warn(
        {"export", fmt::format("to do so, run: pixstat export DOC --to {} -o {}", target.name, target.updated_file)});
  if (numbers && !result.numbers)
    throw Error(Failure::usage,
                fmt::format("the target {} is data and not code, so it takes no --numbers", target.name));
  if (numbers) {
    front_end().print_json(json_text(numbers_to_json(result.numbers)));
  } else {
    output ? write_output(*output, as_bytes(result.body)) : front_end().print(result.body);
  }
  return 0;
}

}  // namespace pixstat::inline client
