#include "core/formats/helper/helper.hpp"

#include <cmath>
#include <memory>

#include "core/base/limits.hpp"
#include "core/base/shortage.hpp"
#include "core/base/working.hpp"
#include "core/conventions/header_classes.hpp"
#include "core/conventions/modalities.hpp"
#include "core/formats/helper/pool.hpp"
#include "core/formats/no_image.hpp"

namespace pixstat::inline formats {
namespace {

using protocol::Message;
using protocol::Type;

/// Answers a helper's messages about one file. A damaged file may have corrupted the helper, so each is validated.
class HelperExchange {
 public:
  /// `delivered` counts the calls that the sink has had for this request, from this helper or an earlier one.
  HelperExchange(HelperProcess& helper, const ByteSource& source, PixelSink& sink, Bytes* answer, uint64_t& delivered)
      : helper_(helper), source_(source), sink_(sink), answer_(answer), delivered_(delivered) {}

  /// Returns the helper's own complaint about a file, if it has one, after which the helper can be used again.
  std::exception_ptr run(const std::string& request) {
    const Bytes whole = source_.bytes();
    std::copy(whole.begin(), whole.end(), helper_.input.first(whole.size()).begin());
    helper_.send(
        {Type::request,
         {source_.size(), whole.empty() ? 0U : 1U, sink_.takes_planes() ? 1U : 0U, answer_ != nullptr ? 1U : 0U},
         request});
    for (;;) {
      const Message message = helper_.receive(sink_);
      if (message.type == Type::done && answer_ != nullptr) {
        require(message.numbers[0] <= std::min(helper_.output.file().status().size, limits::decoder_bytes));
        *answer_ = helper_.output.first(message.numbers[0]);
        return nullptr;
      }
      if (message.type == Type::done) break;
      if (message.type == Type::failed) {
        require(message.numbers[0] < problem_kind_names.size() && message.numbers[1] <= 1);
        throw_if_shortage({static_cast<int>(message.numbers[2]), std::generic_category()});
        if (message.numbers[1] == 1) return std::make_exception_ptr(NoImage(message.text));
        return std::make_exception_ptr(BadImage(static_cast<ProblemKind>(message.numbers[0]), message.text));
      }
      handle(message);
      sink_.poll();
      Working::poll();
    }
    require(info_ && samples_seen_ == samples_in(info_->depth != 0 ? info_->depth : slices_seen_));
    return nullptr;
  }

 private:
  void require(bool is_valid) const {
    if (!is_valid) throw helper_.failure("sent an invalid message and was stopped");
  }

  bool is_news() {
    if (++calls_ <= delivered_) return false;
    delivered_ = calls_;
    return true;
  }

  Uint128 samples_in(uint64_t slices) const { return Uint128{slices} * info_->width * info_->height * info_->samples; }

  void handle(const Message& message) {
    const auto& numbers = message.numbers;
    switch (message.type) {
      case Type::read:
        require(numbers[1] <= std::min(source_.size(), limits::file_bytes) && source_.bytes().empty());
        return helper_.send({Type::reply, {source_.read_at(numbers[0], helper_.input.first(numbers[1]))}});
      case Type::reserve:
        if (is_news()) sink_.reserve(numbers[0]);
        return helper_.send({Type::reply});
      case Type::begin:
        return begin(message);
      case Type::block:
        return consume(message);
      case Type::note:
        require(numbers[0] < note_count);
        if (is_news()) sink_.note(static_cast<Note>(numbers[0]));
        return;
      default:
        require(false);
    }
  }

  void begin(const Message& message) {
    const auto [width, height, model, type, samples, alpha_form, white, nodata, depth, has_rescale, slope, intercept,
                padding_low, padding_high] = message.numbers;
    const uint64_t alpha = alpha_form > 0 ? 1 : 0;
    require(!info_ && model <= static_cast<uint64_t>(ColorModel::bands) &&
            type <= static_cast<uint64_t>(SampleType::float64) && alpha_form <= 2 && samples > alpha && white < 65535);
    ImageInfo info{width, height, static_cast<ColorModel>(model), static_cast<SampleType>(type), samples, alpha == 1};
    info.white = static_cast<uint16_t>(white);
    if (const auto value = std::bit_cast<double>(nodata); !std::isnan(value)) info.nodata = value;
    require(info.model == ColorModel::bands || (info.model == ColorModel::gray && samples - alpha == 1) ||
            (info.model == ColorModel::rgb && samples - alpha == 3));
    require(white == 0 || info.type == SampleType::uint16);
    info.depth = depth;
    const Rescale rescale{std::bit_cast<double>(slope), std::bit_cast<double>(intercept)};
    require(has_rescale <= 1 && std::isfinite(rescale.slope) && std::isfinite(rescale.intercept));
    if (has_rescale == 1) info.rescale = rescale;
    info.premultiplied = alpha_form == 2;
    const ValueRange padding{std::bit_cast<double>(padding_low), std::bit_cast<double>(padding_high)};
    if (std::isfinite(padding.high - padding.low) && padding.low <= padding.high) info.padding = padding;
    info.header_class = message.text;
    require(message.text.empty() || message.text == segmentation_class || message.text == preview_class ||
            is_modality(message.text));
    check_limits(info);
    info_ = info;
    if (is_news()) sink_.begin(info);
  }

  static bool fits(uint64_t first, uint64_t count, uint64_t step, uint64_t size) {
    return first < size && count > 0 && step > 0 && step <= size && count - 1 <= (size - 1 - first) / step;
  }

  void consume(const Message& message) {
    const auto [width, height, x, y, x_step, y_step, plane, z, unused_1, unused_2, unused_3, unused_4, unused_5,
                unused_6] = message.numbers;
    require(info_ && fits(x, width, x_step, info_->width) && fits(y, height, y_step, info_->height));
    // Slices of an unknown number may not leave gaps.
    require(info_->depth != 0 ? z < info_->depth : z <= slices_seen_);
    slices_seen_ = std::max(slices_seen_, z + 1);
    require(plane == 0 || (plane <= info_->samples && sink_.takes_planes()));
    PixelBlock block{.width = width, .height = height, .x = x, .y = y, .x_step = x_step, .y_step = y_step, .z = z};
    if (plane > 0) block.plane = plane - 1;
    block.stride_bytes = protocol::row_bytes(block, *info_);
    samples_seen_ += width * height * (plane > 0 ? 1 : info_->samples);
    require(samples_seen_ <= samples_in(slices_seen_) &&
            height * block.stride_bytes <= helper_.output.file().status().size);
    block.data = helper_.output.first(height * block.stride_bytes).data();
    if (is_news()) sink_.consume(block);
    helper_.send({Type::reply});
  }

  HelperProcess& helper_;
  const ByteSource& source_;
  PixelSink& sink_;
  Bytes* answer_;
  uint64_t& delivered_;
  uint64_t calls_ = 0;
  std::optional<ImageInfo> info_;
  uint64_t samples_seen_ = 0;
  uint64_t slices_seen_ = 1;
};

class NoPixels final : public PixelSink {
 public:
  void begin(const ImageInfo& /*info*/) override { throw BadImage(ProblemKind::unreadable, "a helper sent pixels"); }
  void reserve(uint64_t /*bytes*/) override {}
  void consume(const PixelBlock& /*block*/) override {}
  bool takes_planes() const override { return false; }
  void in_parts(size_t /*count*/, const std::function<void(size_t, PixelSink&)>& /*decode_part*/) override {}
  void note(Note /*note*/) override {}
};

/// Calls `use` with `helper`, or with an idle or a new one if that is null. If the helper stops, it calls `use` again
/// with a new one. Afterwards `helper` is null unless it can be used again.
template <class Use>
void with_second_try(std::unique_ptr<HelperProcess>& helper, const HelperProgram& program, PixelSink& sink, Use use) {
  // An exception leaves the helper in the middle of a request, so it is then killed instead of given back.
  auto busy = helper ? std::move(helper) : take_idle_helper(program);
  for (bool is_second_try = false;; is_second_try = true) {
    try {
      if (!busy) busy = std::make_unique<HelperProcess>(program);
      if (!busy->has_started()) busy->await_hello(sink);
      const std::exception_ptr complaint = use(*busy, is_second_try);
      if (!complaint) break;
      give_back_helper(std::move(busy));
      std::rethrow_exception(complaint);
    } catch (const HelperStopped& stopped) {
      if (is_second_try && busy->has_started()) throw BadImage(ProblemKind::unreadable, stopped.what());
      if (is_second_try)
        throw Error(Failure::data, std::string(stopped.what()) + " as it started, perhaps for lack of memory");
      busy.reset();
    }
  }
  helper = std::move(busy);
}

}  // namespace

std::string helper_id(const HelperProgram& program, std::initializer_list<std::filesystem::path> libraries) {
  const auto time_of = [](const std::filesystem::path& file) {
    std::error_code missing;
    return std::to_string(std::filesystem::last_write_time(file, missing).time_since_epoch().count());
  };
  std::string id = time_of(find_helper(program));
  for (const auto& library : libraries) id += time_of(library);
  return id;
}

void decode_in_helper(const HelperProgram& program, const std::string& request, const ByteSource& source,
                      PixelSink& sink) {
  std::unique_ptr<HelperProcess> helper;
  uint64_t delivered = 0;
  with_second_try(helper, program, sink, [&](HelperProcess& busy, bool /*is_second_try*/) {
    return HelperExchange(busy, source, sink, nullptr, delivered).run(request);
  });
  give_back_helper(std::move(helper));
}

std::string ask_helper(const HelperProgram& program, const std::string& request, const ByteSource& source) {
  return std::string(as_text(HelperSession(program, source).ask(request)));
}

HelperSession::HelperSession(const HelperProgram& program, const ByteSource& source)
    : program_(program), source_(source) {}

HelperSession::~HelperSession() {
  if (helper_) give_back_helper(std::move(helper_));
}

Bytes HelperSession::ask(const std::string& request) {
  NoPixels sink;
  Bytes answer;
  asked_.push_back(request);
  with_second_try(helper_, program_, sink, [&](HelperProcess& busy, bool is_second_try) {
    std::exception_ptr unread;
    for (size_t i = is_second_try ? 0 : asked_.size() - 1; i < asked_.size() && !unread; ++i) {
      uint64_t delivered = 0;
      unread = HelperExchange(busy, source_, sink, &answer, delivered).run(asked_[i]);
    }
    return unread;
  });
  return answer;
}

}  // namespace pixstat::inline formats
