#!/bin/sh
# Puts this folder's CAVIAR in your launcher and on your path. With --remove, takes it out again.
set -eu
here=$(CDPATH='' cd -- "$(dirname -- "$0")" && pwd -P)
data=${XDG_DATA_HOME:-$HOME/.local/share}
entry=$data/applications/caviar.desktop
icon=$data/icons/hicolor/scalable/apps/caviar.svg
link=$HOME/.local/bin/caviar

if [ "${1:-}" = --remove ]; then
    rm -f "$entry" "$icon"
    if [ "$(readlink "$link")" = "$here/caviar" ]; then rm "$link"; fi
    echo "CAVIAR is out of your launcher. Your galleries were not touched."
    exit
fi

mkdir -p "${entry%/*}" "${icon%/*}" "${link%/*}"
cp "$here/caviar.svg" "$icon"
# A launcher entry escapes a path twice: as a quoted argument, and then as a string.
program=$(printf %s "$here/caviar" | sed -e 's/["`$\\]/\\&/g' -e 's/\\/\\\\/g' -e 's/%/%%/g')
{ grep -v '^Exec=' "$here/caviar.desktop"; printf 'Exec="%s"\n' "$program"; } >"$entry"
if [ ! -e "$link" ] || [ -d "$(dirname -- "$(readlink "$link")")/_internal" ]; then
    ln -sf "$here/caviar" "$link"
else
    echo "$link is another program's, and was left as it is."
fi
echo "CAVIAR is in your launcher. If you move this folder, run this again."
