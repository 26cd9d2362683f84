#!/bin/sh
# Has outside programs, and abuild, save the generated sources in every other format.
set -e
mkdir textures/saved sounds/saved
cd textures
convert deep.png -depth 8 -write leaf.png \
  -write saved/leaf.png -write saved/leaf.tga -write saved/leaf.psd -write saved/leaf.psb -write saved/leaf.bmp -write saved/leaf.gif \
  -write saved/lossy.webp -define webp:lossless=true -write saved/lossless.webp -write saved/leaf.dds \
  -compress lzw -define tiff:alpha=associated -write saved/leaf.tif -alpha off -compress jpeg -write saved/jpeg.tiff \
  -sampling-factor 2x2 -write saved/leaf.jpg -interlace plane -write saved/progressive.jpeg +interlace -sampling-factor 1x1 -compress rle \
  \( +clone -colorspace Lab -write saved/lab.psd +delete \) -colorspace CMYK -write saved/cmyk.psd saved/cmyk.jpg
convert panorama.png -gamma 0.4 -write saved/sky.hdr -write sky.hdr -define quantum:format=floating-point -depth 32 -compress zip saved/float.tif
mv deep.png saved
for format in bc7 astc6x6 etc2a; do "$ABUILD" cook texture leaf.png --format $format --quality fast -o saved/$format.ktx2; done
"$ABUILD" cook texture sky.hdr --format bc6h --quality fast -o saved/float.ktx2
cd ../sounds
sox -R -n -r 16000 -c 2 -b 16 voice.wav synth 0.6 sine 200-3000 pinknoise tremolo 7 60 gain -9
sox -R -n -r 8000 -c 6 -b 24 saved/surround.flac synth 0.5 pinknoise sine 300 sine 410 sine 50 square 170 brownnoise gain -12
for encoding in floating-point ima-adpcm ms-adpcm u-law; do sox -R voice.wav -e $encoding saved/$encoding.wav; done
ffmpeg -v error -i voice.wav -fflags +bitexact saved/voice.mp3 -fflags +bitexact -c:a libvorbis saved/voice.ogg
cp saved/voice.ogg saved/voice.oga
cd ../models
gltfpack -i rig.gltf -o packed.glb -cc
# Blender exported this with ../make_rig.py.
cp "$(dirname "$0")/rig.fbx" binary.fbx
cd ..
"$ABUILD" lock //data:types
