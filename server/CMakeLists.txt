file(GLOB sources CONFIGURE_DEPENDS */*.cpp)

add_library(pixstat_server STATIC ${sources})
target_link_libraries(pixstat_server PUBLIC pixstat_core PRIVATE Boost::headers Boost::url SQLiteCpp TBB::tbb)
unite_by_folder(pixstat_server)
optimise_lightly(pixstat_server api jobs saved store)

file(GLOB page_files CONFIGURE_DEPENDS web/page/*.html web/page/*.js web/page/*.css web/page/*.svg)
embed_files(pixstat_server web web_file ${page_files} ${CHART_JS})
embed_files(pixstat_server api api_file ${CMAKE_CURRENT_SOURCE_DIR}/api/openapi.json
            ${PROJECT_SOURCE_DIR}/docs/document.schema.json)
