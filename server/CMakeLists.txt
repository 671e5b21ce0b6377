file(GLOB sources CONFIGURE_DEPENDS */*.cpp)

add_library(pixstat_server STATIC ${sources})
target_link_libraries(pixstat_server PUBLIC pixstat_core PRIVATE Boost::headers Boost::url)
