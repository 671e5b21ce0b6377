#include "core/dataset/lists/list_file.hpp"

#include <fmt/format.h>

#include "core/base/limits.hpp"
#include "core/base/text.hpp"
#include "core/dataset/lists/fields.hpp"

namespace pixstat::inline dataset {

ListFile::ListFile(const Source& file, const Storage& storage) try : label_(file.label) {
  stream_ = storage.file_at(file, true)->open_stream([&storage](uint64_t /*bytes*/) {
    if (storage.stop.stop_requested()) throw cancelled();
  });
} catch (const std::system_error& error) {
  throw cannot_read(file.label, error.code());
}

std::string_view ListFile::peek(size_t size) try {
  return as_text(stream_->peek(size));
} catch (const std::system_error& error) {
  throw cannot_read(label_, error.code());
}

std::string_view ListFile::next_piece() try {
  return as_text(stream_->next_piece());
} catch (const std::system_error& error) {
  throw cannot_read(label_, error.code());
}

Error ListFile::refusal(std::string_view fault) const {
  return {Failure::data, fmt::format("the list {} {}", printable(label_), fault)};
}

std::string RowReader::next() {
  for (std::string line; take_line(line);) {
    std::string row(without_byte_order_mark(line));
    if (row.find_first_not_of(label_separators) == std::string::npos) continue;
    if (row.find('"') != std::string::npos && has_extension(file_.label(), ".csv")) join_quoted_lines(row);
    return row;
  }
  return "";
}

/// A quote that never closes as a field's does is plain text, and takes no other rows with it.
void RowReader::join_quoted_lines(std::string& row) {
  std::string joined = row;
  std::vector<std::string> taken;
  Quoting state = quoting_of(joined);
  for (std::string line; state == Quoting::open && joined.size() <= limits::list_line_bytes && take_line(line);) {
    joined += '\n' + line;
    if (line.find('"') != std::string::npos) state = quoting_of(joined);
    taken.push_back(line);
  }
  if (state == Quoting::closed) {
    row = std::move(joined);
  } else {
    ahead_.insert(ahead_.begin(), taken.begin(), taken.end());
  }
}

bool RowReader::take_line(std::string& line) {
  if (ahead_.empty()) return read_line(line);
  line = std::move(ahead_.front());
  ahead_.pop_front();
  return true;
}

/// A line ends at LF or CR, so CRLF adds an empty one.
bool RowReader::read_line(std::string& line) {
  line.clear();
  for (;;) {
    if (unread_.empty()) unread_ = file_.next_piece();
    if (unread_.empty()) return !line.empty();
    const size_t end = unread_.find_first_of("\r\n");
    line += unread_.substr(0, end);
    if (line.find('\0') != std::string::npos) throw file_.refusal("holds NUL bytes, as UTF-16 does; save it as UTF-8");
    if (line.size() > limits::list_line_bytes) {
      throw file_.refusal(fmt::format("has a line of more than {}", count_of(limits::list_line_bytes, "byte")));
    }
    unread_ = end == std::string_view::npos ? std::string_view() : unread_.substr(end + 1);
    if (end != std::string_view::npos) return true;
  }
}

}  // namespace pixstat::inline dataset
