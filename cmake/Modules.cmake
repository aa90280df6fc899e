function(heliocast_warnings target)
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wshadow -Wno-missing-field-initializers
                                           $<$<BOOL:${HELIOCAST_WERROR}>:-Werror>)
endfunction()

# A static library of src/<name>/*.cpp. The other arguments go to target_link_libraries.
function(heliocast_module name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/${name}/*.cpp)
  add_library(heliocast_${name} STATIC ${sources})
  target_include_directories(heliocast_${name} PUBLIC include src PRIVATE ${PROJECT_BINARY_DIR}/embedded)
  target_link_libraries(heliocast_${name} ${ARGN})
  heliocast_warnings(heliocast_${name})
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
