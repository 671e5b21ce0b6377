#include <arpa/inet.h>
#include <catch2/catch.hpp>
#include <fmt/format.h>
#include <sys/socket.h>

#include <csignal>
#include <future>

#include "tests/support/image_writers.hpp"
#include "tests/support/process.hpp"

namespace pixstat::test {
namespace {

using Catch::Contains;

struct Answer {
  int status;
  std::string head;
  std::string body;
};

/// The real binary, on a port of its choice, spoken to over bare sockets.
class Served : public Scratch {
 public:
  explicit Served(const std::string& token = "") {
    for (unsigned i = 0; i < 20; ++i) write(fmt::format("root/my set/{}.png", i), png_of(noise(9, 9, 1 + i % 4, i)));
    write("root/my set/empty.jpg", "");
    write("other/a.png", png_of(noise(3, 3, 3)));
    write("outside/a.png", png_of(noise(3, 3, 3)));
    server_.emplace(std::vector<std::string>{"serve", "--root", path("root"), "--root", "b=" + path("other"),
                                             "--listen", "127.0.0.1:0"},
                    token);
    const std::string line = server_->first_line();
    REQUIRE_THAT(line, Catch::StartsWith("listening on http://127.0.0.1:"));
    url_ = line.substr(line.find("http"));
  }
  Served(const Served&) = delete;
  Served& operator=(const Served&) = delete;
  // NOLINTNEXTLINE(bugprone-exception-escape): CHECK throws only if the run is told to stop at a failure
  ~Served() { CHECK(server_->finish(SIGTERM).code == 0); }

  const std::string& url() const { return url_; }

  File send(const std::string& text) const {
    File socket(::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));
    const auto port = static_cast<uint16_t>(std::stoi(url_.substr(url_.rfind(':') + 1)));
    const sockaddr_in address{AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}};
    if (::connect(socket.descriptor(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0) {
      throw std::system_error(errno, std::generic_category());
    }
    socket.write(as_bytes(text));
    return socket;
  }

  Answer exchange(const std::string& text) const {
    const File socket = send(text);
    std::string reply;
    Buffer piece(4096);
    while (const size_t count = socket.read_some(piece.writable())) reply += as_text(piece.bytes().first(count));
    const size_t body = reply.find("\r\n\r\n") + 4;
    return {std::stoi(reply.substr(9, 3)), reply.substr(0, body), reply.substr(body)};
  }

  Answer ask(const std::string& line, const std::string& headers = "", const std::string& body = "") const {
    return exchange(fmt::format("{} HTTP/1.1\r\n{}Host: localhost\r\nConnection: close\r\nContent-Length: {}\r\n\r\n{}",
                                line, headers, body.size(), body));
  }
  Answer stats(const std::string& query) const { return ask("GET /v1/stats?" + query); }
  Answer post(const std::string& body) const {
    return ask("POST /v1/stats", "Content-Type: application/json\r\n", body);
  }

 private:
  std::optional<Process> server_;
  std::string url_;
};

TEST_CASE_METHOD(Served, "GET, POST and --server give a local scan's document, its sources aside", "[server]") {
  std::string local = run({path("root/my set"), "--json", "--color", "gray", "--exclude", "[12].png"}).out;
  local.erase(local.find(path()), path().size() + 1);
  const Answer answer = stats("dataset=root/my+set&color=gray&exclude=[12].png");
  CHECK(answer.status == 200);
  CHECK_THAT(answer.head, Contains("Content-Type: application/json"));
  CHECK(answer.body == local);
  CHECK(post(R"({"sources": ["root/my set"], "options": {"color": "gray", "exclude": ["[12].png"]}})").body == local);
  CHECK(run({"--server", url(), "root/my set", "--json", "--color", "gray", "--exclude", "[12].png"}).out == local);

  const Finished here = run({path("root")});
  const Finished there = run({"--server", url() + "/", "root"});
  CHECK(there.out == here.out);
  CHECK(there.err == here.err);
  const Finished strict = run({"--server", url(), "root", "--strict"});
  CHECK(strict.code == 1);
  CHECK_THAT(strict.err, Contains("empty.jpg"));
}

TEST_CASE_METHOD(Served, "format gives what export does, with the warnings in headers", "[server]") {
  run({path("root"), "-o", path("doc.json")});
  for (const std::string target : {"opencv", "batchnorm"}) {
    const Answer answer = stats("dataset=root&format=" + target);
    CHECK(answer.body == run({"export", path("doc.json"), "--to", target}).out);
    CHECK(answer.body == ask("POST /v1/stats?format=" + target, "", R"({"sources": ["root"]})").body);
    CHECK_THAT(answer.head, Contains("Pixstat-Warning: 1 file failed") &&
                                Contains(target == "opencv" ? "text/plain" : "octet-stream"));
  }
  CHECK(stats("dataset=root&format=none").status == 400);
}

TEST_CASE_METHOD(Served, "nothing outside the roots is read or revealed", "[server]") {
  link("root/dir/out", path("outside"));
  link("root/file/a.png", "../../outside/a.png");
  link("root/dangling/a.png", "../../outside/none.png");
  link("root/across/b", path("other"));
  write("root/up.txt", "../outside/a.png\n");
  write("root/absolute.txt", "/nowhere/a.png 3\n");
  for (const std::string query :
       {"dataset=root/../outside", "dataset=root%2F%2E%2E%2Foutside", "dataset=/etc", "dataset=root/dir",
        "dataset=root/dir/out", "dataset=root/dir/out/none", "dataset=root/file", "dataset=root/file/a.png",
        "dataset=root/dangling", "list=root/up.txt", "list=root/absolute.txt", "list=/etc/passwd"}) {
    const Answer answer = stats(query);
    CAPTURE(query);
    CHECK(answer.status == 403);
    CHECK_THAT(answer.body, !Contains(path()));
  }
  CHECK_THAT(stats("dataset=root/dir").body, Contains("root/dir/out points outside"));
  CHECK(stats("dataset=root/across").status == 200);
  CHECK(stats("dataset=-").status == 404);
}

TEST_CASE_METHOD(Served, "each fault has its status, as a problem document", "[server]") {
  const std::vector<std::tuple<Answer, int, std::string>> cases{
      {stats(""), 400, "the roots are b, root"},
      {stats("dataset=b&colour=rgb"), 400, "did you mean color?"},
      {stats("dataset=b&threads=9"), 400, "a request cannot set"},
      {stats("dataset=b%00"), 400, "not a valid dataset name"},
      {stats("dataset=%zz"), 400, "malformed"},
      {stats("dataset=root/none"), 404, "root/none does not exist"},
      {stats("dataset=root&strict=true"), 422, "empty.jpg"},
      {post("{"), 400, "not valid JSON"},
      {post(R"({"sources": "b"})"), 400, "array of strings"},
      {post(R"({"sources": ["b"], "options": {"strict": "no"}})"), 400, "true or false"},
      {post(std::string(50'000, '[')), 400, "nested"},
      {post(std::string(2'000'000, ' ')), 413, "1,048,576 bytes"},
      {ask("GET /v1/health", "X: " + std::string(20'000, 'x') + "\r\n"), 431, "16,384 bytes"},
      {ask("GET /v2"), 404, "no such route"},
      {ask("DELETE /v1/stats"), 405, "GET, HEAD, POST"},
      {exchange("GET /v1/stats?dataset=b HTTP/1.1\r\nHost: evil.example\r\nConnection: close\r\n\r\n"), 403,
       "loopback"},
      {ask("GET /v1/stats?dataset=b", "Origin: http://evil.example\r\n"), 403, "other sites"},
      {exchange("hello\r\n\r\n"), 400, "not valid HTTP"},
  };
  for (const auto& [answer, status, words] : cases) {
    CHECK_THAT(answer.body, Contains(words));
    CHECK(answer.status == status);
    CHECK_THAT(answer.head, Contains("application/problem+json"));
  }
}

TEST_CASE_METHOD(Served, "a connection takes several requests, HEAD and Expect among them", "[server]") {
  const Answer answer = exchange(
      "HEAD /v1/health HTTP/1.1\r\nHost: localhost\r\n\r\n"
      "POST /v1/stats HTTP/1.1\r\nHost: localhost\r\nExpect: 100-continue\r\nContent-Length: 17\r\n\r\n"
      "{\"sources\":[\"b\"]}"
      "GET /v1/health HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n\r\n");
  CHECK(answer.status == 200);
  CHECK_THAT(answer.body,
             Catch::StartsWith("HTTP/1.1 100 Continue") && Contains("pixstat/1") && Contains(R"("status": "ok")"));
}

TEST_CASE_METHOD(Served, "clients at once each get their own answer, whoever else leaves", "[server]") {
  std::vector<std::future<Answer>> answers;
  for (int scale = 1; scale <= 24; ++scale) {
    send("GET /v1/stats?dataset=root HTTP/1.1\r\nHost: localhost\r\n\r\n");
    answers.push_back(
        std::async(std::launch::async, [this, scale] { return stats(fmt::format("dataset=root&scale={}", scale)); }));
  }
  double scale = 0;
  for (auto& answer : answers) {
    const Document document = read_document(answer.get().body, "it");
    CHECK(document.scale == ++scale);
    CHECK(document.used == 20);
  }
}

TEST_CASE("with a token, only health is open", "[server]") {
  const Served served("secret");
  CHECK(served.ask("GET /v1/health").status == 200);
  CHECK(served.stats("dataset=b").status == 401);
  for (const char* wrong : {"", "secre", "secretsecret"}) CHECK(run({"--server", served.url(), "b"}, wrong).code == 1);
  CHECK(run({"--server", served.url(), "b"}, "secret").code == 0);
}

}  // namespace
}  // namespace pixstat::test
