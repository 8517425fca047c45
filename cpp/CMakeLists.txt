cmake_minimum_required(VERSION 3.21)
project(eoc VERSION 0.1.0 LANGUAGES CXX)

option(EOC_WERROR "Treat compiler warnings as errors" OFF)
option(EOC_SANITIZE "Build with AddressSanitizer and UBSan" OFF)
option(EOC_DEVELOP "Build the C++ tests and eoc_bench" ${PROJECT_IS_TOP_LEVEL})
# A compiler cache works best on separate files, and cannot cache what uses a precompiled header.
include(CMakeDependentOption)
cmake_dependent_option(EOC_SHARE_HEADERS "Parse common headers once, to shorten a full build" ON
                       "NOT CMAKE_CXX_COMPILER_LAUNCHER" OFF)
if(MSVC OR NOT CMAKE_CXX_COMPILER_ID MATCHES "GNU|Clang|IntelLLVM")
  message(FATAL_ERROR "The core needs GCC or Clang. On Windows, install LLVM and set the "
                      "environment variables CXX=clang++ and CMAKE_GENERATOR=Ninja.")
endif()
if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)

find_package(Eigen3 REQUIRED NO_MODULE PATH_SUFFIXES cmeel.prefix cmeel.prefix/share/eigen3/cmake)
find_package(OpenMP COMPONENTS CXX)
find_package(Threads REQUIRED)

add_library(eoc_options INTERFACE)
target_compile_features(eoc_options INTERFACE cxx_std_20)
# A fused multiply-add rounds differently, which would break true ties between distances.
target_compile_options(eoc_options INTERFACE -ffp-contract=off -fno-math-errno -Wall -Wextra
                       $<$<BOOL:${EOC_WERROR}>:-Werror>)
if(CMAKE_CXX_COMPILER_ID MATCHES "Clang")
  # Clang reports a deprecated call inside GCC 12's own std::stable_sort, and the bitwise operators
  # that keep hot loops free of branches.
  target_compile_options(eoc_options INTERFACE -Wno-deprecated-declarations
                         -Wno-bitwise-instead-of-logical -Wno-bitwise-conditional-parentheses)
endif()
if(WIN32)
  target_compile_definitions(eoc_options INTERFACE NOMINMAX WIN32_LEAN_AND_MEAN
                             _CRT_SECURE_NO_WARNINGS)
endif()
if(EOC_SANITIZE)
  target_compile_options(eoc_options INTERFACE -fsanitize=address,undefined
                         -fno-sanitize-recover=undefined -fno-omit-frame-pointer -g1)
  target_link_options(eoc_options INTERFACE -fsanitize=address,undefined)
endif()

file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.cpp)
file(GLOB kernel_sources CONFIGURE_DEPENDS src/kernels/*.cpp)
list(REMOVE_ITEM sources ${kernel_sources})

add_library(eoc STATIC ${sources})
add_library(eoc::eoc ALIAS eoc)
target_include_directories(eoc PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
                           PRIVATE src)
target_compile_features(eoc PUBLIC cxx_std_20)
target_compile_definitions(eoc PRIVATE EIGEN_DONT_PARALLELIZE)
target_link_libraries(eoc PRIVATE $<BUILD_INTERFACE:eoc_options> $<BUILD_INTERFACE:Eigen3::Eigen>
                      Threads::Threads)
if(OpenMP_CXX_FOUND)
  target_link_libraries(eoc PRIVATE OpenMP::OpenMP_CXX)
endif()
if(EOC_SHARE_HEADERS)
  target_precompile_headers(eoc PRIVATE <algorithm> <array> <atomic> <bit> <cmath> <functional>
                            <memory> <mutex> <numeric> <optional> <span> <sstream> <variant> <vector>)
endif()

# Compiles every file of src/kernels once more, for one instruction set.
function(eoc_add_isa isa)
  string(TOUPPER ${isa} macro)
  add_library(eoc_${isa} OBJECT ${kernel_sources})
  target_include_directories(eoc_${isa} PRIVATE include src)
  target_link_libraries(eoc_${isa} PRIVATE eoc_options)
  target_compile_definitions(eoc_${isa} PRIVATE EOC_TARGET_${macro})
  target_compile_options(eoc_${isa} PRIVATE ${ARGN})
  if(EOC_SHARE_HEADERS)
    target_precompile_headers(eoc_${isa} PRIVATE <cstdint> <string> <variant> <vector>
                              ${intrinsics})
  endif()
  target_sources(eoc PRIVATE $<TARGET_OBJECTS:eoc_${isa}>)
endfunction()

if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  set(intrinsics <immintrin.h>)
  set(avx2_flags -mavx2 -mfma -mbmi -mbmi2 -mpopcnt)
  eoc_add_isa(avx2 ${avx2_flags})
  eoc_add_isa(avx512 ${avx2_flags} -mavx512f -mavx512bw -mavx512dq -mavx512vl -mavx512vnni
              -mavx512vpopcntdq -mprefer-vector-width=512)
elseif(CMAKE_SYSTEM_PROCESSOR MATCHES "aarch64|arm64|ARM64")
  set(intrinsics <arm_neon.h>)
  eoc_add_isa(neon -march=armv8.2-a+dotprod)
endif()
eoc_add_isa(baseline)

include(GNUInstallDirs)
include(CMakePackageConfigHelpers)
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/eoc)
configure_file(cmake/eoc-config.cmake.in eoc-config.cmake @ONLY)
write_basic_package_version_file(eoc-config-version.cmake COMPATIBILITY SameMinorVersion)
install(TARGETS eoc EXPORT eoc-targets INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY include/eoc TYPE INCLUDE)
install(EXPORT eoc-targets NAMESPACE eoc:: DESTINATION ${package_dir})
install(FILES ${PROJECT_BINARY_DIR}/eoc-config.cmake ${PROJECT_BINARY_DIR}/eoc-config-version.cmake
        DESTINATION ${package_dir})

if(EOC_DEVELOP)
  enable_testing()
  add_subdirectory(../tests/native tests)
  add_subdirectory(../bench/native bench)
endif()
