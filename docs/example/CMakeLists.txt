cmake_minimum_required(VERSION 3.25)
project(example CXX)

find_package(pixstat 0.2 REQUIRED)
add_executable(example example.cpp)
target_link_libraries(example PRIVATE pixstat::pixstat)
