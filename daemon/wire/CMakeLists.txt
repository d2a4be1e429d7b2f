spoold_add_module(wire SOURCES field.c message.c replies.c socket.c USES host)
