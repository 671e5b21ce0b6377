#include <algorithm>

#include "client/document_output.hpp"
#include "client/document_source.hpp"
#include "client/front_end.hpp"
#include "core/base/path.hpp"
#include "core/manifest/joining.hpp"
#include "core/manifest/writing.hpp"
#include "pixstat/merge.hpp"

namespace pixstat::inline client {
namespace {

constexpr std::string_view merge_help = R"(Combines the results of shards, or of datasets that have no image in common.

Usage:
  pixstat merge DOC... [OPTIONS]
  pixstat merge MANIFEST... -o FILE    join manifests, and find the duplicates among all of them

Arguments:
{DOC}
  MANIFEST The table with a row for each image that a scan with --manifest writes.

Example:
  pixstat data --shard 0/2 -o part-0.json
  pixstat data --shard 1/2 -o part-1.json
  pixstat merge part-*.json -o stats.json
)";

}  // namespace

int merge_command() {
  DocumentOutput output;
  bool partial = false;
  bool strict = false;
  Options choice;
  std::vector<Flag> flags = output.flags();
  add_scan_flags("merge", choice, flags);
  flags.push_back({"partial", "", "merge even if some shards are missing", store(partial)});
  add_flags(OptionGroup::checks, {{"strict", "", request_option("strict").help, store(strict)}}, flags);
  const auto paths = front_end().parse(merge_help, flags);
  if (!paths) return 0;
  if (paths->empty()) throw Error(Failure::usage, "name the documents to merge, as in: pixstat merge part-*.json");
  const bool writes_table = has_extension(output.file().value_or(""), ".csv") && has_extension(paths->front(), ".csv");
  const bool joins_manifests = writes_table || std::ranges::any_of(*paths, is_manifest_file);
  output.check(*paths, joins_manifests);
  if (joins_manifests) {
    if (!output.file() || output.needs_audit() || strict || !choice.input.empty() || !choice.split.empty())
      throw Error(Failure::usage, "manifests take only -o FILE, as in: pixstat merge part-*.csv -o manifest.csv");
    save_manifest(join_manifests(*paths), *output.file());
    return 0;
  }

  for (const std::string& path : *paths) front_end().expected.push_back({path, Operand::Takes::document});
  Merger merger;
  for (const std::string& path : *paths) merger.add(document_at(path), document_label(path));
  const Document document = choose(merger.finish(partial, strict), choice.input, choice.split);
  front_end().scan = command_for(document.sources, document.options);
  output.warn(document);
  return output.write(document, write_document(document));
}

}  // namespace pixstat::inline client
