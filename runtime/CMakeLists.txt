# A game adds this folder and links abuild::runtime.
cmake_minimum_required(VERSION 3.16)
project(abuild_runtime LANGUAGES C)

option(AB_WITH_ZSTD "Read entries compressed with zstd" OFF)
option(AB_WITH_LZ4 "Read entries compressed with LZ4" OFF)

file(GLOB sources CONFIGURE_DEPENDS src/*.c)
add_library(abuild_runtime STATIC ${sources})
add_library(abuild::runtime ALIAS abuild_runtime)
target_include_directories(abuild_runtime PUBLIC include)
target_compile_features(abuild_runtime PUBLIC c_std_99)
set_target_properties(abuild_runtime PROPERTIES POSITION_INDEPENDENT_CODE ON)

foreach(library zstd lz4)
  string(TOUPPER ${library} name)
  if(AB_WITH_${name})
    find_path(AB_${name}_INCLUDE_DIR ${library}.h)
    find_library(AB_${name}_LIBRARY NAMES ${library} lib${library})
    if(NOT AB_${name}_INCLUDE_DIR OR NOT AB_${name}_LIBRARY)
      message(FATAL_ERROR "AB_WITH_${name} needs lib${library}: install it, "
        "or set AB_${name}_INCLUDE_DIR and AB_${name}_LIBRARY")
    endif()
    target_compile_definitions(abuild_runtime PRIVATE AB_WITH_${name})
    target_include_directories(abuild_runtime PRIVATE ${AB_${name}_INCLUDE_DIR})
    target_link_libraries(abuild_runtime PRIVATE ${AB_${name}_LIBRARY})
  endif()
endforeach()

if(CMAKE_SOURCE_DIR STREQUAL PROJECT_SOURCE_DIR)
  add_executable(inspect examples/inspect.c)
  target_link_libraries(inspect PRIVATE abuild::runtime)
endif()
