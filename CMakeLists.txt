cmake_minimum_required(VERSION 3.25)
project(heliocast VERSION 0.2.0 LANGUAGES CXX)

option(HELIOCAST_TRAINING "Build heliocast-train too, which needs LibTorch, LightGBM and curl" ON)
option(HELIOCAST_STATIC_LIBARCHIVE "Link libarchive statically, which leaves out its XML and ICU libraries" OFF)
option(HELIOCAST_TESTS "Configure the tests and benchmarks" OFF)
option(HELIOCAST_WERROR "Treat compiler warnings in src/ as errors" OFF)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")

include(GNUInstallDirs)
include(cmake/Dependencies.cmake)
include(cmake/Modules.cmake)

# The layers, lowest first. A module can include the headers of only those that it links.
heliocast_module(core PUBLIC fmt::fmt spdlog::spdlog nlohmann_json::nlohmann_json PRIVATE xxhash Threads::Threads)
heliocast_module(physics PUBLIC heliocast_core)
heliocast_module(quality PUBLIC heliocast_physics)
heliocast_module(io PUBLIC heliocast_quality PRIVATE fccp libarchive uchardet Iconv::Iconv)
heliocast_module(dataset PUBLIC heliocast_physics)
heliocast_module(kernels PUBLIC heliocast_core PRIVATE hwy::hwy OpenMP::OpenMP_CXX)
heliocast_module(model PUBLIC heliocast_dataset heliocast_io heliocast_kernels)
heliocast_module(verify PUBLIC heliocast_physics PRIVATE boost_math)
heliocast_module(report PUBLIC heliocast_verify)
heliocast_module(commands PUBLIC heliocast_model heliocast_report)

file(GLOB cli_sources CONFIGURE_DEPENDS src/cli/*.cpp)
add_library(heliocast_cli OBJECT ${cli_sources})
heliocast_warnings(heliocast_cli)
heliocast_expose(heliocast_cli PUBLIC src cli)
target_link_libraries(heliocast_cli PUBLIC heliocast_commands CLI11::CLI11)
add_custom_target(programs)
heliocast_program(heliocast forecasting)

if(HELIOCAST_TRAINING)
  heliocast_module(train PUBLIC heliocast_model PRIVATE torch lightgbm Eigen3::Eigen)
  heliocast_module(study PUBLIC heliocast_train heliocast_report PRIVATE boost_math Eigen3::Eigen)
  heliocast_module(fetch PUBLIC heliocast_io PRIVATE CURL::libcurl)
  heliocast_module(training_commands PUBLIC heliocast_commands heliocast_study heliocast_fetch)
  heliocast_program(heliocast-train training heliocast_training_commands)
endif()

# The loops over whole arrays in these files are left to the compiler to vectorise.
set_source_files_properties(src/model/networks/tensor.cpp src/dataset/window_set.cpp src/dataset/definitions.cpp
  src/dataset/record.cpp PROPERTIES COMPILE_OPTIONS -O3)
set_source_files_properties(src/model/global.cpp PROPERTIES
  COMPILE_OPTIONS "-Wa,-I${PROJECT_SOURCE_DIR}" OBJECT_DEPENDS ${PROJECT_SOURCE_DIR}/data/global.model)
set_source_files_properties(src/core/version.cpp PROPERTIES
  COMPILE_DEFINITIONS HELIOCAST_VERSION="${PROJECT_VERSION}")

install(DIRECTORY configs data DESTINATION ${CMAKE_INSTALL_DATADIR}/heliocast COMPONENT forecasting
  PATTERN global.model EXCLUDE)

if(HELIOCAST_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
