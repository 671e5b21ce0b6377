#include "pixstat/document.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/base/file.hpp"
#include "core/base/text.hpp"

namespace pixstat::inline document {

bool Document::is_partial() const {
  return options.shard || std::any_of(warnings.begin(), warnings.end(),
                                      [](const Warning& warning) { return warning.kind == partial_kind; });
}

Document load_document(const std::string& path) {
  return read_document(load_document_text(path), document_label(path));
}

std::string document_label(const std::string& path) {
  return path == "-" ? "standard input" : printable(path);
}

std::string load_document_text(const std::string& path) try {
  const File file = File::open_stream(path);
  std::string text;
  Buffer piece(size_t{64} << 10);
  for (uint64_t size = file.status().size; size <= limits::document_bytes; size = text.size()) {
    const size_t count = file.read_some(piece.writable());
    if (count == 0) return text;
    text += as_text(piece.bytes().first(count));
    if (piece.data()[0] == 0) return text;  // Not JSON, as the parser will say.
  }
  throw Error(Failure::data, fmt::format("{} is not a document: it has more than {}", document_label(path),
                                         count_of(limits::document_bytes, "byte")));
} catch (const std::system_error& error) {
  throw cannot_read(path, error.code());
}

std::string describe_problems(const Document& document, std::string_view prefix) {
  const size_t shown = std::min<size_t>(document.problems.size(), 20);
  std::string lines;
  for (const Problem& problem : std::span(document.problems).first(shown)) {
    lines += fmt::format("{}could not use {} ({}): {}\n", prefix, printable(problem.path), name_of(problem.kind),
                         printable(problem.message));
  }
  if (document.failed > shown)
    lines += fmt::format("{}could not use {}\n", prefix, count_of(document.failed - shown, "more file"));
  return lines;
}

}  // namespace pixstat::inline document
