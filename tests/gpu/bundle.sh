#!/usr/bin/env bash
# Gathers into BUILD/bundle all that the GPU check needs: bundle.sh BUILD. ./dev gpu-bundle runs it.
set -euo pipefail
build=$1 bundle=$1/bundle
nvcc=$(command -v nvcc || echo "${CUDA_HOME:-/usr/local/cuda}/bin/nvcc")
[[ -x $nvcc ]] || { echo "the GPU check's kernel needs nvcc; install the CUDA toolkit, or set CUDA_HOME" >&2 && exit 1; }

rm -rf "$bundle"
mkdir -p "$bundle"/{collectors,lib}
cp tests/gpu/{check,*.py} "$build"/dlperf-tui "$build"/tests/doubles/libraw-buffers.so "$bundle"
cp -rL "$build"/collectors/{*.so,python} "$bundle/collectors"
[[ ! -f $build/examples/vae-cudnn ]] || cp "$build/examples/vae-cudnn" "$bundle"

# The runtime is linked statically, and the PTX is compiled by the driver of whichever GPU runs it.
"$nvcc" -O2 -arch=sm_75 -Iinclude -Itests/doubles tests/gpu/{workload.c,device.cu} -o "$bundle/workload"

# All but glibc, which must be the other machine's own, and no older than this one's.
ldd "$build/dlperf-tui" | awk '$3 ~ /^\// && $1 !~ /^lib(c|m|dl|pthread|rt)\.so/ { print $3 }' | xargs cp -L -t "$bundle/lib"
# For the plain workloads. PyTorch brings its own.
find "$(dirname "$(realpath "$nvcc")")"/../{lib64,extras/CUPTI/lib64}/ -maxdepth 1 -name 'libcupti.so.[0-9][0-9]' \
    -exec cp -L -t "$bundle/lib" {} + 2>/dev/null || true
echo "made $bundle ($(du -sh "$bundle" | cut -f1)); copy it to a machine with a GPU and run its ./check"
