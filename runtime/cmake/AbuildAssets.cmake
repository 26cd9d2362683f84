# abuild_add_assets(TARGET LABELS label... [WORKSPACE dir] [PLATFORM name] [CONFIG name]
#                   [DESTINATION dir] [HEADERS path...] [OPTIONS flag...])
#
# Cooks the labels before TARGET is compiled. docs/first-game.md is the manual.
#
# abuild runs on every build, since only it knows what its outputs rest on.
include_guard(GLOBAL)
cmake_policy(VERSION 3.20)

function(abuild_add_assets target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "WORKSPACE;PLATFORM;CONFIG;DESTINATION" "LABELS;HEADERS;OPTIONS")
  if(arg_UNPARSED_ARGUMENTS OR NOT arg_LABELS)
    message(FATAL_ERROR "abuild_add_assets(${ARGV}): give a target, then LABELS and what to cook, such as //levels:forest")
  endif()

  find_program(ABUILD_PROGRAM abuild DOC "The abuild program" NO_CMAKE_FIND_ROOT_PATH)
  if(NOT ABUILD_PROGRAM)
    message(FATAL_ERROR "abuild is not on the PATH: install it, or set ABUILD_PROGRAM to where it is")
  endif()

  get_filename_component(workspace "${arg_WORKSPACE}" ABSOLUTE BASE_DIR "${CMAKE_CURRENT_SOURCE_DIR}")
  if(NOT EXISTS "${workspace}/abuild.toml")
    message(FATAL_ERROR "${workspace} has no abuild.toml: make an empty one there, or name another WORKSPACE")
  endif()

  if(NOT arg_PLATFORM)
    set(systems Linux Windows Darwin Android iOS Emscripten)
    set(platforms linux windows macos android ios web)
    list(FIND systems "${CMAKE_SYSTEM_NAME}" at)
    if(at EQUAL -1)
      message(FATAL_ERROR "abuild has no stock platform for ${CMAKE_SYSTEM_NAME}: give abuild_add_assets a PLATFORM")
    endif()
    list(GET platforms ${at} arg_PLATFORM)
  endif()

  set(destination "$<TARGET_FILE_DIR:${target}>")
  if(arg_DESTINATION MATCHES "^\\$<")
    set(destination "${arg_DESTINATION}")
  elseif(arg_DESTINATION)
    get_filename_component(destination "${arg_DESTINATION}" ABSOLUTE BASE_DIR "${CMAKE_CURRENT_BINARY_DIR}")
  endif()

  set(name ${target}_assets)
  set(count 1)
  while(TARGET ${name})
    math(EXPR count "${count} + 1")
    set(name ${target}_assets_${count})
  endwhile()

  # Ninja compiles again in the same build only if it was told that a header may change.
  set(include_dir "${CMAKE_CURRENT_BINARY_DIR}/${name}_include")
  list(TRANSFORM arg_HEADERS PREPEND "${include_dir}/" OUTPUT_VARIABLE headers)
  if(headers)
    target_include_directories(${target} PRIVATE "${include_dir}")
  endif()

  add_custom_target(${name}
    COMMAND "${CMAKE_COMMAND}" "-DPROGRAM=${ABUILD_PROGRAM}" "-DWORKSPACE=${workspace}" "-DLABELS=${arg_LABELS}"
      "-DPLATFORM=${arg_PLATFORM}" "-DCONFIG=${arg_CONFIG}" "-DOPTIONS=${arg_OPTIONS}" "-DDESTINATION=${destination}"
      "-DHEADERS=${arg_HEADERS}" "-DINCLUDE_DIR=${include_dir}" -P "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/cook.cmake"
    BYPRODUCTS ${headers}
    COMMENT "Cooking assets for ${target}"
    USES_TERMINAL VERBATIM)
  add_dependencies(${target} ${name})
endfunction()
