#include "client/document_output.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include "client/front_end.hpp"
#include "client/output_name.hpp"
#include "client/table.hpp"
#include "client/terminal.hpp"
#include "core/base/atomic_file.hpp"
#include "core/base/text.hpp"
#include "core/document/audit.hpp"

namespace pixstat::inline client {

std::vector<Flag> DocumentOutput::flags() {
  std::vector<Flag> flags{
      {"output", "FILE", "also write the result to FILE as a JSON document, which the other commands read",
       store(file_), 'o'},
      {"json", "", "print the JSON document instead of the table", store(json_)},
      {"quiet", "", "show no progress and no warnings", store(quiet_), 'q'}};
  add_flags(OptionGroup::checks,
            {{"fail-on-leaks", "", "fail if the audit finds the same image in two splits, such as train and val",
              store(fails_on_leaks_)}},
            flags);
  return flags;
}

void DocumentOutput::check(const std::vector<std::string>& inputs, bool writes_manifest) {
  if (file_ == "-") {
    file_.reset();
    json_ = true;
  }
  if (file_) check_output(*file_, inputs);
  if (file_ && !writes_manifest) check_document_name(*file_);
}

void DocumentOutput::warn(const Document& document) const {
  if (quiet_) return;
  const std::string problems = describe_problems(document, "");
  for (const std::string_view line : split(problems, '\n')) {
    if (!line.empty()) front_end().warn({"failed", std::string(line)});
  }
  const bool table_is_seen = !json_ && is_watched() && ::isatty(STDOUT_FILENO) != 0;
  for (const Warning& warning : document.warnings) {
    const bool is_in_table = warning.kind == labels_kind || warning.kind == inputs_kind;
    if (!is_in_table || !table_is_seen) front_end().warn(warning);
  }
}

int DocumentOutput::write(const Document& document, const std::string& json) const {
  if (fails_on_leaks_ && !document.options.audit)
    throw Error(Failure::data, "--fail-on-leaks needs documents that were scanned with --audit");
  if (file_) write_output(*file_, as_bytes(json));
  json_ ? front_end().print_json(json) : front_end().print(render_table(document));
  const uint64_t leaks = fails_on_leaks_ ? audit_of(document).sets_across_splits : 0;
  if (leaks == 0) return 0;
  front_end().fail(
      "leaks",
      fmt::format(
          "found {} of duplicates across splits, which the option fail_on_leaks does not allow; see pixstat clean",
          count_of(leaks, "set")));
  return exit_failure;
}

}  // namespace pixstat::inline client
