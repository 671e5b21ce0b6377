// Preloaded into a program, it makes each open take 2 ms longer, as on a network disk.
#include <dlfcn.h>

#include <chrono>
#include <thread>

extern "C" int open(const char* path, int flags, unsigned mode) {
  static auto* const real_open = reinterpret_cast<decltype(&open)>(::dlsym(RTLD_NEXT, "open"));
  std::this_thread::sleep_for(std::chrono::milliseconds(2));
  return real_open(path, flags, mode);
}
