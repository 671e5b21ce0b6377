#include "core/formats/helper/helper.hpp"

#include <catch2/catch.hpp>
#include <sys/wait.h>

#include <csignal>

#include "tests/formats/canvas.hpp"
#include "tests/support/scratch.hpp"

namespace pixstat::test {
namespace {

constexpr HelperProgram test_helper{"test-helper", "the tests"};

/// "ok", or the kind and the message of the BadImage.
std::string helper_outcome(const std::string& request, const HelperProgram& program = test_helper) try {
  Canvas canvas;
  decode_in_helper(program, request, MemorySource(as_bytes("abcd")), canvas);
  return "ok";
} catch (const BadImage& error) {
  return std::string(name_of(error.kind())) + ": " + error.what();
}

pid_t helper_pid() {
  return std::stoi(helper_outcome("pid").substr(std::string_view("corrupt: ").size()));
}

TEST_CASE("a helper reads ranges and sends blocks and notes", "[formats]") {
  const Scratch scratch;
  scratch.write("file", "abcdef");
  const MemorySource in_memory(as_bytes("abcdef"));
  const FileSource on_disk(File::open(scratch.path("file")), 6);
  for (const ByteSource* const source : std::initializer_list<const ByteSource*>{&in_memory, &on_disk}) {
    Canvas canvas;
    decode_in_helper(test_helper, "rows", *source, canvas);
    CHECK(canvas.values == std::vector<uint16_t>{'a', 'b', 'c', 'd', 'e', 'f'});
    CHECK(canvas.notes == std::vector{Note::more_pages});
  }
}

TEST_CASE("a helper is reused after a bad file, and its death while idle costs no file", "[formats]") {
  const pid_t pid = helper_pid();
  CHECK(helper_pid() == pid);
  ::kill(pid, SIGKILL);
  siginfo_t status{};
  ::waitid(P_PID, static_cast<id_t>(pid), &status, WEXITED | WNOWAIT);
  CHECK(helper_outcome("rows") == "ok");
}

TEST_CASE("a file that stops two helpers is left out", "[formats]") {
  CHECK(helper_outcome("die") == "unreadable: the helper process test-helper died of signal 9 (Killed)");
  CHECK(helper_outcome("rows") == "ok");
  CHECK(helper_outcome("hang", {test_helper.name, "", std::chrono::seconds(1)}) ==
        "unreadable: the helper process test-helper did not respond for 1 s and was stopped");
  CHECK(helper_outcome("rows") == "ok");
}

TEST_CASE("cancelling kills the helper that is being waited for", "[formats]") {
  struct Cancelling : Canvas {
    void poll() override { throw cancelled(); }
  } sink;
  const pid_t pid = helper_pid();
  CHECK_THROWS_AS(decode_in_helper(test_helper, "hang", MemorySource(Bytes()), sink), Error);
  CHECK(::kill(pid, 0) != 0);
}

TEST_CASE("invalid messages from a helper are refused", "[formats]") {
  const std::string begin = "5 2 2 0 0 1\n";  // 2 x 2 gray bytes.
  const std::string block = "6 2 2 0 0 1 1\n";
  REQUIRE(helper_outcome(begin + block) == "ok");
  const std::string messages = GENERATE_COPY(
      as<std::string>(), "99", "3 0 5", "7 99", "8 99", "", block,                                         // No image.
      "5 2 2 9 0 1", "5 2 2 0 99 1", "5 2 2 1 0 1", "5 2 2 2 0 1", "5 2 2 0 0 1 1", "5 2 2 0 0 1 0 1023",  // Headers.
      begin, begin + begin, begin + block + block, begin + "6 2 1 0 0 1 1", begin + "6 2 2 1 0 1 1",       // Blocks.
      begin + "6 2 2 0 1 1 1", begin + "6 2 2 0 0 0 1", begin + "6 2 2 0 0 1 18446744073709551615",
      begin + "6 2 2 0 0 1 1 1", "5 999 999 0 0 1\n6 999 999 0 0 1 1");
  CAPTURE(messages);
  CHECK(helper_outcome(messages) ==
        "unreadable: the helper process test-helper sent an invalid message and was stopped");
}

TEST_CASE("a helper's slices and rescale are validated", "[formats]") {
  const std::string begin = "5 2 2 0 0 1 0 0 0 2\n";  // Two slices.
  const std::string first = "6 2 2 0 0 1 1 0 0\n";
  REQUIRE(helper_outcome(begin + first + "6 2 2 0 0 1 1 0 1") == "ok");
  const std::string messages =
      GENERATE_COPY(as<std::string>(), begin + first, begin + first + first, begin + first + "6 2 2 0 0 1 1 0 2",
                    "5 2 2 0 0 1 0 0 0 1 1 9218868437227405312\n" + first,  // An infinite slope.
                    "8 0 2");
  CAPTURE(messages);
  CHECK(helper_outcome(messages) ==
        "unreadable: the helper process test-helper sent an invalid message and was stopped");
}

TEST_CASE("a helper may name only a known class of header", "[formats]") {
  const auto outcome_of = [](const std::string& text) {
    return helper_outcome("5 2 2 0 0 1:" + text + "\n6 2 2 0 0 1 1");
  };
  CHECK(outcome_of("CT") == "ok");
  CHECK(outcome_of("segmentation") == "ok");
  CHECK(outcome_of("Doe^Jane") == "unreadable: the helper process test-helper sent an invalid message and was stopped");
}

TEST_CASE("a helper that is missing or does not start says what to install", "[formats]") {
  const std::string_view name = GENERATE("pixstat-missing", "/bin/false");
  CHECK_THROWS_WITH(helper_outcome("rows", {name, "libtoy"}),
                    Catch::Contains("with libtoy") && Catch::EndsWith(": pip install ."));
}

}  // namespace
}  // namespace pixstat::test
