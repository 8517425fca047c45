cmake_minimum_required(VERSION 3.21)
project(pyeoc LANGUAGES CXX)

add_subdirectory(cpp)

set(PYBIND11_FINDPYTHON ON)
find_package(pybind11 CONFIG REQUIRED)
file(GLOB binding_sources CONFIGURE_DEPENDS bindings/*.cpp)
pybind11_add_module(_core NO_EXTRAS ${binding_sources})
target_link_libraries(_core PRIVATE eoc::eoc eoc_options)
# The bindings only forward calls, and optimising them fully would dominate the build.
target_compile_options(_core PRIVATE -O1)
install(TARGETS _core LIBRARY DESTINATION pyeoc COMPONENT python)
