#pragma once

#include "core/base/csv.hpp"
#include "core/dataset/source.hpp"

namespace pixstat::inline dataset {

/// An open file that names a dataset's files. Calls throw Error.
class ListFile {
 public:
  /// `storage` must outlive it. Its errors advise to do without `option`, if that names one.
  ListFile(const Source& file, const Storage& storage, std::string_view option = "");

  const std::string& label() const { return label_; }
  /// The start of what is unread. Valid until the next call.
  std::string_view peek(size_t size);
  /// Empty at the end. Valid until the next call.
  std::string_view next_piece();
  /// For reading by range, in place of the other calls.
  SharedBytes whole();
  /// `fault` follows the list's name.
  Error refusal(std::string_view fault) const;
  /// For a name that is not UTF-8, and is no file's byte for byte.
  Error not_utf8(std::string_view name) const;

 private:
  Error blamed(const Error& error) const;

  std::string label_;
  std::string option_;
  std::unique_ptr<Stream> stream_;
};

/// The rows of a text list. A row is a line, or in a .csv file the lines that a quoted field spans.
class RowReader {
 public:
  explicit RowReader(ListFile& file);

  /// The next one that is not blank. Empty at the end.
  std::string next();

 private:
  const ListFile& file_;
  CsvRows rows_;
};

}  // namespace pixstat::inline dataset
