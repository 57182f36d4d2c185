#!/usr/bin/env bash
# Runs the named parts of "./dev portability", or all. A part that fails does not stop the others.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")"

all=(quick fmt compilers metal amd intel finite-math rusticl apple windows arm)
(($# > 0)) || set -- "${all[@]}"
for part in "$@"; do
    if [[ " ${all[*]} " != *" $part "* ]]; then
        echo "There is no part '$part'. The parts are: ${all[*]}" >&2
        exit 2
    fi
done

status=0
summary=""
for part in "$@"; do
    printf '\n== %s\n' "$part"
    SECONDS=0
    outcome=0
    "./${part//-/_}.sh" || outcome=$?
    case $outcome in
        0) word=passed ;;
        77) word=skipped ;;
        *) word=FAILED status=1 ;;
    esac
    summary+=$(printf '\n%-12s %-8s %4d s' "$part" "$word" "$SECONDS")
done
echo "$summary"
exit "$status"
