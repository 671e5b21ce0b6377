// decode-only FOLDER: the floor for a scan's time. It reads and decodes every file with pixstat's own decoders, on
// plain threads, and throws the pixels away.
#include <algorithm>
#include <atomic>
#include <cstdio>
#include <filesystem>
#include <thread>
#include <vector>

#include "core/base/cores.hpp"
#include "core/formats/registry.hpp"

namespace pixstat {
namespace {

class Discard : public PixelSink {
  void begin(const ImageInfo& /*info*/) override {}
  void reserve(uint64_t /*bytes*/) override {}
  void consume(const PixelBlock& /*block*/) override {}
  bool takes_planes() const override { return true; }
  void in_parts(size_t count, const std::function<void(size_t, PixelSink&)>& decode_part) override {
    for (size_t part = 0; part < count; ++part) decode_part(part, *this);
  }
  void note(Note /*note*/) override {}
};

void decode_all(const char* folder) {
  std::vector<std::string> paths;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(folder)) {
    if (entry.is_regular_file()) paths.push_back(entry.path());
  }
  std::atomic<size_t> next = 0;
  const auto work = [&] {
    Buffer bytes;
    Discard sink;
    for (size_t i = next++; i < paths.size(); i = next++) {
      const File file = File::open(paths[i]);
      bytes.resize(file.status().size);
      file.read_at(0, bytes.writable());
      if (is_decodable(bytes.bytes())) sniff(bytes.bytes())->decode(ImageFile(MemorySource(bytes.bytes())), sink);
    }
  };
  std::vector<std::jthread> threads(usable_cores());
  for (std::jthread& thread : threads) thread = std::jthread(work);
}

}  // namespace
}  // namespace pixstat

int main(int argc, char** argv) try {
  pixstat::decode_all(argc > 1 ? argv[1] : ".");
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
