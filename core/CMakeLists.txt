file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX /fast_jpeg/)

# It is compiled once, for core and for the helper that restores JPEGs from JPEG XL.
file(GLOB fast_jpeg_sources CONFIGURE_DEPENDS formats/images/fast_jpeg/*.cpp)
add_library(pixstat_fast_jpeg OBJECT ${fast_jpeg_sources})
target_include_directories(pixstat_fast_jpeg SYSTEM PRIVATE ${base_libraries_INCLUDE_DIRS} ${format_libraries_INCLUDE_DIRS})
unite_by_folder(pixstat_fast_jpeg)

add_library(pixstat_core STATIC ${sources} $<TARGET_OBJECTS:pixstat_fast_jpeg>)
target_include_directories(pixstat_core SYSTEM PRIVATE ${curl_INCLUDE_DIRS})
target_compile_features(pixstat_core PUBLIC cxx_std_20)
target_link_libraries(pixstat_core
  PUBLIC fmt::fmt nlohmann_json::nlohmann_json Threads::Threads
  PRIVATE $<BUILD_INTERFACE:Boost::headers> TBB::tbb GIF::GIF Iconv::Iconv PkgConfig::base_libraries PkgConfig::format_libraries
          SQLiteCpp ${UTF8PROC_LIBRARY} ${YAML_CPP_LIBRARY} ${BLOSC_LIBRARY} ${SNAPPY_LIBRARY}
          PkgConfig::codec_libraries ${CMAKE_DL_LIBS})

unite_by_folder(pixstat_core)
embed_files(pixstat_core exporting python_file ${PROJECT_SOURCE_DIR}/client/python/pixstat/_layer.py)
if(NOT PIXSTAT_WIDE_UNITS)  # It runs for each unit, so it is fully optimised.
  set_source_files_properties(document/tally.cpp PROPERTIES UNITY_GROUP UnifiedSource_accumulate)
endif()
optimise_lightly(pixstat_core aws checks document export lists loaders onnx options project release torch)
# Highway includes each of these once for every instruction set. At -O0, g++ 12 builds code from it that gives wrong sums.
set(simd_sources stats/float_sums.cpp stats/kernels.cpp image/interleave.cpp image/resample_bytes.cpp
                 formats/images/png_filter.cpp formats/images/fast_jpeg/bands.cpp
                 formats/images/fast_jpeg/kernels.cpp formats/images/fast_jpeg/lanes.cpp)
set_source_files_properties(${simd_sources} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON COMPILE_DEFINITIONS HWY_DISABLED_TARGETS=HWY_SSSE3
                                       COMPILE_OPTIONS $<$<NOT:$<CONFIG:Release>>:-O1>)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "aarch64|arm64")
  # NEON alone. Highway marks its functions with +crypto, and g++ inlines those only into code that has it. None is used.
  set_source_files_properties(${simd_sources} PROPERTIES COMPILE_FLAGS "-march=armv8-a+crypto -DHWY_COMPILE_ONLY_STATIC")
endif()

if(NOT PIXSTAT_HELPERS)
  target_compile_definitions(pixstat_core PRIVATE PIXSTAT_OPENCV_LIBRARIES= PIXSTAT_GDCM_LIBRARY= PIXSTAT_AVIF_LIBRARY=
                             PIXSTAT_HEIC_LIBRARIES= PIXSTAT_JXL_LIBRARY= PIXSTAT_AVCODEC_LIBRARY=)
endif()
