find_package(Catch2 2.13 REQUIRED)
find_package(PNG REQUIRED)
# Debian's modules belong to Debian's interpreter, which a pyenv or conda on PATH would hide.
# It is not looked for, since it may be installed only after the first build.
set(PIXSTAT_PYTHON /usr/bin/python3 CACHE FILEPATH "The Python that runs the pytest suites")

add_library(pixstat_image_writers STATIC support/image_writers.cpp)
target_link_libraries(pixstat_image_writers PUBLIC pixstat_core PRIVATE PNG::PNG PkgConfig::format_libraries)

add_executable(make-example example/make_example.cpp)
target_link_libraries(make-example PRIVATE pixstat_image_writers)

add_executable(decode-only EXCLUDE_FROM_ALL bench/decode_only.cpp)
target_link_libraries(decode-only PRIVATE pixstat_core)
add_executable(serial-share EXCLUDE_FROM_ALL bench/serial_share.cpp)
target_link_libraries(serial-share PRIVATE pixstat_core)
add_library(slow-open MODULE bench/slow_open.cpp)
target_link_libraries(slow-open PRIVATE ${CMAKE_DL_LIBS})
set_target_properties(slow-open PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

add_executable(matrix-driver EXCLUDE_FROM_ALL matrix/driver.cpp)
target_link_libraries(matrix-driver PRIVATE pixstat_core)

add_executable(test-helper formats/test_helper.cpp)
target_link_libraries(test-helper PRIVATE pixstat_helper)

add_subdirectory(fuzz)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *_test.cpp)
add_executable(pixstat-tests support/main.cpp support/process.cpp support/scratch.cpp ${sources})
target_link_libraries(pixstat-tests PRIVATE pixstat_client pixstat_harnesses pixstat_image_writers Catch2::Catch2
                                            PkgConfig::base_libraries PkgConfig::format_libraries)
target_compile_definitions(pixstat-tests PRIVATE PIXSTAT_BINARY="$<TARGET_FILE:pixstat>"
                                                 PIXSTAT_TESTS_DIR="${CMAKE_CURRENT_SOURCE_DIR}")
# Optimising Catch2's macros takes far longer than running them.
target_compile_options(pixstat-tests PRIVATE -O0)
add_dependencies(pixstat-tests pixstat test-helper)
unite_by_folder(pixstat-tests)

function(add_pytest name)
  add_test(NAME ${name} COMMAND ${PIXSTAT_PYTHON} -B -m pytest -q -p no:cacheprovider ${ARGN}
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "PIXSTAT_BINARY=$<TARGET_FILE:pixstat>")
endfunction()

# The longest suite starts first, in two halves, so that no core waits for it at the end.
add_pytest(end-to-end-a-l end_to_end "--ignore-glob=*/test_[!a-l]*.py")
add_pytest(end-to-end-m-z end_to_end "--ignore-glob=*/test_[a-l]*.py")
foreach(suite service releases python)
  add_pytest(${suite} ${suite})
endforeach()

foreach(room base conventions image stats formats fs dataset document scan client server fuzz)
  add_test(NAME ${room} COMMAND pixstat-tests "[${room}]" --warn NoTests)
endforeach()

if(NOT CMAKE_CXX_FLAGS MATCHES -fsanitize)  # A plain program cannot link a sanitized library.
  add_test(NAME install COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/install.sh ${PROJECT_BINARY_DIR})
endif()

add_test(NAME real-data COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/real_data.sh $<TARGET_FILE:pixstat> ${PIXSTAT_PYTHON})
set_tests_properties(real-data PROPERTIES SKIP_RETURN_CODE 77)
