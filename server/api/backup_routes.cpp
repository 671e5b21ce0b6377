#include "server/api/piece_stream.hpp"
#include "server/api/routes.hpp"
#include "server/store/backup.hpp"

namespace pixstat::inline api {

namespace {

std::optional<std::string> piece_of(const std::shared_ptr<File>& file, int64_t number) {
  Buffer piece(size_t{1} << 20);
  const size_t count = file->read_at(static_cast<uint64_t>(number) * piece.size(), piece.writable());
  return count > 0 ? std::optional<std::string>(as_text(piece.bytes().first(count))) : std::nullopt;
}

}  // namespace

void get_backup(const Call& call) {
  call.respond_later(*call.backend.slow_pool, [](const Call& later) {
    const auto file = std::make_shared<File>(back_up(later.backend.store, later.gone));
    http::Response response{
        .content_type = "application/vnd.sqlite3",
        .headers = {{"Cache-Control", "no-store"}, {"Content-Disposition", R"(attachment; filename="jobs.sqlite")"}}};
    response.more = piece_stream(*later.backend.fast_pool, std::bind_front(piece_of, file));
    return response;
  });
}

}  // namespace pixstat::inline api
