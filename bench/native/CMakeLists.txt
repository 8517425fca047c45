add_executable(eoc_bench main.cpp options.cpp stages.cpp)
target_link_libraries(eoc_bench PRIVATE eoc_reference)
set_target_properties(eoc_bench PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

add_test(NAME eoc_bench COMMAND eoc_bench --members 12 --training 300 --queries 300 --samples 300
                                --generations 5 --repeats 1)
