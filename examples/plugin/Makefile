# For a spoold outside /usr and /usr/local, set PKG_CONFIG_PATH=PREFIX/lib/pkgconfig.
NAME = subtitles
CFLAGS ?= -O2 -g -Wall -Wextra

$(NAME).so: $(NAME).c
	$(CC) $(CFLAGS) $(shell pkg-config --cflags spoold) -shared -fPIC $< -o $@

install: $(NAME).so
	pkg-config --print-errors --exists spoold
	install -D -m 644 -t $(DESTDIR)$(shell pkg-config --variable=plugindir spoold) $<

.PHONY: install
