#!/bin/sh
# Plays whichever tool it is named after, and logs the call. The "circuit" is shell text that sets
# what each tool does with it; a hook such as `on_vouch='exit 101'` runs first.
PATH=$SYSTEM_PATH
tool=${0##*/}
echo "$tool $*" >>"$SANDBOX/calls"
verdict=safe ruling=VALID kissat=20 aigsim=0 obligations='0 1' trace=1 sby=PASS mode=prove
# shellcheck source=/dev/null
. ./model.*
eval "eval \"\$on_$(echo "$tool" | tr - _)\""

case $tool:$verdict in
sby:*)
    case $1 in
    --dumpcfg) printf '[options]\nmode %s\n[engines]\nsmtbmc z3\n[script]\nprep\n' "$mode" ;;
    *) tr '\n' ' ' <"$3" >>"$SANDBOX/calls" && echo "SBY DONE ($sby, rc=0)" ;;
    esac
    ;;
vouch:*)
    echo "{\"verdict\": \"$verdict\", \"statistics\": {\"queries\": 7}}"
    case $verdict in unsafe) exit 1 ;; unknown) exit 3 ;; esac
    ;;
rIC3:safe) echo '    num_solve: 9,' >&2 && exit 20 ;;
rIC3:unsafe) echo "$trace" >evidence && exit 10 ;;
rIC3:unknown) exit 30 ;;
berkeley-abc:safe) echo 'Property proved.' ;;
berkeley-abc:unsafe) echo 'Output 0 of miter "model" was asserted in frame 3.' ;;
vouch-certify:*)
    echo "$ruling because"
    case $ruling in INVALID) exit 1 ;; UNCHECKED) exit 3 ;; esac
    ;;
aigsplit:*) for index in $obligations; do : >"$2$index.aig"; done ;;
kissat:*) exit "$kissat" ;;
aigsim:*) exit "$aigsim" ;;
esac
exit 0
