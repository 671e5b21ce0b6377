cmake_minimum_required(VERSION 3.25)
project(compatibility CXX)

# tests/install.sh builds this against an installed pixstat.
add_subdirectory(../../docs/example example)
find_package(pixstat 0.1 REQUIRED)
add_executable(release_0_1 release_0_1.cpp)
target_link_libraries(release_0_1 PRIVATE pixstat::pixstat)
