#pragma once

extern "C" {
#include <libavcodec/avcodec.h>
#include <libavformat/avformat.h>
}

#include <atomic>
#include <string_view>

#include "core/base/error.hpp"
#include "core/base/handle.hpp"

namespace pixstat::video {

template <auto Free, class T>
void free_by_address(T* object) {
  Free(&object);
}

/// FFmpeg's functions take the address of the pointer that they free.
template <class T, auto Free>
using Owned = Handle<T, free_by_address<Free, T>>;

/// Returns a status that is not an error. Otherwise it throws BadImage, whose message begins with `what`.
int checked(int status, std::string_view what);

/// The damage that FFmpeg works around, and reports only in its log. Whoever reads a flag clears it.
struct LoggedDamage {
  std::atomic<bool> in_container = false;
  std::atomic<bool> in_frame = false;
};
LoggedDamage& logged_damage();
void listen_to_ffmpeg();

}  // namespace pixstat::video
