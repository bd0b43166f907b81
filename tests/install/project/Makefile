CFLAGS += -O2 $(shell pkg-config --cflags zprof)

app: app.c
