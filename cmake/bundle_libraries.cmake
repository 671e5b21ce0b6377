# Runs at installation. It copies the libraries that `helper` loads from the conda prefix `conda` into `folder`, with a
# list of their packages and licences.
file(GET_RUNTIME_DEPENDENCIES EXECUTABLES ${helper} RESOLVED_DEPENDENCIES_VAR libraries
     CONFLICTING_DEPENDENCIES_PREFIX conflicting POST_INCLUDE_REGEXES "^${conda}/" POST_EXCLUDE_REGEXES ".")
file(INSTALL ${libraries} DESTINATION ${CMAKE_INSTALL_PREFIX}/${folder} FOLLOW_SYMLINK_CHAIN MESSAGE_NEVER)

set(licences "The libraries in this folder are conda-forge's builds of these packages:\n\n")
file(GLOB packages ${conda}/conda-meta/*.json)
foreach(package IN LISTS packages)
  file(READ ${package} record)
  foreach(library IN LISTS libraries)
    cmake_path(GET library FILENAME name)
    string(FIND "${record}" "\"lib/${name}\"" place)
    if(place GREATER -1)
      cmake_path(GET package STEM LAST_ONLY build)
      string(JSON licence GET "${record}" license)
      string(APPEND licences "${build}: ${licence}\n")
      break()
    endif()
  endforeach()
endforeach()
file(WRITE $ENV{DESTDIR}${CMAKE_INSTALL_PREFIX}/${folder}/LICENCES "${licences}")
