# Without libFuzzer, the harnesses are still built into the tests, which replay what they once found.
add_library(pixstat_harnesses STATIC harnesses.cpp)
target_link_libraries(pixstat_harnesses PUBLIC pixstat_core PRIVATE PkgConfig::base_libraries PkgConfig::format_libraries)

add_library(pixstat_fuzz_entry OBJECT entry.cpp)
if(PIXSTAT_FUZZ)
  add_executable(fuzzer $<TARGET_OBJECTS:pixstat_fuzz_entry>)
  target_link_libraries(fuzzer PRIVATE pixstat_harnesses)
  target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)
endif()
