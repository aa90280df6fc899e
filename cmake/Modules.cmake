function(heliocast_warnings target)
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wshadow -Wno-missing-field-initializers
                                           $<$<BOOL:${HELIOCAST_WERROR}>:-Werror>)
endfunction()

# Lets a target include <root>/<folder>, and no other folder of <root>, through a link in the build tree.
function(heliocast_expose target scope root folder)
  set(view ${PROJECT_BINARY_DIR}/layers/${target}/${root})
  cmake_path(GET folder PARENT_PATH parent)
  file(MAKE_DIRECTORY ${view}/${parent})
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${root}/${folder} ${view}/${folder} SYMBOLIC)
  target_include_directories(${target} ${scope} ${view})
endfunction()

# A static library of src/<name>/, whose public headers are in include/heliocast/<name>/.
# The other arguments go to target_link_libraries.
function(heliocast_module name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/${name}/*.cpp)
  add_library(heliocast_${name} STATIC ${sources})
  heliocast_expose(heliocast_${name} PUBLIC include heliocast/${name})
  heliocast_expose(heliocast_${name} PRIVATE src ${name})
  target_include_directories(heliocast_${name} PRIVATE ${PROJECT_BINARY_DIR}/embedded)
  target_link_libraries(heliocast_${name} ${ARGN})
  heliocast_warnings(heliocast_${name})
endfunction()

# A program of src/cli/<folder>/ and the commands that both programs have. The other arguments are more libraries.
function(heliocast_program name folder)
  file(GLOB sources CONFIGURE_DEPENDS src/cli/${folder}/*.cpp)
  add_executable(${name} ${sources})
  heliocast_warnings(${name})
  target_link_libraries(${name} PRIVATE heliocast_cli ${ARGN})
  set_target_properties(${name} PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
  install(TARGETS ${name} COMPONENT ${folder})
  add_dependencies(programs ${name})
endfunction()

# Writes <name>.inc, a list of {"file name", "text"} pairs, so that the program needs no file from the checkout.
function(heliocast_embed name pattern)
  file(GLOB files CONFIGURE_DEPENDS ${pattern})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${files})
  set(entries "")
  foreach(file IN LISTS files)
    file(READ ${file} text)
    cmake_path(GET file FILENAME file_name)
    string(APPEND entries "{\"${file_name}\", R\"embedded(${text})embedded\"},\n")
  endforeach()
  file(CONFIGURE OUTPUT embedded/${name}.inc CONTENT "@entries@" @ONLY)
endfunction()

heliocast_embed(configs configs/*.json)
heliocast_embed(report_assets src/report/assets/*)
