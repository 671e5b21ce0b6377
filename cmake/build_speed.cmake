# Most of a compiler's and of clang-tidy's time goes into the same headers, again and again. So each folder is
# compiled as one unit, and its files may not have private names in common.
option(PIXSTAT_UNITY "Compile each folder as one unit" ON)
option(PIXSTAT_WIDE_UNITS "Join related folders too, which speeds up a full build and slows down a rebuild" OFF)

# Each is named after its first folder.
set(wide_units "formats archives arrays chunked helper lmdb tables" "images video volumes"
               "fs aws conventions base cache dataset layout lists scan" "image accumulate stats" "document checks manifest"
               "export loaders onnx release torch" "api jobs saved store watches web")

# UBSan's checks of each pointer take a third of a unit's build, and slow down each start. ASan finds null pointers and
# overruns too, so they stay only where bytes are read as samples, and in the fuzzer.
set(units_without_pointer_checks fs document export api http client tests)

function(unite_by_folder target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${PIXSTAT_UNITY} UNITY_BUILD_MODE GROUP)
  get_target_property(sources ${target} SOURCES)
  foreach(source IN LISTS sources)
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(GET folder FILENAME folder)
    if(PIXSTAT_WIDE_UNITS AND target STREQUAL pixstat-tests)
      set(folder tests)
    elseif(PIXSTAT_WIDE_UNITS AND wide_units MATCHES "(^|;)([a-z]+)( [a-z]+)* ${folder}( |;|$)")
      set(folder ${CMAKE_MATCH_2})
    endif()
    # Clang's analyzer looks into included files only where their includer's name has this word.
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP UnifiedSource_${folder})
    if(CMAKE_CXX_FLAGS MATCHES "-fsanitize=.*undefined" AND NOT PIXSTAT_FUZZ AND folder IN_LIST units_without_pointer_checks)
      set_source_files_properties(${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/${target}.dir/Unity/unity_UnifiedSource_${folder}_cxx.cxx
                                  PROPERTIES COMPILE_FLAGS -fno-sanitize=null,alignment,vptr,object-size)
    endif()
  endforeach()
endfunction()

# Folders whose code runs once for a command, or waits for the network, are not worth the optimiser's time.
function(optimise_lightly target)
  foreach(folder IN LISTS ARGN)
    set_source_files_properties(${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/${target}.dir/Unity/unity_UnifiedSource_${folder}_cxx.cxx
                                PROPERTIES COMPILE_OPTIONS $<IF:$<CONFIG:Release>,-O1,-O0>)
  endforeach()
endfunction()

# With ccache, another checkout compiles only what differs.
find_program(CCACHE ccache)
if(CCACHE AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
  set(CMAKE_CXX_COMPILER_LAUNCHER env CCACHE_BASEDIR=${PROJECT_SOURCE_DIR} CCACHE_NOHASHDIR=1 ${CCACHE})
endif()
