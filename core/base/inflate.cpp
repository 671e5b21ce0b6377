// Streams go through ISA-L, which inflates about twice as fast as zlib. libdeflate takes whole buffers only.
#include "core/base/inflate.hpp"

#include <isa-l/igzip_lib.h>

#include <algorithm>

#include "core/base/simd.hpp"

namespace pixstat::inline base {

class Inflater::State {
 public:
  State(Wrapper wrapper, Input input) : wrapper_(wrapper), input_(std::move(input)) { isal_inflate_init(&isal_); }

  size_t read(MutableBytes into) {
    size_t done = 0;
    while (done < into.size() && !ended_) {
      if (!in_member_) begin_member();
      const bool had_input = has_input();
      const auto room = static_cast<uint32_t>(std::min<size_t>(into.size() - done, 1U << 30));
      isal_.next_out = &into[done];
      isal_.avail_out = room;
      const int status = isal_inflate(&isal_);
      clear_wide_registers();
      check(status);
      done += room - isal_.avail_out;
      if (isal_.block_state == ISAL_BLOCK_FINISH) {
        in_member_ = false;
        ended_ = wrapper_ == Wrapper::zlib || !skip_padding();
      } else if (!had_input && isal_.avail_out == room) {
        throw cut();
      }
    }
    return done;
  }

 private:
  static InflateError cut() { return {true, "the compressed data ends early"}; }

  static void check(int status) {
    if (status == ISAL_INCORRECT_CHECKSUM) throw InflateError(false, "the compressed data has a wrong checksum");
    if (status != ISAL_DECOMP_OK) throw InflateError(false, "the compressed data is damaged");
  }

  bool has_input() {
    if (isal_.avail_in == 0) {
      const Bytes piece = input_();
      isal_.next_in = const_cast<uint8_t*>(piece.data());
      isal_.avail_in = static_cast<uint32_t>(piece.size());
    }
    return isal_.avail_in > 0;
  }

  /// Tapes and some writers pad with zeros. Returns whether anything follows them.
  bool skip_padding() {
    for (; has_input(); ++isal_.next_in, --isal_.avail_in) {
      if (*isal_.next_in != 0) return true;
    }
    return false;
  }

  /// The header is read apart, with its state kept here, since it may be split between two pieces of input.
  void begin_member() {
    isal_inflate_reset(&isal_);
    const bool gzip = wrapper_ == Wrapper::gzip;
    isal_gzip_header gzip_header{};
    isal_zlib_header zlib_header{};
    int status = ISAL_END_INPUT;
    while (status == ISAL_END_INPUT) {
      if (!has_input()) throw cut();
      status = gzip ? isal_read_gzip_header(&isal_, &gzip_header) : isal_read_zlib_header(&isal_, &zlib_header);
    }
    check(status);
    isal_.crc_flag = gzip ? ISAL_GZIP_NO_HDR_VER : ISAL_ZLIB_NO_HDR_VER;
    in_member_ = true;
  }

  Wrapper wrapper_;
  Input input_;
  inflate_state isal_{};
  bool in_member_ = false;
  bool ended_ = false;
};

Inflater::Inflater(Wrapper wrapper, Input input) : state_(std::make_unique<State>(wrapper, std::move(input))) {}

Inflater::~Inflater() = default;

size_t Inflater::read(MutableBytes into) {
  return state_->read(into);
}

}  // namespace pixstat::inline base
