find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
                OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind 2.7 CONFIG REQUIRED)

nanobind_add_module(_core NB_SUPPRESS_WARNINGS module.cpp)
target_compile_options(nanobind-static PRIVATE -w)
target_link_libraries(_core PRIVATE pixstat_core)
target_link_options(_core PRIVATE LINKER:--exclude-libs,ALL)

# Into a folder of packages. The wheel has the program inside the package, and conda has it in bin.
install(TARGETS _core LIBRARY DESTINATION pixstat COMPONENT python)
install(TARGETS pixstat DESTINATION pixstat/bin COMPONENT python_program)
