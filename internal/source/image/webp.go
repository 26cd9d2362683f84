package image

var webpFormat = format{name: "WebP", magic: `RIFF....WEBP`}
