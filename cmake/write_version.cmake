# Run with -P, given SOURCE, VERSION and OUTPUT: writes what common/version.hpp declares.
execute_process(COMMAND git --git-dir=${SOURCE}/.git rev-parse HEAD
  OUTPUT_VARIABLE commit OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
if(NOT commit)
  set(commit unknown)
endif()
file(WRITE ${OUTPUT} "#include \"common/version.hpp\"
const char* sweepmap::version() { return \"${VERSION}\"; }
const char* sweepmap::commit() { return \"${commit}\"; }
")
