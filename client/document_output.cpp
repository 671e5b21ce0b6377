#include "client/document_output.hpp"

#include <unistd.h>

#include "client/table.hpp"
#include "client/terminal.hpp"
#include "core/base/atomic_file.hpp"

namespace pixstat {

std::vector<Flag> DocumentOutput::flags() {
  return {{"json", "", "print the JSON document instead of the table", store(json_)},
          {"output", "FILE", "write the JSON document to FILE", store(file_), 'o'},
          {"quiet", "", "no progress and no warnings", store(quiet_), 'q'}};
}

void DocumentOutput::check(const std::vector<std::string>& inputs) {
  if (file_ == "-") {
    file_.reset();
    json_ = true;
  }
  if (file_) check_output(*file_, inputs);
}

void DocumentOutput::warn(const Document& document) const {
  if (quiet_) return;
  print_remark(describe_problems(document, "warning: left out "));
  const bool table_names_labels = !json_ && !document.series.empty() && is_watched() && ::isatty(STDOUT_FILENO) != 0;
  for (const Warning& warning : document.warnings) {
    if (warning.kind != labels_kind || !table_names_labels) print_warnings({warning.message});
  }
}

void DocumentOutput::write(const Document& document, const std::string& json, const std::string& command) const {
  if (file_) write_output(*file_, as_bytes(json));
  print_result(json_ ? json : render_table(document, command));
}

}  // namespace pixstat
