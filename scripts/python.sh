#!/bin/sh
# Jobs on the Python package, in a virtual environment inside the given build folder.
#   install      installs the package from this checkout
#   lint         ruff and mypy
#   test         builds an sdist, and a wheel from that. Tests what the wheel installs, then the example
#                extension, the wheel with NumPy 1.26, and a git URL with free-threaded Python.
#   chart        draws the manual's chart from the benchmark's output on standard input
#   numpy-check  runs part of NumPy's own suite alone, cached and under `ebbpool run`, and compares
#   torch-check  trains with PyTorch alone and under `ebbpool run`, and compares. It installs gigabytes.
set -eu
cd "$(dirname "$0")/.."
root=$PWD
mkdir -p "$1"
venv=$(cd "$1" && pwd)/venv
python=$venv/bin/python
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

pip_install() {
    "$python" -m pip install --quiet --disable-pip-version-check "$@"
}

install_package() {
    pip_install --force-reinstall --no-deps --config-settings=cmake.define.EBB_WERROR=ON "$1"
}

run_tests() {
    "$python" -m pytest --quiet -p no:cacheprovider "$root/tests/bindings/python"
}

# test_beside NAME INTERPRETER NUMPY SOURCE. From here on, $python is that of a new environment.
test_beside() {
    echo "With $1"
    "$2" -m venv --clear "$work/other"
    python=$work/other/bin/python
    pip_install --only-binary numpy,scipy pytest scipy "$3"
    install_package "$4"
    run_tests
}

skip() {
    echo "skipped: the Python package with $1"
    [ "${NO_SKIP:-0}" != 1 ]
}

# Prints each test's outcome, in order of name.
numpy_outcomes() {
    cd "$work"
    ("$@" -m pytest -v -p no:cacheprovider -m 'not slow' --pyargs \
        numpy._core.tests.test_multiarray numpy._core.tests.test_numeric numpy._core.tests.test_umath || true) |
        sed -En 's/^(.*::.* (PASSED|FAILED|ERROR|SKIPPED|XFAIL|XPASS)).*/\1/p' | sed -E 's/0x[0-9a-f]+//g' | sort
}

[ -x "$python" ] || python3 -m venv "$venv"
pip_install numpy
case $2 in
install)
    pip_install numba numexpr scipy
    install_package .
    ;;
lint)
    pip_install ruff mypy matplotlib
    "$python" -m ruff check --no-cache .
    "$python" -m ruff format --no-cache --check --quiet .
    "$python" -m mypy --cache-dir "$venv/mypy"
    ;;
test)
    pip_install build pytest scipy
    "$python" -m build --outdir "$work" . >"$work/log" 2>&1 || { cat "$work/log" && exit 1; }
    cd "$work"
    echo "Installed from the wheel"
    install_package ./*.whl
    run_tests
    echo "The example extension"
    install_package "$root/examples/numpy_extension"
    "$python" -m pytest --quiet -p no:cacheprovider "$root/tests/bindings/numpy_extension"
    if "$python" -c 'import sys; sys.exit(sys.version_info >= (3, 13))'; then
        test_beside "NumPy 1.26" "$python" 'numpy==1.26.*' ./*.whl
    else
        skip "NumPy 1.26, which needs Python 3.12 or earlier"
    fi
    free_threaded=$root/.deps/python-freethreading/bin/python
    if [ -x "$free_threaded" ]; then
        test_beside "free-threaded Python, from a git URL" "$free_threaded" numpy "git+file://$root"
    else
        skip "free-threaded Python. To enable: scripts/install-deps.sh test"
    fi
    ;;
chart)
    pip_install matplotlib
    "$python" scripts/chart.py docs/chart.svg
    ;;
numpy-check)
    pip_install pytest hypothesis
    install_package .
    numpy_outcomes "$python" >"$work/stock"
    numpy_outcomes "$python" -m ebbpool >"$work/cached"
    numpy_outcomes "$venv/bin/ebbpool" run "$python" >"$work/served"
    diff "$work/stock" "$work/cached"
    diff "$work/stock" "$work/served"
    grep -q PASSED "$work/cached"
    echo "The same outcomes with and without the cache:"
    awk '{ print $NF }' "$work/cached" | sort | uniq -c
    ;;
torch-check)
    pip_install torch
    install_package .
    "$python" bench/programs/train.py >"$work/stock"
    "$venv/bin/ebbpool" run --report "$python" bench/programs/train.py >"$work/served"
    diff "$work/stock" "$work/served"
    echo "The same $(grep -c . "$work/served") losses with and without the cache."
    ;;
*)
    echo "There is no job \"$2\". Choose from: install lint test chart numpy-check torch-check" >&2
    exit 2
    ;;
esac
