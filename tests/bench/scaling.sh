#!/usr/bin/env bash
# Times `read --all` on pages of growing size, to show that the time grows no faster than the page.
set -euo pipefail
: "${FOVEAL:?run this through scripts/bench scaling}"

FOVEAL_HOME=$(mktemp -d)
export FOVEAL_HOME
trap '"$FOVEAL" close >/dev/null; rm -rf "$FOVEAL_HOME"' EXIT

# The page changes between reads, so that no earlier read can be reused.
clock='<button id=clock></button><script>setInterval(() => (clock.textContent = "Tick " + Date.now()), 1000)</script>'

echo "elements  median ms  microseconds an element"
for count in 5000 12500 25000 50000; do
  echo "$clock" >"$FOVEAL_HOME/page.html"
  seq $((count / 2)) | sed 's|.*|<div><a href=#>Link &</a><input aria-label=Field&></div>|' >>"$FOVEAL_HOME/page.html"
  "$FOVEAL" open "$FOVEAL_HOME/page.html" --timeout 120 >/dev/null
  for _ in 1 2 3 4 5; do
    sleep 1.2
    start=$(date +%s%N)
    "$FOVEAL" read --all --timeout 120 >"$FOVEAL_HOME/read"
    echo $((($(date +%s%N) - start) / 1000)) "$(grep -o 'Tick [0-9]*' "$FOVEAL_HOME/read")"
  done >"$FOVEAL_HOME/times"
  if [ "$(cut -d' ' -f3 "$FOVEAL_HOME/times" | sort -u | wc -l)" -ne 5 ]; then
    echo "Two reads of $count elements showed the same tick." >&2
    exit 1
  fi
  median=$(cut -d' ' -f1 "$FOVEAL_HOME/times" | sort -n | sed -n 3p)
  printf '%8d  %9d  %d\n' "$count" $((median / 1000)) $((median / count))
done
