# embed_files(TARGET ROOM FUNCTION FILE...) adds `std::string_view pixstat::ROOM::FUNCTION(std::string_view name)` to a
# target. It gives the bytes of the file of that name, without its folder, or nothing.
if(NOT CMAKE_SCRIPT_MODE_FILE)
  function(embed_files target room function)
    set(output ${CMAKE_CURRENT_BINARY_DIR}/${function}.cpp)
    add_custom_command(
      OUTPUT ${output}
      COMMAND ${CMAKE_COMMAND} -Droom=${room} -Dfunction=${function} "-Dfiles=${ARGN}" -Doutput=${output} -P ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
      DEPENDS ${ARGN} ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
      VERBATIM)
    target_sources(${target} PRIVATE ${output})
    set_source_files_properties(${output} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
  endfunction()
  return()
endif()

set(code "#include <string_view>\nnamespace pixstat::inline ${room} {\nstd::string_view ${function}(std::string_view name) {\n")
foreach(file IN LISTS files)
  cmake_path(GET file FILENAME name)
  file(SIZE ${file} size)
  file(READ ${file} bytes HEX)
  string(REGEX REPLACE "(..)" "\\\\x\\1" bytes "${bytes}")
  string(APPEND code "  if (name == \"${name}\") return {\"${bytes}\", ${size}};\n")
endforeach()
file(WRITE ${output} "${code}  return {};\n}\n}\n")
