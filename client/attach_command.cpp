#include <fmt/format.h>

#include "client/commands.hpp"
#include "client/group_choice.hpp"
#include "client/terminal.hpp"
#include "core/base/text.hpp"
#include "core/release/attach.hpp"

namespace pixstat {
namespace {

constexpr std::string_view attach_help = R"(Writes a document's numbers into a model's file or folder.

Usage:
  pixstat attach DOC RELEASE

RELEASE is a safetensors, ONNX or OpenVINO file, or a Hugging Face, timm or open_clip folder. Any other file gets only a
sidecar, RELEASE.pixstat.json.

Examples:
  pixstat attach stats.json model.safetensors
  pixstat attach stats.json my-model/ --dry-run
)";

}  // namespace

int attach_command(Arguments arguments) {
  AttachOptions options;
  GroupChoice group;
  const auto operands = parse_command(
      arguments, attach_help,
      {{"force", "", "replace a config's numbers, or its loader's defaults, even if they differ", store(options.force)},
       group.flag(),
       {"dry-run", "", "show the change, and write nothing", store(options.dry_run)}});
  if (!operands) return 0;
  if (operands->size() != 2) throw Error(Failure::usage, "usage: pixstat attach DOC RELEASE");
  const Attached result = attach(group.of(load_normalization(operands->at(0))), operands->at(1), options);
  print_warnings(result.warnings);
  for (const Change& change : result.changes) {
    print_result(fmt::format("{} {}\n{}  + {}\n", options.dry_run ? "would write" : "wrote", printable(change.path),
                             change.before.empty() ? "" : fmt::format("  - {}\n", change.before), change.after));
  }
  if (result.changes.empty()) print_result("nothing to change\n");
  return 0;
}

}  // namespace pixstat
