package image

var tiffFormat = format{name: "TIFF", magic: `II[*+]\x00|MM\x00[*+]`}
