#include <fmt/format.h>
#include <unistd.h>

#include "client/commands.hpp"
#include "client/numbers_choice.hpp"
#include "client/terminal.hpp"
#include "core/base/atomic_file.hpp"
#include "core/export/normalization.hpp"

namespace pixstat::inline client {
namespace {

constexpr std::string_view export_help = R"(Writes a document's or a release's numbers in the format of one framework.

Usage:
  pixstat export DOC|RELEASE --to TARGET

Examples:
  pixstat export stats.json --to pytorch -o normalization.py
  pixstat export my-model/ --to torchvision
  pixstat export groups.json --group train --to timm
  pixstat data/train --json | pixstat export - --to batchnorm -o normalize.safetensors
  pixstat export stats.json --to nnunet -o dataset_fingerprint.json
)";

}  // namespace

int export_command(Arguments arguments) {
  std::optional<std::string> to;
  std::optional<std::string> output;
  bool list = false;
  NumbersChoice choice;
  const auto operands =
      parse_command(arguments, export_help,
                    {{"to", "TARGET", "the format to write; see --list", store(to)},
                     {"output", "FILE", "write to FILE; nnunet and lerobot update it", store(output), 'o'},
                     choice.group_flag(),
                     choice.input_flag("the input, if there are several"),
                     {"list", "", "show the targets", store(list)}});
  if (!operands) return 0;
  if (list) {
    for (const Target& target : targets()) print_result(fmt::format("{:<16}{}\n", target.name, target.description));
    return 0;
  }
  if (operands->size() != 1 || !to) throw Error(Failure::usage, "usage: pixstat export DOC|RELEASE --to TARGET");
  const Target& target = target_named(*to);
  if (output == "-") output.reset();
  if (output) check_output(*output, *operands);
  if (!output && target.content_type.ends_with("octet-stream") && ::isatty(STDOUT_FILENO) != 0) {
    throw Error(Failure::usage, fmt::format("{} is a binary file; add -o FILE", target.name));
  }
  const Normalization normalization = choice.load_document_or_release(operands->front());
  const Export result = output ? export_for_file(target, normalization, *output) : export_to(target, normalization);
  print_warnings(result.warnings);
  output ? write_output(*output, as_bytes(result.body)) : print_result(result.body);
  return 0;
}

}  // namespace pixstat::inline client
