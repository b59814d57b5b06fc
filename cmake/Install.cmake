# `cmake --install`, and the Debian package. The program embeds all that it needs, so the rest is for people to read.
include(GNUInstallDirs)

# printed(FILE DESTINATION WORD...) installs what `assay WORD...` prints.
function(printed name destination)
  set(file "${PROJECT_BINARY_DIR}/printed/${name}")
  add_custom_command(TARGET assay POST_BUILD COMMAND assay ${ARGN} > "${file}" VERBATIM)
  install(FILES "${file}" DESTINATION "${destination}")
endfunction()

file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/printed")
install(TARGETS assay)
printed(assay.1 "${CMAKE_INSTALL_MANDIR}/man1" manual)
printed(assay "${CMAKE_INSTALL_DATADIR}/bash-completion/completions" completion bash)
printed(assay.fish "${CMAKE_INSTALL_DATADIR}/fish/vendor_completions.d" completion fish)
printed(_assay "${CMAKE_INSTALL_DATADIR}/zsh/site-functions" completion zsh)
install(DIRECTORY examples DESTINATION "${CMAKE_INSTALL_DATADIR}/assay" FILES_MATCHING PATTERN "*.sol")
install(DIRECTORY docs TYPE DOC)
install(FILES README.md TYPE DOC)
install(FILES LICENSE TYPE DOC RENAME copyright)
install(FILES "${BLST_FOLDER}/LICENSE" TYPE DOC RENAME copyright-blst) # it is linked into the program

set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PRE_BUILD_SCRIPTS "${PROJECT_SOURCE_DIR}/cmake/Debian.cmake")
set(CPACK_PACKAGE_CONTACT "The assay authors")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "smart-contract fuzzer")
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
    "assay finds the transaction sequences that break a Solidity contract, shrinks
them and proves them. It needs no harness, and it also runs Foundry, Echidna
and Medusa suites unchanged.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# They get and run compilers, unless the user has some.
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "nodejs, npm, python3-venv, ca-certificates")
include(CPack)
