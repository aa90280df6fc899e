find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)
include(GoogleTest)

add_custom_target(tests)

# One program for each tests/<module>/. Tests are built without optimisation, which halves their compile time.
foreach(module core physics quality io dataset kernels train verify study report cli)
  file(GLOB sources CONFIGURE_DEPENDS ${module}/*.cpp)
  add_executable(${module}_tests EXCLUDE_FROM_ALL ${sources})
  target_include_directories(${module}_tests PRIVATE . ../src)
  target_compile_options(${module}_tests PRIVATE -O0)
  target_compile_definitions(${module}_tests PRIVATE HELIOCAST_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  target_link_libraries(${module}_tests PRIVATE GTest::gmock_main rapidcheck heliocast_physics)
  if(module STREQUAL "cli")
    add_dependencies(cli_tests programs)
    target_link_libraries(cli_tests PRIVATE heliocast_io)
    target_compile_definitions(cli_tests PRIVATE HELIOCAST_PROGRAM="$<TARGET_FILE:heliocast>")
  else()
    target_link_libraries(${module}_tests PRIVATE heliocast_${module})
  endif()
  gtest_discover_tests(${module}_tests DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60
                       PROPERTIES ENVIRONMENT RC_PARAMS=seed=1)
  add_dependencies(tests ${module}_tests)
endforeach()

find_package(LibArchive REQUIRED)
target_link_libraries(io_tests PRIVATE LibArchive::LibArchive)
target_link_libraries(quality_tests PRIVATE heliocast_io)
target_link_libraries(train_tests PRIVATE torch)

find_package(benchmark REQUIRED)
add_executable(kernel_benchmarks EXCLUDE_FROM_ALL benchmarks/kernels.cpp)
target_link_libraries(kernel_benchmarks PRIVATE heliocast_kernels benchmark::benchmark_main)
add_dependencies(tests kernel_benchmarks)

# scripts/fuzz.sh builds these with Clang. This target only gives clang-tidy their include paths.
add_library(fuzzers OBJECT EXCLUDE_FROM_ALL fuzz/model_fuzzer.cpp fuzz/table_fuzzer.cpp)
target_include_directories(fuzzers PRIVATE .)
target_link_libraries(fuzzers PRIVATE heliocast_model)
