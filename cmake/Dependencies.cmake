find_package(Threads REQUIRED)
find_package(OpenMP REQUIRED)
find_package(CLI11 REQUIRED)
find_package(CURL REQUIRED)
find_package(Eigen3 REQUIRED NO_MODULE)
find_package(fmt REQUIRED)
find_package(hwy REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(spdlog REQUIRED)

# Where a prefix has GNU libiconv, its iconv.h hides the C library's, so its library must be linked too.
find_library(standalone_iconv iconv)
if(standalone_iconv AND NOT DEFINED Iconv_IS_BUILT_IN)
  set(Iconv_IS_BUILT_IN OFF)
endif()
find_package(Iconv REQUIRED)

# Only the `torch` target is linked, so the static profiler library that Torch looks for is not needed.
set(kineto_LIBRARY torch_cpu CACHE FILEPATH "Unused")
find_package(Torch REQUIRED)

# An interface target for a package that ships no CMake config.
function(heliocast_plain_dependency name)
  cmake_parse_arguments(ARG "" "HEADER;LIBRARY" "" ${ARGN})
  add_library(${name} INTERFACE)
  find_path(${name}_INCLUDE_DIR ${ARG_HEADER} PATH_SUFFIXES lib${name} REQUIRED)
  target_include_directories(${name} SYSTEM INTERFACE ${${name}_INCLUDE_DIR})
  if(ARG_LIBRARY)
    find_library(${name}_LIBRARY ${ARG_LIBRARY} REQUIRED)
    target_link_libraries(${name} INTERFACE ${${name}_LIBRARY})
  endif()
endfunction()

heliocast_plain_dependency(boost_math HEADER boost/math/distributions/students_t.hpp)
heliocast_plain_dependency(lightgbm HEADER LightGBM/c_api.h LIBRARY _lightgbm)
heliocast_plain_dependency(xxhash HEADER xxhash.h LIBRARY xxhash)
heliocast_plain_dependency(fccp HEADER csv.h)
target_compile_definitions(fccp INTERFACE CSV_IO_NO_THREAD)
target_compile_options(fccp INTERFACE $<$<CXX_COMPILER_ID:GNU>:-Wno-stringop-truncation>)
