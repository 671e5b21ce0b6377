#include "helpers/serve/serve.hpp"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <filesystem>
#include <thread>

#include "core/base/limits.hpp"
#include "core/base/text.hpp"
#include "core/formats/helper/protocol.hpp"
#include "core/formats/no_image.hpp"
#include "helpers/serve/memory_cap.hpp"

namespace pixstat {
namespace {

using protocol::Message;
using protocol::Type;

struct ParentLink {
  File socket{protocol::socket_descriptor};
  protocol::SharedMemory input{File(protocol::input_descriptor)};
  protocol::SharedMemory output{File(protocol::output_descriptor)};
  bool holds_block = false;

  void send(const Message& message) const { protocol::send(socket, message); }
  Message receive() const {
    auto message = protocol::receive(socket);
    if (!message) std::_Exit(0);
    return std::move(*message);
  }
  /// Waits until pixstat is done with the last block, which it usually is already.
  void await_output() {
    if (std::exchange(holds_block, false)) receive();
  }
  uint64_t call(const Message& message) {
    send(message);
    await_output();
    return receive().numbers[0];
  }
};

/// A file that pixstat reads on this helper's behalf.
class ProxySource final : public ByteSource {
 public:
  ProxySource(ParentLink& parent, uint64_t size) : parent_(parent), size_(size) {}

  uint64_t size() const override { return size_; }
  size_t read_at(uint64_t offset, MutableBytes into) const override {
    const size_t count = parent_.call({Type::read, {offset, std::min(into.size(), size_)}});
    std::copy_n(parent_.input.first(count).data(), count, into.data());
    return count;
  }

 private:
  ParentLink& parent_;
  uint64_t size_;
};

class ProxySink final : public PixelSink {
 public:
  ProxySink(ParentLink& parent, bool takes_planes) : parent_(parent), takes_planes_(takes_planes) {}

  void begin(const ImageInfo& info) override {
    if (info.levels != nullptr) throw std::logic_error("a helper cannot send levels");
    check_limits(info);
    info_ = info;
    const Rescale rescale = info.rescale.value_or(Rescale());
    const ValueRange padding = info.padding.value_or(ValueRange{NAN, NAN});
    const uint64_t alpha = (info.alpha ? 1U : 0U) << (info.premultiplied ? 1 : 0);
    parent_.send(
        {Type::begin,
         {info.width, info.height, static_cast<uint64_t>(info.model), static_cast<uint64_t>(info.type), info.samples,
          alpha, info.white, std::bit_cast<uint64_t>(info.nodata.value_or(NAN)), info.depth, info.rescale ? 1U : 0U,
          std::bit_cast<uint64_t>(rescale.slope), std::bit_cast<uint64_t>(rescale.intercept),
          std::bit_cast<uint64_t>(padding.low), std::bit_cast<uint64_t>(padding.high)},
         info.header_class});
  }
  void reserve(uint64_t bytes) override { parent_.call({Type::reserve, {bytes}}); }
  void consume(const PixelBlock& block) override {
    parent_.await_output();
    const size_t row_bytes = protocol::row_bytes(block, info_);
    uint8_t* const rows = parent_.output.first(block.height * row_bytes).data();
    for (size_t y = 0; y < block.height; ++y) {
      std::copy_n(block.data + y * block.stride_bytes, row_bytes, rows + y * row_bytes);
    }
    const uint64_t plane = block.plane ? *block.plane + 1 : 0;
    parent_.send(
        {Type::block, {block.width, block.height, block.x, block.y, block.x_step, block.y_step, plane, block.z}});
    parent_.holds_block = true;
  }
  bool takes_planes() const override { return takes_planes_; }
  void in_parts(size_t count, const std::function<void(size_t, PixelSink&)>& decode_part) override {
    for (size_t part = 0; part < count; ++part) decode_part(part, *this);
  }
  void note(Note note) override { parent_.send({Type::note, {static_cast<uint64_t>(note)}}); }

 private:
  ParentLink& parent_;
  bool takes_planes_;
  ImageInfo info_;
};

Message handle(HelperHandler handler, const Message& request, const ByteSource& source, ParentLink& parent) {
  ProxySink sink(parent, request.numbers[2] != 0);
  handler(request.text, source, sink);
  return {Type::done};
}

Message handle(QueryHandler handler, const Message& request, const ByteSource& source, ParentLink& parent) {
  const std::string text = handler(request.text, source);
  // With g++ 12, ranges::copy would go byte by byte.
  std::copy_n(as_bytes(text).data(), text.size(), parent.output.first(text.size()).data());
  return {Type::done, {text.size()}};
}

Message handle(std::pair<HelperHandler, QueryHandler> both, const Message& request, const ByteSource& source,
               ParentLink& parent) {
  return request.numbers[3] == 0 ? handle(both.first, request, source, parent)
                                 : handle(both.second, request, source, parent);
}

template <class Handler>
Message answer(const Message& request, Handler handler, ParentLink& parent) {
  const auto failed = [](ProblemKind kind, const char* reason, bool is_no_image = false, int system_errno = 0) {
    return Message{Type::failed,
                   {static_cast<uint64_t>(kind), is_no_image ? 1U : 0U, static_cast<uint64_t>(system_errno)},
                   reason};
  };
  try {
    if (request.numbers[1] == 0) return handle(handler, request, ProxySource(parent, request.numbers[0]), parent);
    return handle(handler, request, MemorySource(parent.input.first(request.numbers[0])), parent);
  } catch (const NoImage& verdict) {
    return failed(verdict.kind(), verdict.what(), /*is_no_image=*/true);
  } catch (const BadImage& error) {
    return failed(error.kind(), error.what());
  } catch (const std::bad_alloc&) {
    return failed(ProblemKind::too_large, "there is not enough memory for it");
  } catch (const std::system_error& error) {
    return failed(ProblemKind::unreadable, error.what(), /*is_no_image=*/false, error.code().value());
  } catch (const std::exception& error) {
    return failed(ProblemKind::unreadable, error.what());
  }
}

/// A server's sockets must not outlive it here.
void close_inherited_descriptors() {
  std::vector<int> inherited;
  std::error_code unknown;
  for (const auto& entry : std::filesystem::directory_iterator("/dev/fd", unknown))
    inherited.push_back(parse_number<int>(entry.path().filename().native()).value_or(0));
  for (const int descriptor : inherited) {
    // What this process has opened itself is closed on exec.
    if (descriptor > protocol::output_descriptor && ::fcntl(descriptor, F_GETFD) == 0) ::close(descriptor);
  }
}

template <class Handler>
[[noreturn]] void serve_with(Handler handler) {
  close_inherited_descriptors();
  const MemoryCap cap(limits::helper_bytes);
  // Even a helper that is stuck in its library ends with pixstat.
  std::thread([] {
    pollfd hang_up{protocol::socket_descriptor, 0, 0};
    while (::poll(&hang_up, 1, -1) <= 0) continue;
    std::_Exit(0);
  }).detach();
  ParentLink parent;
  parent.send({Type::hello, {protocol::version}});
  for (;;) {
    const Message request = parent.receive();
    parent.holds_block = false;
    if (request.type == Type::reply) continue;  // To the last block.
    errno = 0;
    const Message last = answer(request, handler, parent);
    if (errno == ENOMEM && last.type == Type::failed) report_failed_allocation();
    parent.send(last);
  }
}

}  // namespace

void serve(HelperHandler handler) {
  serve_with(handler);
}

void serve(QueryHandler handler) {
  serve_with(handler);
}

void serve(HelperHandler decode, QueryHandler query) {
  serve_with(std::pair(decode, query));
}

}  // namespace pixstat
