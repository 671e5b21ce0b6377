#include "core/dataset/lists/list_file.hpp"

#include <fmt/format.h>

#include "core/base/address.hpp"
#include "core/base/advice.hpp"
#include "core/base/json.hpp"
#include "core/base/limits.hpp"
#include "core/base/text.hpp"
#include "core/fs/random_access.hpp"

namespace pixstat::inline dataset {

ListFile::ListFile(const Source& file, const Storage& storage, std::string_view option)
    : label_(file.label), option_(option) {
  if (is_address(file.location)) {
    const auto tree = storage.tree_of(file);
    if (!tree->can_list() && tree->type_at(file) != FileType::file) throw blamed(tree->absence_of(file));
  }
  try {
    stream_ = storage.file_at(file, true)->open_stream([&storage](uint64_t /*bytes*/) {
      if (storage.stop.stop_requested()) throw cancelled();
    });
  } catch (const std::system_error& error) {
    throw blamed(cannot_read(label_, error.code()));
  }
}

Error ListFile::blamed(const Error& error) const {
  return option_.empty() ? error : Error(error.failure(), error.what(), {without_option(option_)});
}

std::string_view ListFile::peek(size_t size) try {
  return as_text(stream_->peek(size));
} catch (const std::system_error& error) {
  throw blamed(cannot_read(label_, error.code()));
}

std::string_view ListFile::next_piece() try {
  return as_text(stream_->next_piece());
} catch (const std::system_error& error) {
  throw blamed(cannot_read(label_, error.code()));
}

SharedBytes ListFile::whole() try { return random_access(*stream_); } catch (const std::system_error& error) {
  throw blamed(cannot_read(label_, error.code()));
}

Error ListFile::refusal(std::string_view fault) const {
  return blamed({Failure::data, fmt::format("the list {} {}", printable(label_), without_secrets(std::string(fault)))});
}

Error ListFile::not_utf8(std::string_view name) const {
  return refusal(fmt::format("is not in UTF-8, at {}; save it with the encoding UTF-8, which Excel calls 'CSV UTF-8'",
                             printable(as_utf8(name))));
}

RowReader::RowReader(ListFile& file)
    : file_(file),
      rows_([&file] { return file.next_piece(); }, limits::list_line_bytes,
            has_extension(file.label(), ".csv") ? CsvRows::Span::quoted_lines : CsvRows::Span::one_line) {}

std::string RowReader::next() try {
  std::string row = rows_.next();
  if (row.find('\0') != std::string::npos) throw file_.refusal("holds NUL bytes, as UTF-16 does; save it as UTF-8");
  return row;
} catch (const CsvRowTooLong&) {
  throw file_.refusal(fmt::format("has a line of more than {}", count_of(limits::list_line_bytes, "byte")));
}

}  // namespace pixstat::inline dataset
