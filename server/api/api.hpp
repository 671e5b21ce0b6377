#pragma once

#include "server/api/access.hpp"
#include "server/api/roots.hpp"
#include "server/http/message.hpp"
#include "server/jobs/job_queue.hpp"

namespace pixstat {

/// The routes: a request in, a response out, and no sockets.
class Api {
 public:
  /// `threads` is for each scan; 0 is every usable core.
  Api(Roots roots, Access access, unsigned threads);

  /// An http::Handler.
  void handle(const http::Request& request, const std::stop_token& gone, const http::Respond& respond);

 private:
  struct Call;
  void health(const Call& call);
  void stats(const Call& call);

  Roots roots_;
  Access access_;
  unsigned threads_;
  JobQueue jobs_;
};

}  // namespace pixstat
