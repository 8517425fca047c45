# Another project that links the library: from its sources if EOC_SOURCE_DIR is set, else installed.
cmake_minimum_required(VERSION 3.21)
project(consumer LANGUAGES CXX)

if(EOC_SOURCE_DIR)
  add_subdirectory(${EOC_SOURCE_DIR} eoc)
else()
  find_package(eoc 0.1 REQUIRED)
endif()

add_executable(consumer main.cpp)
target_link_libraries(consumer PRIVATE eoc::eoc)
