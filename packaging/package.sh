#!/usr/bin/env bash
# package.sh BUILD OUT: makes a relocatable tarball and a .deb from a build with --prefix=/usr --libdir=lib.
set -euo pipefail
umask 022

mkdir -p "$2"
build=$(realpath "$1") out=$(realpath "$2") work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
version=$("$build/dlperf-tui" --version)
version=${version#* }

stage() {
    meson install -C "$build" --no-rebuild --quiet --destdir "$1"
    find "$1/usr" -type f \( -name '*.so' -o -path '*/bin/*' \) -exec strip --strip-unneeded {} +
}

# The C and C++ runtimes stay the machine's own, since NVIDIA's libraries are loaded beside them.
bundle_libraries() {
    local root=$1 library package
    mkdir "$root/lib/dlperf-tui/bundled"
    while read -r library; do
        cp -L "$library" "$root/lib/dlperf-tui/bundled/"
        package=$(dpkg-query -S "*/${library##*/}" | sed -n '1s/[:,].*//p')
        install -Dm644 "/usr/share/doc/$package/copyright" "$root/share/doc/dlperf-tui/licences/$package"
    done < <(ldd "$root/bin/dlperf-tui" | awk '$3 && $1 !~ /^lib(c|m|dl|rt|pthread|stdc\+\+|gcc_s)\.so/ {print $3}')
    # RPATH, unlike RUNPATH, also serves what the bundled libraries need.
    # shellcheck disable=SC2016 # the loader expands it
    patchelf --force-rpath --set-rpath '$ORIGIN/../lib/dlperf-tui/bundled' "$root/bin/dlperf-tui"
}

make_tarball() {
    local name
    name=dlperf-tui-$version-linux-$(uname -m)
    stage "$work/tar"
    mv "$work/tar/usr" "$work/$name"
    bundle_libraries "$work/$name"
    tar -C "$work" --owner=0 --group=0 --sort=name -czf "$out/$name.tar.gz" "$name"
    echo "$out/$name.tar.gz"
}

make_deb() {
    local root=$work/deb architecture depends
    architecture=$(dpkg --print-architecture)
    stage "$root"
    mv "$root"/usr/share/zsh/{site-functions,vendor-completions}
    gzip -9n "$root/usr/share/man/man1/dlperf-tui.1"
    mkdir "$root/DEBIAN" "$work/debian"
    touch "$work/debian/control" # dpkg-shlibdeps insists on it
    depends=$(cd "$work" && dpkg-shlibdeps -O "$root/usr/bin/dlperf-tui" "$root"/usr/lib/dlperf-tui/*.so 2>/dev/null)
    cat >"$root/DEBIAN/control" <<CONTROL
Package: dlperf-tui
Version: $version
Architecture: $architecture
Maintainer: dlperf-tui maintainers
Installed-Size: $(du -sk "$root/usr" | cut -f1)
Depends: ${depends#*=}
Section: devel
Priority: optional
Description: profiler for deep learning workloads, in the terminal
 Records a program under CUPTI with no code changes, or opens a trace from
 another profiler, and shows where the time went and why.
CONTROL
    dpkg-deb --root-owner-group --build "$root" "$out/dlperf-tui_${version}_$architecture.deb" >/dev/null
    echo "$out/dlperf-tui_${version}_$architecture.deb"
}

make_tarball
make_deb
