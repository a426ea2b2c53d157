# shellcheck shell=bash
# Installs what the commands of ./dev need, and says so. Every pinned version is here. ./dev sources it.

# Each is a CUDA version, and the wheels with its headers and its CUPTI.
# shellcheck disable=SC2034 # read by ./dev
CUDA_VERSIONS=(
    "11.8 nvidia-cuda-cupti-cu11==11.8.87 nvidia-cuda-runtime-cu11==11.8.89 nvidia-cuda-nvcc-cu11==11.8.89 nvidia-nvtx-cu11==11.8.86"
    "12.9 nvidia-cuda-cupti-cu12==12.9.79 nvidia-cuda-runtime-cu12==12.9.79 nvidia-cuda-nvcc-cu12==12.9.86 nvidia-nvtx-cu12==12.9.79"
    "13.5 nvidia-cuda-cupti==13.5.76 nvidia-cuda-runtime==13.5.76 nvidia-cuda-crt==13.5.79 nvidia-nvtx==13.5.76"
)

say() {
    echo "dev: $*" >&2
}

has() {
    command -v "$1" >/dev/null
}

has_library() {
    pkg-config --exists "$1" 2>/dev/null
}

has_venv() {
    python3 -c 'import ensurepip, venv' 2>/dev/null
}

# Each argument is "Debian package: the check for it".
need() {
    local missing=() entry check as_root=()
    for entry in "$@"; do
        read -ra check <<<"${entry#*:}"
        "${check[@]}" || missing+=("${entry%%:*}")
    done
    ((${#missing[@]})) || return 0
    if ! has apt-get; then
        say "these are missing (by their Debian names); install them and run this again: ${missing[*]}"
        exit 1
    fi
    if ((EUID)); then
        has sudo || { say "ask for these to be installed: apt-get install ${missing[*]}" && exit 1; }
        as_root=(sudo)
    fi
    say "installing with apt-get: ${missing[*]}"
    "${as_root[@]}" apt-get update -qq || say "the package lists could not be updated; trying with those there"
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends "${missing[@]}" >/dev/null
}

# A virtual environment under .deps/ with exactly these packages.
need_python_packages() {
    local folder=.deps/$1
    shift
    [[ -x $folder/bin/python && $(cat "$folder/installed" 2>/dev/null) == "$*" ]] && return 0
    need "python3-venv: has_venv"
    say "installing with pip into $folder: $*"
    python3 -m venv --clear "$folder"
    "$folder/bin/pip" install -q --disable-pip-version-check "$@"
    echo "$*" >"$folder/installed"
}

has_cuda_toolkit() {
    local root nvcc
    nvcc=$(command -v nvcc || true)
    for root in "${CUDA_HOME:-}" "${CUDA_PATH:-}" "${nvcc%/bin/nvcc}" /usr/local/cuda /usr; do
        [[ $root && -f $root/include/nvtx3/nvToolsExt.h ]] || continue
        [[ -f $root/include/cupti_activity.h || -f $root/extras/CUPTI/include/cupti_activity.h ]] && return 0
    done
    return 1
}

need_build_tools() {
    need "gcc: has cc" "g++: has c++" "meson: has meson" "ninja-build: has ninja" "pkg-config: has pkg-config" \
        "libncurses-dev: has_library ncursesw" "libsqlite3-dev: has_library sqlite3" \
        "libyaml-dev: has_library yaml-0.1" "zlib1g-dev: has_library zlib" "libdw-dev: has_library libdw"
}

need_nvidia_headers() {
    need_python_packages nvidia nvidia-cuda-cupti==13.0.85 nvidia-cuda-runtime==13.0.96 nvidia-cuda-crt==13.0.88 \
        nvidia-nvtx==13.0.85
}

need_frameworks() {
    need_python_packages frameworks torch==2.16.0 torchvision==0.29.2 onnxruntime==1.32.0 onnx==1.24.0 \
        numpy==2.4.6 ittapi==1.2.2 numba==0.68.1 pytest==8.4.2
}

need_test_tools() {
    need "pkg-config: has pkg-config" "libcmocka-dev: has_library cmocka" "tmux: has tmux" "binutils: has nm" \
        "openmpi-bin: has mpirun" "openssh-client: has ssh" "openssh-server: test -x /usr/sbin/sshd"
    need_python_packages test pytest==8.4.2 pyte==0.8.2
}

need_packaging_tools() {
    need "patchelf: has patchelf" "dpkg-dev: has dpkg-shlibdeps" "binutils: has strip"
}

need_install_test_tools() {
    need "git: has git" "zsh: has zsh" "fish: has fish" "mandoc: has mandoc"
}

has_libfuzzer() {
    compgen -G "$(clang -print-runtime-dir 2>/dev/null)/libclang_rt.fuzzer*" >/dev/null
}

need_fuzzers() {
    need "clang: has clang" "libclang-rt-dev: has_libfuzzer"
}

need_peers() {
    need_python_packages nsys-ai nsys-ai==0.3.0
    [[ -d .deps/nsight ]] && return 0
    has micromamba || { say "nsys is installed with micromamba; put one of the two on the PATH" && return 0; }
    say "installing with micromamba into .deps/nsight: nsight-compute, which has nsys"
    micromamba create -y -q -p "$PWD/.deps/nsight" -c conda-forge nsight-compute >/dev/null
}

need_linters() {
    need "git: has git" "clang-format: has clang-format" "clang-tidy: has clang-tidy" "shellcheck: has shellcheck" \
        "pkg-config: has pkg-config" "libcmocka-dev: has_library cmocka"
    need_python_packages lint ruff==0.16.0 mypy==1.18.2
}

need_schema_checker() {
    need_python_packages schema check-jsonschema==0.40.0
}
