# Apache Arrow is optional, since Debian 12 lacks it. ARROW_LIBRARIES is empty without it.
set(PIXSTAT_ARROW ${PROJECT_SOURCE_DIR}/build/conda-arrow CACHE PATH "The prefix of Apache Arrow 24 or 25, with Parquet")
option(PIXSTAT_BUNDLE_ARROW "Install Apache Arrow's libraries too" ON)

# As a glob, so that the build notices when ./run adds Arrow later.
file(GLOB ARROW_LIBRARIES CONFIGURE_DEPENDS ${PIXSTAT_ARROW}/lib/libparquet.so)
if(ARROW_LIBRARIES)
  # conda-forge's build needs its own, newer C++ runtime.
  file(GLOB arrow_runtime ${PIXSTAT_ARROW}/lib/libstdc++.so.6)
  list(APPEND ARROW_LIBRARIES ${PIXSTAT_ARROW}/lib/libarrow.so ${arrow_runtime})
else()
  message(STATUS "There is no Apache Arrow in ${PIXSTAT_ARROW}, so Parquet and Arrow files will not be read")
endif()
