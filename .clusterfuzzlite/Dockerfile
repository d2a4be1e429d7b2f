FROM gcr.io/oss-fuzz-base/base-builder:ubuntu-24-04
RUN apt-get update && apt-get install -y --no-install-recommends ninja-build pkg-config zip \
    libuv1-dev libseccomp-dev libinih-dev libjansson-dev libsystemd-dev nettle-dev libcmocka-dev \
    python3-pytest
COPY . $SRC/spoold
COPY .clusterfuzzlite/build.sh $SRC/
WORKDIR $SRC/spoold
