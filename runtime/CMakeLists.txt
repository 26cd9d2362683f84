# A game adds this folder, links abuild::runtime, and calls abuild_add_assets.
cmake_minimum_required(VERSION 3.20)
project(abuild_runtime LANGUAGES C)

option(AB_WITH_ZSTD "Read entries compressed with zstd" OFF)
option(AB_WITH_LZ4 "Read entries compressed with LZ4" OFF)
option(AB_WITH_HOT_RELOAD "Take changed assets from abuild watch; leave it off in a release" OFF)

include(cmake/AbuildAssets.cmake)

file(GLOB sources CONFIGURE_DEPENDS src/*.c)
add_library(abuild_runtime STATIC ${sources})
add_library(abuild::runtime ALIAS abuild_runtime)
target_include_directories(abuild_runtime PUBLIC include)
target_compile_features(abuild_runtime PUBLIC c_std_99)
# A game may set CMAKE_UNITY_BUILD, and these files share static names.
set_target_properties(abuild_runtime PROPERTIES POSITION_INDEPENDENT_CODE ON UNITY_BUILD OFF)

set(THREADS_PREFER_PTHREAD_FLAG ON)
find_package(Threads REQUIRED)
target_link_libraries(abuild_runtime PRIVATE Threads::Threads)

if(AB_WITH_HOT_RELOAD)
  target_compile_definitions(abuild_runtime PUBLIC AB_WITH_HOT_RELOAD)
  if(WIN32)
    target_link_libraries(abuild_runtime PRIVATE ws2_32)
  endif()
endif()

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
