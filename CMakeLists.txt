cmake_minimum_required(VERSION 3.25)

file(STRINGS core/include/pixstat/version.hpp version_line REGEX "version = ")
string(REGEX MATCH "[0-9]+\\.[0-9]+\\.[0-9]+" version "${version_line}")
project(pixstat VERSION ${version} LANGUAGES CXX)

option(PIXSTAT_TESTS "Build the tests and the benchmark's helper" ${PROJECT_IS_TOP_LEVEL})
option(PIXSTAT_HELPERS "Build the helper programs, for DICOM, HDF5, video and other formats" ON)
option(PIXSTAT_PYTHON_MODULE "Build pixstat._core; needs nanobind" OFF)
option(PIXSTAT_FUZZ "Build the libFuzzer harnesses; needs Clang" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
if(PIXSTAT_PYTHON_MODULE)
  set(CMAKE_POSITION_INDEPENDENT_CODE ON)
endif()
# Every program lies beside the helper programs.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

include(cmake/build_speed.cmake)
include(cmake/dependencies.cmake)
include(cmake/embed.cmake)

include_directories(${PROJECT_SOURCE_DIR} core/include)
# A fused multiply-add would make a document's last bits depend on the CPU.
add_compile_options(-ffp-contract=off -Wall -Wextra -Wshadow -Wno-missing-field-initializers
                    $<$<CXX_COMPILER_ID:GNU>:-Wno-restrict>)  # g++ 12 sees overlaps in std::string that are none.

# The cache tells builds apart by their IDs.
add_link_options(LINKER:--build-id)
# conda's `import cv2` points LD_LIBRARY_PATH at other builds of our libraries. An RPATH comes before that variable, and
# a RUNPATH does not. CMake leaves the system's folders out of it, so they are added, after all others.
add_link_options(LINKER:--disable-new-dtags)
cmake_path(GET OPENJPEG_LIBRARY PARENT_PATH library_folder)
string(APPEND CMAKE_CXX_STANDARD_LIBRARIES " -Wl,-rpath,${library_folder}:/usr/lib")

add_subdirectory(core)
if(PIXSTAT_HELPERS)
  add_subdirectory(helpers)
endif()
add_subdirectory(server)
add_subdirectory(client)
if(PIXSTAT_PYTHON_MODULE)
  add_subdirectory(client/python)
endif()
include(cmake/install.cmake)
if(PIXSTAT_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
