# Run by CPack before it packs the staged files, to put them as Debian wants them.
set(share "${CPACK_TEMPORARY_DIRECTORY}/usr/share")
# Its zsh looks in site-functions only under /usr/local.
file(RENAME "${share}/zsh/site-functions" "${share}/zsh/vendor-completions")
execute_process(COMMAND gzip -9 --no-name "${share}/man/man1/assay.1" COMMAND_ERROR_IS_FATAL ANY)
