#!/bin/bash
exec "$SRC/spoold/fuzz/oss-fuzz/build.sh"
