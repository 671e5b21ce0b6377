#include "helpers/video/ffmpeg.hpp"

#include <fmt/format.h>

#include <array>

namespace pixstat::video {
namespace {

/// Other errors in the log are often about good files, such as MJPEG from a webcam or H.264 that was trimmed.
void on_log(void* context, int level, const char* format, va_list /*arguments*/) {
  if (context == nullptr || level > AV_LOG_INFO) return;
  if (std::string_view(format).starts_with("concealing ")) logged_damage().in_frame = true;
  if (level > AV_LOG_ERROR) return;
  const AVClass* const type = *static_cast<const AVClass**>(context);
  const std::string_view name = type != nullptr && type->item_name != nullptr ? type->item_name(context) : "";
  if (name == "ffv1") logged_damage().in_frame = true;
  if (name.starts_with("matroska")) logged_damage().in_container = true;
}

}  // namespace

int checked(int status, std::string_view what) {
  if (status >= 0) return status;
  if (status == AVERROR(ENOMEM)) throw std::bad_alloc();
  std::array<char, AV_ERROR_MAX_STRING_SIZE> reason{};
  av_strerror(status, reason.data(), reason.size());
  const bool is_unsupported = status == AVERROR_PATCHWELCOME || status == AVERROR(ENOSYS);
  throw BadImage(is_unsupported ? ProblemKind::unsupported : ProblemKind::corrupt,
                 fmt::format("{}: {}", what, reason.data()));
}

LoggedDamage& logged_damage() {
  static LoggedDamage damage;
  return damage;
}

void listen_to_ffmpeg() {
  av_log_set_callback(on_log);
}

}  // namespace pixstat::video
