# tools/packages.sh names the Debian package and the conda package of each.
option(Boost_USE_STATIC_LIBS "Each shared library slows down the start of a scan" ON)
find_package(Boost 1.81 CONFIG REQUIRED COMPONENTS url)
include(${CMAKE_CURRENT_LIST_DIR}/core_dependencies.cmake)
# Only its headers: the library is opened on first need.
pkg_check_modules(curl REQUIRED libcurl>=7.85)
find_file(CHART_JS chart.min.js HINTS ENV CHART_JS_FOLDER PATHS /usr/share/javascript/chart.js NO_CMAKE_FIND_ROOT_PATH REQUIRED DOC "Chart.js 3, to embed in the page")

if(PIXSTAT_HELPERS)
  include(${CMAKE_CURRENT_LIST_DIR}/helper_dependencies.cmake)
endif()
