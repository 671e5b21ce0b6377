#include "core/base/path.hpp"
#include "core/formats/format.hpp"
#include "core/formats/tables/table.hpp"
#include "core/fs/random_access.hpp"

namespace pixstat::inline formats {
namespace {

/// "PARE" begins an encrypted file, but also a CSV whose first column is PARENT.
bool is_parquet(Bytes head, std::string_view name) {
  return has_at(head, 0, "PAR1") || (has_at(head, 0, "PARE") && is_table_name(name));
}

std::unique_ptr<Reader> open_parquet(Stream& stream, std::string_view path, const ReadOptions& options) {
  // Hugging Face gives this name to the captions or labels of a folder of images.
  if (!can_read_tables() && name_in(path) == "metadata.parquet") return only({"", Skipped{"table without images"}});
  return open_table(random_access(stream), path, options);
}

}  // namespace

extern const Format parquet_format{.name = "Parquet file",
                                   .extensions = parquet_extensions,
                                   .matches = is_parquet,
                                   .open = open_parquet,
                                   .takes_conditions = true,
                                   .reader_id = arrow_id};

}  // namespace pixstat::inline formats
