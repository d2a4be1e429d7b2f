/* Stands between the core's files, to see one step of theirs whole. CMakeLists.txt names each such
 * function for the linker's --wrap. A call from within the function's own file is not seen. */
#ifndef DAEMON_WATCH_H
#define DAEMON_WATCH_H

#define WATCH(type, name, parameters) \
    type __real_##name parameters;    \
    type __wrap_##name parameters;    \
    type __wrap_##name parameters

#define REAL(name) __real_##name

#endif
