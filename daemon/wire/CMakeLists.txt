spoold_add_module(wire SOURCES field.c message.c replies.c USES host)
