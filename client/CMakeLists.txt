file(GLOB sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")

add_library(pixstat_client STATIC ${sources})
target_link_libraries(pixstat_client PUBLIC pixstat_server)
unite_by_folder(pixstat_client)
optimise_lightly(pixstat_client client)

add_executable(pixstat main.cpp)
target_link_libraries(pixstat PRIVATE pixstat_client)
