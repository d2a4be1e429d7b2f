# Upstream fixes these when the library is built, and its lines are too short for `ignore`.
include(CheckSymbolExists)
set(CMAKE_REQUIRED_LIBRARIES PkgConfig::inih)
check_symbol_exists(ini_max_line ini.h HAVE_INI_MAX_LINE)
if(NOT HAVE_INI_MAX_LINE)
  unset(HAVE_INI_MAX_LINE CACHE)
  message(FATAL_ERROR "This inih lacks the run-time options, such as ini_max_line, that Debian's "
                      "patches add. On Debian: apt-get install libinih-dev. Elsewhere, build "
                      "Debian's source package libinih, and name it in PKG_CONFIG_PATH.")
endif()

spoold_add_module(settings SOURCES file.c paths.c programs.c settings.c syntax.c USES host PkgConfig::inih)
