pkg_check_modules(cmocka REQUIRED IMPORTED_TARGET cmocka)

set(properties TIMEOUT 300)
if(CMAKE_CROSSCOMPILING_EMULATOR)
  set(properties TIMEOUT 3000 ENVIRONMENT "ASSAY_EMULATOR=${CMAKE_CROSSCOMPILING_EMULATOR}")
endif()

# tests/FOLDER/NAME_test.c is the program FOLDER_NAME_test, linked with that layer and the folder's other C files.
file(GLOB programs CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" */*_test.c)
foreach(program IN LISTS programs)
  get_filename_component(folder "${program}" DIRECTORY)
  get_filename_component(name "${program}" NAME_WE)
  if(NOT TARGET ${folder}_support)
    file(GLOB support CONFIGURE_DEPENDS "${folder}/*.c")
    list(FILTER support EXCLUDE REGEX "_test\\.c$")
    if(support)
      add_library(${folder}_support STATIC ${support})
      set(scope PUBLIC)
    else()
      add_library(${folder}_support INTERFACE)
      set(scope INTERFACE)
    endif()
    target_include_directories(${folder}_support ${scope} "${CMAKE_CURRENT_SOURCE_DIR}")
    target_link_libraries(${folder}_support ${scope} assay_${folder} PkgConfig::cmocka)
  endif()
  add_executable(${folder}_${name} "${program}")
  target_link_libraries(${folder}_${name} PRIVATE ${folder}_support)
  add_test(NAME ${folder}_${name} COMMAND ${folder}_${name} WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}")
  set_tests_properties(${folder}_${name} PROPERTIES ${properties})
endforeach()

# Ethereum's state tests are not part of this repository. If they were skipped, scripts/test ends by saying so.
set_tests_properties(evm_state_test PROPERTIES SKIP_RETURN_CODE 77)

# The tests of analysis and store compile their contracts in the same kind of workspace as those of project.
foreach(name arithmetic facts variables)
  target_link_libraries(analysis_${name}_test PRIVATE project_support)
endforeach()
target_link_libraries(store_peer_corpus_test PRIVATE project_support)
target_link_libraries(config_suites_test PRIVATE project_support)

# Limits and encodings hold for a project's configurations too.
target_link_libraries(project_support PUBLIC assay_config)

# The sandbox's tests compile a contract and call it, and those of the two layers above do as they do.
target_link_libraries(sandbox_support PUBLIC project_support)
target_link_libraries(oracle_support INTERFACE sandbox_support)
target_link_libraries(proof_support INTERFACE sandbox_support)

# The trace tier is tested on the same random programs as the fast one.
target_link_libraries(trace_tiers_test PRIVATE evm_support)

# The solver's puzzles are compiled from source.
target_link_libraries(solver_solver_test PRIVATE project_support)

add_executable(anvil_programs anvil/programs.c)
target_link_libraries(anvil_programs PRIVATE evm_support)

# fuzz/NAME_fuzz.c is the libFuzzer target NAME_fuzz. As a test it makes a few changes to its seeds, the same each time.
if(ASSAY_SANITIZE MATCHES address AND CMAKE_C_COMPILER_ID STREQUAL Clang)
  file(GLOB targets CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}/fuzz" fuzz/*_fuzz.c)
  list(TRANSFORM targets REPLACE "_fuzz\\.c$" "")
  add_library(fuzz_support OBJECT fuzz/target.c)
  target_compile_options(fuzz_support PUBLIC -fsanitize=fuzzer-no-link)
  target_link_libraries(fuzz_support PUBLIC -fsanitize=fuzzer assay_campaign evm_support)
  foreach(name IN LISTS targets)
    add_executable(${name}_fuzz fuzz/${name}_fuzz.c)
    target_link_libraries(${name}_fuzz PRIVATE fuzz_support)
    file(GLOB seeds CONFIGURE_DEPENDS fuzz/seeds/${name}/*)
    list(JOIN seeds , seeds)
    add_test(NAME ${name}_fuzz COMMAND ${name}_fuzz -runs=3000 -seed=1 -seed_inputs=${seeds}
             WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}")
  endforeach()
endif()
