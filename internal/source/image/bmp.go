package image

var bmpFormat = format{name: "BMP", magic: `BM.{12}.\x00\x00\x00`}
