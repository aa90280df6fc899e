cmake_minimum_required(VERSION 3.25)
project(heliocast VERSION 0.2.0 LANGUAGES CXX)

option(HELIOCAST_TESTS "Configure the tests and benchmarks" OFF)
option(HELIOCAST_WERROR "Treat compiler warnings in src/ as errors" OFF)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")

include(cmake/Dependencies.cmake)
include(cmake/Modules.cmake)

heliocast_module(core PUBLIC fmt::fmt spdlog::spdlog nlohmann_json::nlohmann_json
                      PRIVATE Iconv::Iconv xxhash Threads::Threads)
heliocast_module(physics PUBLIC heliocast_core)
heliocast_module(data PUBLIC heliocast_physics PRIVATE fccp CURL::libcurl)
heliocast_module(features PUBLIC heliocast_physics)
heliocast_module(forecast PUBLIC heliocast_features PRIVATE lightgbm Eigen3::Eigen)
heliocast_module(kernels PUBLIC heliocast_core PRIVATE hwy::hwy OpenMP::OpenMP_CXX)
heliocast_module(nn PUBLIC heliocast_forecast PRIVATE heliocast_kernels torch)
heliocast_module(model PUBLIC heliocast_nn heliocast_data)
heliocast_module(verify PUBLIC heliocast_core PRIVATE boost_math)
heliocast_module(search PUBLIC heliocast_core PRIVATE boost_math Eigen3::Eigen)
heliocast_module(report PUBLIC heliocast_verify)
heliocast_module(workflow PUBLIC heliocast_model heliocast_report heliocast_search)

file(GLOB cli_sources CONFIGURE_DEPENDS src/cli/*.cpp)
add_executable(heliocast ${cli_sources})
heliocast_warnings(heliocast)
target_link_libraries(heliocast PRIVATE heliocast_workflow heliocast_kernels CLI11::CLI11)
set_target_properties(heliocast PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
set_source_files_properties(src/core/version.cpp PROPERTIES
  COMPILE_DEFINITIONS HELIOCAST_VERSION="${PROJECT_VERSION}")

include(GNUInstallDirs)
install(TARGETS heliocast)
install(DIRECTORY configs data DESTINATION ${CMAKE_INSTALL_DATADIR}/heliocast)

if(HELIOCAST_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
