find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module OPTIONAL_COMPONENTS Development.SABIModule)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
                OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind 2.7 CONFIG REQUIRED)

nanobind_add_module(_core STABLE_ABI NB_SUPPRESS_WARNINGS module.cpp)
get_target_property(nanobind_library _core LINK_LIBRARIES)
list(FILTER nanobind_library INCLUDE REGEX "^nanobind-")
target_compile_options(${nanobind_library} PRIVATE -w)
target_link_libraries(_core PRIVATE pixstat_core)
target_link_options(_core PRIVATE LINKER:--exclude-libs,ALL)

# Into a folder of packages. The wheel has the programs inside the package, and conda has them in bin and lib.
install(TARGETS _core LIBRARY DESTINATION pixstat COMPONENT python)
get_property(helper_programs GLOBAL PROPERTY PIXSTAT_HELPER_PROGRAMS)
install(FILES _pixstat_command.py DESTINATION . COMPONENT python_program)
install(TARGETS pixstat ${helper_programs} DESTINATION pixstat/bin COMPONENT python_program)
