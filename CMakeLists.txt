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
if(EOC_SHARE_HEADERS)
  # Each translation unit compiles pybind11's own functions again, which outweighs the bindings.
  # Files are joined eight at a time, and private names must differ within each eight.
  set_target_properties(_core PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 8)
endif()
if(APPLE)
  # Copies of libomp in one process can crash each other, so a wheel brings none. It finds the one
  # of scikit-learn's wheel, a conda environment's, or those that LightGBM looks for.
  set(libomp_folders @loader_path/../sklearn/.dylibs @loader_path/../../..
                     /opt/homebrew/opt/libomp/lib /usr/local/opt/libomp/lib /opt/local/lib/libomp)
  set_target_properties(_core PROPERTIES INSTALL_RPATH "${libomp_folders}")
endif()
install(TARGETS _core LIBRARY DESTINATION pyeoc COMPONENT python)
