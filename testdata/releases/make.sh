#!/bin/sh
# make.sh VERSION has the abuild on PATH write that release's files, from VERSION/sources.
# They stand for what studios have shipped, so they are made once.
set -eu
cd "$(dirname "$0")/$1"
if [ -e little ]; then
  echo "the files of $1 exist, and are never made again" >&2
  exit 1
fi
release=$PWD
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cp -R sources/. "$work"
cd "$work"

# The key is no secret: its seed is this text, after the usual start of PKCS #8.
printf '\060\056\002\001\000\060\005\006\003\053\145\160\004\042\004\040%s' 'a key for tests, and no secret!!' |
  openssl pkey -inform DER -out "$work/.key.pem"
abuild pak pubkey --key .key.pem >"$release/key.pub.pem"

abuild //:game --platform=//:little,//:big --manifest "$release/manifest.json"
abuild '//:*' //dlc --platform=//:little,//:big
for order in little big; do
  mkdir "$release/$order"
  cp abuild-out/$order-release/*.pak abuild-out/$order-release/dlc/dlc.pak "$release/$order"
  abuild pak sign "$release/$order/game.pak" --key .key.pem
  abuild pak extract "$release/$order/game.pak" -o "$release/$order/loose" art/icons 'art/icons#page/0' 'art/icons#page/1' data/lore.txt
done

# The patch changes an asset, adds one and removes one.
echo 'Lost since.' >data/lore.txt
mv data/hello.lines data/farewell.lines
sed s/hello.lines/farewell.lines/ "$release/sources/ASSETS" >ASSETS
abuild //:game --platform=//:little,//:big
for order in little big; do
  cd "$release/$order"
  abuild pak patch game.pak "$work/abuild-out/$order-release/game.pak" -o patch.pak
  abuild pak sign patch.pak --key "$work/.key.pem"
  for pak in *.pak; do
    abuild pak ls --json "$pak" | jq -c "{\"$pak\": .}"
  done | jq -cs add >listings.json
done

# jq would round the 64-bit numbers.
cd "$release/little"
for pak in game.pak dlc.pak; do
  for name in $(abuild pak ls --json $pak | jq -r '.entries[] | select(.type != "raw" and .type != "lines").name'); do
    abuild export $pak "$name" -o "$work/.asset.json" >/dev/null
    printf '%s\t%s\t%s\n' $pak "$name" "$(sed 's/^ *//' "$work/.asset.json" | tr -d '\n')"
  done
done >../values.tsv
