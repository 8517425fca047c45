file(GLOB reference_sources CONFIGURE_DEPENDS reference/*.cpp)
add_library(eoc_reference STATIC ${reference_sources})
target_include_directories(eoc_reference PUBLIC .)
target_link_libraries(eoc_reference PUBLIC eoc::eoc eoc_options)

file(GLOB test_sources CONFIGURE_DEPENDS test_*.cpp)
add_executable(eoc_tests harness.cpp ${test_sources})
target_link_libraries(eoc_tests PRIVATE eoc_reference)
# Optimising the tests themselves takes longer than running them.
target_compile_options(eoc_tests PRIVATE -O1)

foreach(source ${test_sources})
  cmake_path(GET source STEM name)
  add_test(NAME ${name} COMMAND eoc_tests ${name}.cpp)
endforeach()
