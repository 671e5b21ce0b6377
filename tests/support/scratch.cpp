#include "tests/support/scratch.hpp"

#include <filesystem>
#include <fstream>
#include <sstream>

#include "core/base/path.hpp"
#include "pixstat/scan.hpp"

namespace pixstat::test {

namespace fs = std::filesystem;

Scratch::Scratch() : folder_(fs::canonical(fs::temp_directory_path()) / "pixstat-test-XXXXXX") {
  if (::mkdtemp(folder_.data()) == nullptr) throw std::system_error(errno, std::generic_category());
}

Scratch::~Scratch() {
  std::error_code ignored;
  fs::remove_all(folder_, ignored);
}

std::string Scratch::path(std::string_view name) const {
  return join_path(folder_, name);
}

void Scratch::write(std::string_view name, std::string_view contents) const {
  fs::create_directories(path(folder_of(name)));
  std::ofstream(path(name), std::ios::binary) << contents;
}

void Scratch::link(std::string_view name, const std::string& target) const {
  fs::create_directories(path(folder_of(name)));
  fs::create_symlink(target, path(name));
}

Document Scratch::scan(const Options& options) const {
  return pixstat::scan({.sources = {{"scratch", folder_}}, .options = options});
}

std::string read_file(const std::string& path) {
  std::ostringstream text;
  text << std::ifstream(path, std::ios::binary).rdbuf();
  return text.str();
}

}  // namespace pixstat::test
