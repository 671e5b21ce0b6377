#include "server/api/piece_stream.hpp"

#include <boost/asio/error.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/thread_pool.hpp>
#include <boost/system/system_error.hpp>

#include <future>

namespace pixstat::inline api {
namespace {

class PieceStream {
 public:
  PieceStream(boost::asio::thread_pool& pool, ReadPiece read) : pool_(pool), read_(std::move(read)) { fetch(); }

  std::optional<std::string> operator()() try {
    if (next_.wait_for(std::chrono::seconds(0)) != std::future_status::ready) return "";
    std::optional<std::string> piece = next_.get();
    if (piece) fetch();
    return piece;
  } catch (const std::exception&) {  // The client must not take this for the end.
    throw boost::system::system_error(boost::asio::error::operation_aborted);
  }

 private:
  void fetch() {
    std::packaged_task<std::optional<std::string>()> task(std::bind_front(read_, number_++));
    next_ = task.get_future().share();
    boost::asio::post(pool_, [task = std::move(task)]() mutable { task(); });
  }

  boost::asio::thread_pool& pool_;
  ReadPiece read_;
  int64_t number_ = 0;
  std::shared_future<std::optional<std::string>> next_;
};

}  // namespace

std::function<std::optional<std::string>()> piece_stream(boost::asio::thread_pool& pool, ReadPiece read) {
  return PieceStream(pool, std::move(read));
}

}  // namespace pixstat::inline api
