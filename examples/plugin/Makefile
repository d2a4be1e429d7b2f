# For a spoold outside /usr and /usr/local, set PKG_CONFIG_PATH=PREFIX/lib/pkgconfig.
NAME = subtitles
SOURCES = $(wildcard *.c)
# Libraries: by their names for pkg-config, as in "sqlite3 libxml-2.0", or as flags, as in "-lz3".
PACKAGES =
LDLIBS =
CFLAGS ?= -O2 -g -Wall -Wextra

$(NAME).so: $(SOURCES) $(wildcard *.h) Makefile
	$(CC) $(CPPFLAGS) $(CFLAGS) $(shell pkg-config --cflags spoold $(PACKAGES)) -shared -fPIC \
	    $(SOURCES) -o $@ $(LDFLAGS) $(shell pkg-config --libs spoold $(PACKAGES)) $(LDLIBS)

# Each tests/CASE.in must give CASE.out; or fail, with the line in CASE.err as part of its error.
CASES = $(basename $(wildcard tests/*.in))
SOLVE = spoolctl solve --plugins . --solver $(NAME)

test: $(CASES)
	@test -n "$(CASES)" || { echo "there is no tests/*.in"; false; }

$(CASES): $(NAME).so
	@$(SOLVE) $@.in >$@.got 2>$@.log; status=$$?; \
	if [ -e $@.err ]; then [ $$status = 1 ] && grep -qFf $@.err $@.log; \
	else [ $$status = 0 ] && diff $@.out $@.got; fi \
	    || { cat $@.log; echo "FAILED: $@"; false; }
	@rm $@.got $@.log; echo "ok: $@"

install: $(NAME).so
	pkg-config --print-errors --exists spoold
	install -D -m 644 -t $(DESTDIR)$(shell pkg-config --variable=plugindir spoold) $<

clean:
	rm -f $(NAME).so tests/*.got tests/*.log

.PHONY: test install clean $(CASES)
