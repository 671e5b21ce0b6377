#pragma once

#include "server/api/access.hpp"
#include "server/api/backend.hpp"
#include "server/http/service.hpp"

namespace pixstat::inline api {

/// The routes: a request in, a response out, and no sockets.
class Api : public http::Service {
 public:
  Api(Backend& backend, Access access) : backend_(backend), access_(std::move(access)) {}

  http::Admission admit(const http::Request& request) override;
  void handle(std::shared_ptr<const http::Request> request, std::stop_token gone, http::Respond respond) override;
  void record(const http::Exchange& exchange) override;

 private:
  Backend& backend_;
  Access access_;
};

}  // namespace pixstat::inline api
